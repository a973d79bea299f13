// The directory of a tier of checkpoint files. The library makes it if it is missing, and removes
// it again only in that case.
#ifndef CKPT_DIRECTORY_H
#define CKPT_DIRECTORY_H

#include "failure.h"

// The longest path of a directory, and of a file of ours in it, with the closing null.
enum { DIRECTORY_PATH_BYTES = 3968, FILE_PATH_BYTES = 4096 };

typedef struct {
  const char *path;
  size_t existing_length; // of the path's longest part that was there before us
} Directory;

// Notes how much of the path exists. Ranks that share it must all look before any makes it.
Directory ckpt_directory_survey(const char *path);

// Makes what is missing, and checks that files can be made there.
bool ckpt_directory_make(const Directory *directory, Failure *failure);

// Tells whether both exist and are one directory.
bool ckpt_directory_is_same(const Directory *directory, const Directory *other);

// Returns the bytes that its file system has free, or infinity if that cannot be told.
double ckpt_directory_free_bytes(const Directory *directory);

// Makes a rename durable, on file systems that can.
void ckpt_directory_sync(const Directory *directory);

// Removes the levels that were missing, as far as they are empty. Of the ranks that share the
// directory, the last one to clear its files succeeds.
void ckpt_directory_unmake(const Directory *directory);

#endif
