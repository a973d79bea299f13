#include "app/results/listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "io/system/files.h"

bool listing_visit(const char *folder, Visitor visitor, void *context, Error *error) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  if (count < 0) return errno == ENOENT || files_fail(error, "read", folder, errno);
  bool sound = true;
  for (int i = 0; i < count; i++) {
    sound = sound && visitor(folder, entries[i]->d_name, context, error);
    free(entries[i]);
  }
  free(entries);
  return sound;
}
