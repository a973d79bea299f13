#include "storage/files.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_BYTES = 112 };

static const char *const kind_names[] = {[RECORD_STATE] = "state",
                                         [RECORD_FINAL] = "final",
                                         [RECORD_ADJOINT] = "adjoint",
                                         [RECORD_TAPE] = "tape"};

int ckpt_group_place(Group group, int rank) {
  const int place = (rank - group.first) / group.spacing;
  return rank >= group.first && place < group.count && group.first + place * group.spacing == rank
             ? place
             : -1;
}

bool ckpt_groups_are_same(Group a, Group b) {
  return a.first == b.first && a.count == b.count && a.spacing == b.spacing;
}

static void format_name(FileName name, char text[NAME_BYTES]) {
  const Group group = name.ranks;
  char ranks[40];
  if (group.count == 1)
    snprintf(ranks, sizeof ranks, "%d", group.first);
  else
    snprintf(ranks, sizeof ranks, "s%dto%dby%d", group.first,
             group.first + (group.count - 1) * group.spacing, group.spacing);
  snprintf(text, NAME_BYTES, "run%016" PRIx64 "-%s%09" PRId64 "-rank%s.%s", name.tag,
           kind_names[name.key.kind], name.key.step, ranks, name.temporary ? "tmp" : "ckpt");
}

FilePath ckpt_file_path(const Directory *directory, FileName name) {
  char text[NAME_BYTES];
  FilePath path;
  format_name(name, text);
  snprintf(path.text, sizeof path.text, "%s/%s", directory->path, text);
  return path;
}

// Returns the text's next run of digits, or -1 if it has none below the limit.
static long long next_number(const char **text, long long limit) {
  const char *digits = *text + strcspn(*text, "0123456789");
  const long long number = strtoll(digits, NULL, 10);
  *text = digits + strspn(digits, "0123456789");
  return *digits && number < limit ? number : -1;
}

// A name is ours only if we would spell it exactly so.
static bool parse_name(const char *text, uint64_t tag, FileName *name) {
  const char *rest = strchr(text, '-');
  if (!rest) return false;
  const long long step = next_number(&rest, LLONG_MAX);
  const int first = (int)next_number(&rest, INT_MAX), last = (int)next_number(&rest, INT_MAX);
  const int spacing = (int)next_number(&rest, INT_MAX);
  if (step < 0 || first < 0) return false;
  const Group ranks = last > first && spacing > 0
                          ? (Group){first, (last - first) / spacing + 1, spacing}
                          : ckpt_group_of_one(first);
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++) {
    char spelling[NAME_BYTES];
    *name = (FileName){tag, {kind, step}, ranks, strstr(text, ".tmp") != NULL};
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

static bool is_selected(const Selection *selection, FileName name) {
  bool has_rank = false, has_key = !selection->keys;
  for (int i = 0; !has_rank && i < name.ranks.count; i++)
    has_rank = (name.ranks.first + i * name.ranks.spacing) % selection->shares == selection->share;
  for (int64_t i = 0; has_rank && !has_key && i < selection->key_count; i++)
    has_key = ckpt_keys_are_same(selection->keys[i], name.key);
  return has_rank && has_key;
}

typedef struct {
  Selection selection;
  Failure *failure;
} Remover;

static bool remove_selected(void *context, const Directory *directory, FileName name) {
  const Remover *remover = context;
  if (!is_selected(&remover->selection, name)) return true;
  const FilePath path = ckpt_file_path(directory, name);
  return unlink(path.text) == 0 || errno == ENOENT ||
         ckpt_fail_system(remover->failure, "remove", path.text);
}

bool ckpt_files_remove(const Directory *directory, uint64_t tag, Selection selection,
                       Failure *failure) {
  return ckpt_files_visit(directory, tag, remove_selected, &(Remover){selection, failure}, failure);
}
