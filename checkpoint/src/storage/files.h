// The names of a run's files, by which disk.h writes them and a resume finds them again. A name
// carries the run's tag, so nothing that another run or program wrote is ever replaced or removed.
#ifndef CKPT_FILES_H
#define CKPT_FILES_H

#include "storage/directory.h"
#include "storage/record.h"

// The ranks that share a file: `count` of them, `spacing` apart. That covers the ranks of a machine
// whether they were placed in blocks or in turns, and fits in a name.
typedef struct {
  int first, count, spacing;
} Group;

static inline Group ckpt_group_of_one(int rank) {
  return (Group){rank, 1, 1};
}

// Returns a rank's place in a group, or -1 if it is not in it.
int ckpt_group_place(Group group, int rank);

bool ckpt_groups_are_same(Group a, Group b);

typedef struct {
  uint64_t tag;
  Key key;
  Group ranks;
  bool temporary;
} FileName;

typedef struct {
  char text[FILE_PATH_BYTES];
} FilePath;

// Returns the path of the file of that name in a directory.
FilePath ckpt_file_path(const Directory *directory, FileName name);

// Returns false to end the search, having filled in a failure of its own choice if that is one.
typedef bool FileVisitor(void *context, const Directory *directory, FileName name);

// Visits every file with this tag, whatever its ranks. A missing directory has none.
bool ckpt_files_visit(const Directory *directory, uint64_t tag, FileVisitor *visit, void *context,
                      Failure *failure);

// Those files that have a rank which is `share` modulo `shares`, and one of the keys.
typedef struct {
  int share, shares;
  const Key *keys; // NULL: any
  int64_t key_count;
} Selection;

// Removes the selected files with this tag.
bool ckpt_files_remove(const Directory *directory, uint64_t tag, Selection selection,
                       Failure *failure);

#endif
