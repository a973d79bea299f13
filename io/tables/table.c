#include "io/tables/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "io/system/files.h"

// Often enough to follow a run, and seldom enough to cost a fast step nothing.
static const double FLUSH_SECONDS = 1;

struct Table {
  Pool pool;
  const char *path;
  int descriptor;
  char *waiting; // the text that is not in the file yet
  size_t used, capacity;
  double next_flush;
  int cause; // the errno value of the latest write, if it failed
  int lost;  // the errno value of a failure that lost rows for good
  bool unsynced;
};

// Takes over the file's first `kept` bytes, which are none or end with a line.
static bool open_table(const char *path, const char *header, off_t kept, Table **table,
                       Error *error) {
  Pool pool = {0};
  Table *opened = pool_take(&pool, 1, sizeof *opened);
  const char *kept_path = pool_format(&pool, "%s", path);
  int descriptor = -1;
  if (pool_check(&pool, error)) {
    descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | (kept ? 0 : O_TRUNC), 0666);
    if (descriptor < 0) files_fail(error, "write", path, errno);
  }
  *table = NULL;
  if (descriptor < 0) {
    pool_free(&pool);
    return false;
  }
  *opened = (Table){.pool = pool, .path = kept_path, .descriptor = descriptor};
  if (!kept)
    table_row(opened, "%s", header);
  else if (ftruncate(descriptor, kept) != 0)
    opened->cause = errno;
  *table = opened;
  if (!opened->cause) return true;
  const int cause = opened->cause;
  (void)table_close(table, error);
  return files_fail(error, "write", path, cause);
}

bool table_create(const char *path, const char *header, Table **table, Error *error) {
  return open_table(path, header, 0, table, error);
}

// A crash of the machine can leave zeros in a line, as well as cut it short.
static off_t measure_kept(FILE *stream, const char *header, TableFilter filter) {
  char *line = NULL;
  size_t capacity = 0;
  off_t kept = 0;
  for (ssize_t length; (length = getline(&line, &capacity, stream)) > 0; kept += length) {
    if (line[length - 1] != '\n' || strlen(line) != (size_t)length) break;
    line[length - 1] = '\0';
    if (kept ? !filter.keep(filter.context, line) : strcmp(line, header) != 0) break;
  }
  free(line);
  return kept;
}

bool table_continue(const char *path, const char *header, TableFilter filter, Table **table,
                    Error *error) {
  *table = NULL;
  FILE *stream = fopen(path, "r");
  if (!stream)
    return errno == ENOENT ? table_create(path, header, table, error)
                           : files_fail(error, "read", path, errno);
  const off_t kept = measure_kept(stream, header, filter);
  const int cause = ferror(stream) ? errno : 0;
  fclose(stream);
  return cause ? files_fail(error, "read", path, cause)
               : open_table(path, header, kept, table, error);
}

static bool make_room(Table *table, size_t bytes) {
  if (table->capacity - table->used >= bytes) return true;
  const size_t capacity = 2 * (table->used + bytes);
  char *larger = realloc(table->waiting, capacity);
  if (!larger) return false;
  table->waiting = larger;
  table->capacity = capacity;
  return true;
}

static void flush(Table *table) {
  size_t done = 0;
  table->cause = 0;
  while (done < table->used && !table->cause) {
    const ssize_t written = write(table->descriptor, table->waiting + done, table->used - done);
    if (written > 0)
      done += (size_t)written;
    else if (written == 0 || errno != EINTR)
      table->cause = written ? errno : EIO;
  }
  table->used -= done;
  table->unsynced |= done > 0;
  if (done) memmove(table->waiting, table->waiting + done, table->used);
  table->next_flush = clock_seconds() + FLUSH_SECONDS;
}

void table_row(Table *table, const char *format, ...) {
  enum { USUAL_ROW = 256 };
  for (size_t bytes = USUAL_ROW;;) {
    if (!make_room(table, bytes)) {
      table->lost = ENOMEM;
      break;
    }
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(table->waiting + table->used, bytes, format, arguments);
    va_end(arguments);
    if (length < bytes) {
      table->waiting[table->used + length] = '\n';
      table->used += length + 1;
      break;
    }
    bytes = length + 1;
  }
  if (clock_seconds() >= table->next_flush) flush(table);
}

void table_sync(Table *table) {
  if (!table) return;
  flush(table);
  // EINVAL comes from what cannot be synced, such as a pipe.
  if (table->unsynced && fdatasync(table->descriptor) != 0 && errno != EINVAL) table->lost = errno;
  table->unsynced = false;
}

bool table_close(Table **table, Error *error) {
  Table *closed = *table;
  if (!closed) return true;
  table_sync(closed);
  int cause = closed->lost ? closed->lost : closed->cause;
  if (close(closed->descriptor) != 0 && !cause) cause = errno;
  const bool written = !cause || files_fail(error, "write", closed->path, cause);
  free(closed->waiting);
  pool_free(&closed->pool);
  *table = NULL;
  return written;
}
