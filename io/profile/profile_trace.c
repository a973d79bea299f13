#include <stdarg.h>
#include <string.h>

#include "base/parallel.h"
#include "io/profile/profile_files.h"
#include "io/system/shared_file.h"

// A rank's text is too long to keep, so it is made twice: first with no file, to learn its length.
typedef struct {
  SharedFile *file;
  int64_t end;
} Printer;

static PRINTF_LIKE(2) void print(Printer *printer, const char *format, ...) {
  char line[PROFILE_NAME + 256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  const size_t length = strlen(line);
  if (printer->file) shared_file_put(printer->file, printer->end, line, length);
  printer->end += (int64_t)length;
}

static void print_rank(Printer *printer, const Profiler *profiler, int64_t spans, MPI_Comm comm) {
  static const char *const THREAD_NAMES[THREADS] = {"solver", "checkpoint I/O"};
  const int rank = parallel_rank(comm);
  print(printer,
        "%s{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank %d\"}}",
        rank == 0 ? "{\"traceEvents\":[\n" : ",\n", rank, rank);
  for (int thread = 0; thread < THREADS; thread++)
    print(printer,
          ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,"
          "\"args\":{\"name\":\"%s\"}}",
          rank, thread, THREAD_NAMES[thread]);
  for (int64_t i = 0; i < spans; i++) {
    const Span *span = &profiler->spans[i];
    const Timer *timer = &profiler->timers[span->timer];
    print(printer,
          ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
          timer->name, rank, timer->thread, 1e6 * span->start, 1e6 * span->seconds);
  }
  if (rank + 1 == parallel_size(comm)) print(printer, "\n]}\n");
}

bool profile_write_trace(const Profiler *profiler, MPI_Comm comm, const char *path, Error *error) {
  const int64_t spans = profiler->span_count < MOST_SPANS ? profiler->span_count : MOST_SPANS;
  Printer measure = {0};
  print_rank(&measure, profiler, spans, comm);
  SharedFile file;
  Printer printer = {&file, shared_file_block_start(comm, measure.end)};
  if (!shared_file_open(&file, comm, path, error)) return false;
  shared_file_reserve(&file, printer.end + measure.end);
  print_rank(&printer, profiler, spans, comm);
  return shared_file_close(&file);
}
