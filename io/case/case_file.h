// A case file in Nek5000's .par dialect, read and checked, with the command line's overrides
// applied. It holds valid keys and their texts, which lib/case turns into settings through
// case_value.h. Only the first two functions are collective.
#ifndef NEKADJ_IO_CASE_CASE_FILE_H
#define NEKADJ_IO_CASE_CASE_FILE_H

#include <stdio.h>

#include "base/log.h"
#include "base/pool.h"

typedef struct CaseFile CaseFile;

typedef struct {
  const char *bytes;
  size_t size;
} CaseText;

// Reads a case file's bytes on rank 0, and gives them to every rank, in the pool. Collective.
bool case_file_load(MPI_Comm comm, const char *path, Pool *pool, CaseText *text, Error *error);

// Parses such bytes on every rank, with overrides as below. Collective.
bool case_file_parse_together(MPI_Comm comm, const char *path, CaseText text, int override_count,
                              const char *const *overrides, CaseFile **file, Error *error);

// Reads a case on rank 0 and parses it on every rank. Each override is "SECTION.key=value".
// Collective.
bool case_file_read(MPI_Comm comm, const char *path, int override_count,
                    const char *const *overrides, CaseFile **file, Error *error);

// Parses a case from `size` bytes in memory. The path serves for messages and relative paths.
bool case_file_parse(const char *path, const char *text, size_t size, int override_count,
                     const char *const *overrides, CaseFile **file, Error *error);

// Tells whether the file or an override gives the key; with a NULL key, any key of the section.
bool case_file_has(const CaseFile *file, const char *section, const char *key);

// Tells whether a key is a switch that is off, such as `filtering = none`, or serves one that is.
bool case_file_is_dormant(const CaseFile *file, const char *section, const char *key);

// Returns one of the keys that a section gives, in their order, or NULL beyond the last.
const char *case_file_key(const CaseFile *file, const char *section, int index);

// Returns one of the sections that start with a prefix, in their order, or NULL beyond the last.
const char *case_file_section(const CaseFile *file, const char *prefix, int index);

// These two return a case's name: that of its file, without the folder and the ".par". They return
// NULL if there is no memory.
const char *case_file_stem(CaseFile *file);
const char *case_path_stem(Pool *pool, const char *path);

// Sets an ERROR_INPUT that starts with where the key was given: "FILE:LINE: " or "--set TEXT: ",
// or "FILE: " if it was not. Returns false.
bool case_file_refuse(const CaseFile *file, const char *section, const char *key, Error *error,
                      const char *format, ...) PRINTF_LIKE(5);

// Puts the key's place and name in front of an error of any kind. Returns false.
bool case_file_blame(const CaseFile *file, const char *section, const char *key, Error *error);

// Prints one note that lists the keys that have no effect, if there are any.
void case_file_note_ignored(const CaseFile *file, Log *log);

// Warns of each thing that Nek5000 would do with this case, and that is not done here: the keys
// that are replaced, and a .usr file of the case's name beside it.
void case_file_warn_of_nek5000(const CaseFile *file, Log *log);

// Prints the case as it was run: with overrides, the defaults that were used, and absolute paths.
void case_file_print(const CaseFile *file, FILE *stream);

// Frees the file, which may be NULL, with all that its readers returned by pointer.
void case_file_destroy(CaseFile **file);

#endif
