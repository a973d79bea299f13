// The names of a run's files, by which disk.h writes them and a resume finds them again. A name
// carries the run's tag, so nothing that another run or program wrote is ever replaced or removed.
#ifndef CKPT_FILES_H
#define CKPT_FILES_H

#include "storage/directory.h"
#include "storage/record.h"

typedef struct {
  uint64_t tag;
  Key key;
  int rank;
  bool temporary;
} FileName;

typedef struct {
  char text[FILE_PATH_BYTES];
} FilePath;

// Returns the path of the file of that name in a directory.
FilePath ckpt_file_path(const Directory *directory, FileName name);

// Returns false, having filled in a failure of its own choice, to end the search.
typedef bool FileVisitor(void *context, const Directory *directory, FileName name);

// Visits every file with this tag, whatever its rank. A missing directory has none.
bool ckpt_files_visit(const Directory *directory, uint64_t tag, FileVisitor *visit, void *context,
                      Failure *failure);

// Removes the files with this tag whose rank is `share` modulo `shares`.
bool ckpt_files_remove(const Directory *directory, uint64_t tag, int share, int shares,
                       Failure *failure);

#endif
