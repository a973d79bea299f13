// The names and the signature are those of python/nekadj_report/page.py.
#include "app/results/report_files.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/results/listing.h"
#include "io/system/files.h"

// The page's name is a common one, but few pages open with this policy.
static const char SIGNATURE[] =
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\"";
enum { HEAD_BYTES = 512 };

// A link is the user's, wherever it leads.
static bool has_type(const char *path, mode_t type) {
  struct stat status;
  return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static bool is_our_page(const char *path) {
  FILE *stream = has_type(path, S_IFREG) ? fopen(path, "r") : NULL;
  if (!stream) return false;
  char head[HEAD_BYTES + 1];
  head[fread(head, 1, HEAD_BYTES, stream)] = '\0';
  fclose(stream);
  return strstr(head, SIGNATURE) != NULL;
}

static bool remove_figure(const char *folder, const char *name, void *context, Error *error) {
  (void)context;
  const Path path = path_join(folder, name);
  return fnmatch("[0-9][0-9]*-*.png", name, 0) != 0 || !has_type(path.text, S_IFREG) ||
         files_remove(path.text, error);
}

bool report_files_remove(const char *folder, Error *error) {
  const Path page = path_join(folder, "report.html"), figures = path_join(folder, "report-figures");
  if (is_our_page(page.text) && !files_remove(page.text, error)) return false;
  if (!has_type(figures.text, S_IFDIR)) return true;
  if (!listing_visit(figures.text, remove_figure, NULL, error)) return false;
  rmdir(figures.text);
  return true;
}
