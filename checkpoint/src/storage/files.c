#include "storage/files.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_BYTES = 96 };

static const char *const kind_names[] = {
    [RECORD_STATE] = "state", [RECORD_FINAL] = "final", [RECORD_ADJOINT] = "adjoint"};

static void format_name(FileName name, char text[NAME_BYTES]) {
  snprintf(text, NAME_BYTES, "run%016" PRIx64 "-%s%09" PRId64 "-rank%d.%s", name.tag,
           kind_names[name.key.kind], name.key.step, name.rank, name.temporary ? "tmp" : "ckpt");
}

FilePath ckpt_file_path(const Directory *directory, FileName name) {
  char text[NAME_BYTES];
  FilePath path;
  format_name(name, text);
  snprintf(path.text, sizeof path.text, "%s/%s", directory->path, text);
  return path;
}

// A name is ours only if we would spell it exactly so.
static bool parse_name(const char *text, uint64_t tag, FileName *name) {
  const char *kind = strchr(text, '-'), *rank = strstr(text, "-rank");
  if (!kind || !rank) return false;
  const long long step = strtoll(kind + strcspn(kind, "0123456789"), NULL, 10);
  const long number = strtol(rank + strlen("-rank"), NULL, 10);
  if (step == LLONG_MAX || number < 0 || number > INT_MAX) return false;
  for (RecordKind candidate = RECORD_STATE; candidate <= RECORD_ADJOINT; candidate++) {
    char spelling[NAME_BYTES];
    *name = (FileName){tag, {candidate, step}, (int)number, strstr(rank, ".tmp") != NULL};
    format_name(*name, spelling);
    if (strcmp(spelling, text) == 0) return true;
  }
  return false;
}

bool ckpt_files_visit(const Directory *directory, uint64_t tag, FileVisitor *visit, void *context,
                      Failure *failure) {
  DIR *entries = opendir(directory->path);
  if (!entries)
    return errno == ENOENT || errno == ENOTDIR ||
           ckpt_fail_system(failure, "list the checkpoint directory", directory->path);
  bool going = true;
  while (going) {
    errno = 0;
    const struct dirent *entry = readdir(entries);
    if (!entry && errno != 0)
      going = ckpt_fail_system(failure, "list the checkpoint directory", directory->path);
    if (!entry) break;
    FileName name;
    if (parse_name(entry->d_name, tag, &name)) going = visit(context, directory, name);
  }
  closedir(entries);
  return going;
}

typedef struct {
  int share, shares;
  Failure *failure;
} Remover;

static bool remove_share(void *context, const Directory *directory, FileName name) {
  const Remover *remover = context;
  if (name.rank % remover->shares != remover->share) return true;
  const FilePath path = ckpt_file_path(directory, name);
  return unlink(path.text) == 0 || errno == ENOENT ||
         ckpt_fail_system(remover->failure, "remove", path.text);
}

bool ckpt_files_remove(const Directory *directory, uint64_t tag, int share, int shares,
                       Failure *failure) {
  return ckpt_files_visit(directory, tag, remove_share, &(Remover){share, shares, failure},
                          failure);
}
