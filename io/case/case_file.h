// A case file with its overrides applied: keys that are known to be valid, and their texts.
// io/case/case_value.h turns the texts into values. Only case_file_read is collective.
#ifndef NEKADJ_IO_CASE_CASE_FILE_H
#define NEKADJ_IO_CASE_CASE_FILE_H

#include <stdio.h>

#include "base/log.h"
#include "base/pool.h"

typedef struct CaseFile CaseFile;

// Collective: rank 0 reads the file. Each override is "SECTION.key=value".
bool case_file_read(MPI_Comm comm, const char *path, int override_count,
                    const char *const *overrides, CaseFile **file, Error *error);

// The same, from `size` bytes in memory. The path serves messages and relative paths.
bool case_file_parse(const char *path, const char *text, size_t size, int override_count,
                     const char *const *overrides, CaseFile **file, Error *error);

// Whether the file or an override gives the key; with a NULL key, any key of the section.
bool case_file_has(const CaseFile *file, const char *section, const char *key);

// The keys that a section gives, in order; NULL for an index beyond the last.
const char *case_file_key(const CaseFile *file, const char *section, int index);

// The file's name without its folder and its ".par"; NULL if there is no memory.
const char *case_file_stem(CaseFile *file);
const char *case_path_stem(Pool *pool, const char *path);

// Sets an ERROR_INPUT that starts with where the key was given: "FILE:LINE: " or "--set TEXT: ",
// or "FILE: " if it was not. Returns false.
bool case_file_refuse(const CaseFile *file, const char *section, const char *key, Error *error,
                      const char *format, ...) PRINTF_LIKE(5);

// Puts the key's place and name in front of an error of any kind. Returns false.
bool case_file_blame(const CaseFile *file, const char *section, const char *key, Error *error);

// One note that lists the keys that have no effect, if there are any.
void case_file_note_ignored(const CaseFile *file, Log *log);

// Warns of each thing that Nek5000 would do with this case, and that is not done here: the keys
// that are replaced, and a .usr file of the case's name beside it.
void case_file_warn_of_nek5000(const CaseFile *file, Log *log);

// The case as it was run: with overrides, the defaults that were used, and absolute paths.
void case_file_print(const CaseFile *file, FILE *stream);

void case_file_destroy(CaseFile **file);

#endif
