#include <errno.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/files.h"
#include "io/profile_files.h"

static void print_rank(const Profiler *profiler, int rank, FILE *stream) {
  static const char *const THREAD_NAMES[THREADS] = {"solver", "checkpoint I/O"};
  fprintf(stream,
          "%s{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank %d\"}}",
          rank == 0 ? "{\"traceEvents\":[\n" : ",\n", rank, rank);
  for (int thread = 0; thread < THREADS; thread++)
    fprintf(stream,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,"
            "\"args\":{\"name\":\"%s\"}}",
            rank, thread, THREAD_NAMES[thread]);
  for (int64_t i = 0; i < profiler->span_count && i < MOST_SPANS; i++) {
    const Span *span = &profiler->spans[i];
    const Timer *timer = &profiler->timers[span->timer];
    fprintf(stream,
            ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
            timer->name, rank, timer->thread, 1e6 * span->start, 1e6 * span->seconds);
  }
}

static bool append(const Profiler *profiler, int rank, bool last, const char *path, Error *error) {
  FILE *stream = fopen(path, rank == 0 ? "w" : "a");
  if (!stream) return files_fail(error, "write", path, errno);
  print_rank(profiler, rank, stream);
  if (last) fputs("\n]}\n", stream);
  const bool printed = !ferror(stream);
  return (fclose(stream) == 0 && printed) || files_fail(error, "write", path, errno);
}

bool profile_write_trace(const Profiler *profiler, MPI_Comm comm, const char *path, Error *error) {
  const int rank = parallel_rank(comm), ranks = parallel_size(comm);
  const Path temporary = path_temporary(path);
  bool written = true;
  for (int turn = 0; written && turn < ranks; turn++)
    written = error_agree(
        comm, turn != rank || append(profiler, rank, turn + 1 == ranks, temporary.text, error),
        error);
  if (rank == 0) {
    written = written && files_replace(temporary.text, path, error);
    if (!written) unlink(temporary.text);
  }
  return error_agree(comm, written, error);
}
