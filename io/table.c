#include "io/table.h"

#include <errno.h>
#include <stdarg.h>

#include "base/clock.h"
#include "base/pool.h"
#include "io/files.h"

// Often enough to follow a run, and seldom enough to cost a fast step nothing.
static const double FLUSH_SECONDS = 1;

struct Table {
  Pool pool;
  const char *path;
  FILE *stream;
  double next_flush;
  int cause; // the errno value of the first write that failed, or zero
};

static void note(Table *table, bool written) {
  if (!written && !table->cause) table->cause = errno;
}

bool table_create(const char *path, const char *header, Table **table, Error *error) {
  Pool pool = {0};
  Table *created = pool_take(&pool, 1, sizeof *created);
  const char *kept_path = pool_format(&pool, "%s", path);
  FILE *stream = NULL;
  if (pool_check(&pool, error)) {
    stream = fopen(path, "w");
    if (!stream) files_fail(error, "write", path, errno);
  }
  *table = NULL;
  if (!stream) {
    pool_free(&pool);
    return false;
  }
  *created = (Table){.pool = pool, .path = kept_path, .stream = stream};
  table_row(created, "%s", header);
  *table = created;
  return !created->cause || table_close(table, error);
}

void table_row(Table *table, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  note(table, vfprintf(table->stream, format, arguments) >= 0);
  va_end(arguments);
  note(table, fputc('\n', table->stream) != EOF);
  const double now = clock_seconds();
  if (now < table->next_flush) return;
  note(table, fflush(table->stream) == 0);
  table->next_flush = now + FLUSH_SECONDS;
}

bool table_close(Table **table, Error *error) {
  Table *closed = *table;
  if (!closed) return true;
  note(closed, fclose(closed->stream) == 0);
  const bool written = !closed->cause || files_fail(error, "write", closed->path, closed->cause);
  pool_free(&closed->pool);
  *table = NULL;
  return written;
}
