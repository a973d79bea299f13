// Paths, folders and the atomic replacement of files, for all code that writes results; and the
// reading of a whole file. Nothing here is collective. A failure names the path and the system's
// reason, and is an ERROR_RUN unless the function says otherwise.
#ifndef NEKADJ_IO_SYSTEM_FILES_H
#define NEKADJ_IO_SYSTEM_FILES_H

#include <limits.h>
#include <stdio.h>

#include "base/pool.h"

// Added to the name of a file while it is being written.
#define FILES_TEMPORARY_SUFFIX ".part"

// One that does not fit is cut to a length that the system refuses, so it names no other file.
typedef struct {
  char text[PATH_MAX + 1];
} Path;

// These three make a path from a format, from a text, and from a folder and a name.
Path path_format(const char *format, ...) PRINTF_LIKE(1);
Path path_of(const char *text);
Path path_join(const char *folder, const char *name);

// Returns what follows the last slash, or the whole path if it has none.
const char *path_name(const char *path);

// Returns the path at which a file lies while it is being written.
Path path_temporary(const char *path);

// Makes a folder and its parents. One that exists is fine.
bool files_make_folder(const char *path, Error *error);

// Tells whether two paths, which need not exist yet, are on one file system.
bool files_share_a_disk(const char *a, const char *b);

// Puts a finished file in the place of another. A crash leaves the old one or the new one, whole.
bool files_replace(const char *temporary, const char *path, Error *error);

// Writes a file through a temporary name, so that the old one stays until the new one is whole.
// The stream is checked afterwards: `print` need only return false for failures of its own.
bool files_write(const char *path, bool (*print)(const void *context, FILE *stream),
                 const void *context, Error *error);

// Reads a whole file that the user gave into the pool. One that cannot be read is an ERROR_INPUT.
bool files_read(const char *path, Pool *pool, const char **data, size_t *size, Error *error);

// Removes a file. One that is missing is fine.
bool files_remove(const char *path, Error *error);

// Fills in "cannot ACTION PATH: REASON" for an errno value, and returns false.
bool files_fail(Error *error, const char *action, const char *path, int cause);

#endif
