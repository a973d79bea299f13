#include "app/resume/tier.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "app/results/listing.h"
#include "io/system/files.h"

typedef struct {
  char pattern[64];
  const char *destination;
  bool left;
} Move;

static bool look_for(const char *folder, const char *name, void *context, Error *error) {
  (void)folder;
  (void)error;
  Move *move = context;
  if (fnmatch(move->pattern, name, 0) == 0)
    move->left |= !*move->destination || access(path_join(move->destination, name).text, F_OK) != 0;
  return true;
}

bool tier_leaves_files(const char *run_name, const char *was, const char *is) {
  Move move = {.destination = is};
  snprintf(move.pattern, sizeof move.pattern, "run%016" PRIx64 "-*.ckpt",
           XXH3_64bits(run_name, strlen(run_name)));
  Error ignored;
  if (strcmp(was, is) != 0) (void)listing_visit(was, look_for, &move, &ignored);
  return move.left;
}
