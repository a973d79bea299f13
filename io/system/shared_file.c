#include "io/system/shared_file.h"

#include <errno.h>
#include <string.h>

#include "base/parallel.h"

// On NFS every write costs a lock and a trip to the server.
enum { BATCH_BYTES = 1 << 20 };

// Keeps the first failure. MPI-IO's codes seldom tell a full disk from any other fault, so the
// system's reason is preferred: clear errno before the call.
static void note(SharedFile *file, int code) {
  if (code == MPI_SUCCESS || !file->sound) return;
  const int cause = errno;
  char reason[MPI_MAX_ERROR_STRING] = "";
  MPI_Error_string(code, reason, &(int){0});
  file->sound = error_set(file->error, ERROR_RUN, "cannot write %s: %s", file->temporary.path,
                          cause ? strerror(cause) : reason);
}

static bool agree(SharedFile *file) {
  file->sound = error_agree(file->temporary.comm, file->sound, file->error);
  return file->sound;
}

static bool open_temporary(SharedFile *file) {
  const Path name = temporary_file_name_for_mpi(&file->temporary);
  errno = 0;
  // On NFS, ROMIO needs to read as well.
  note(file,
       MPI_File_open(file->temporary.comm, name.text, MPI_MODE_RDWR, MPI_INFO_NULL, &file->handle));
  return agree(file);
}

bool shared_file_open(SharedFile *file, MPI_Comm comm, const char *path, Error *error) {
  *file = (SharedFile){.sound = true, .error = error};
  file->batch = pool_take(&file->pool, BATCH_BYTES, 1);
  if (temporary_file_create(&file->temporary, comm, path, error) &&
      pool_agree(&file->pool, comm, error) && open_temporary(file))
    return true;
  pool_free(&file->pool);
  return temporary_file_finish(&file->temporary, false, error);
}

// Open MPI's aggregated writes hang when one of them fails, so each rank writes its own bytes.
static void write_batch(SharedFile *file) {
  for (size_t done = 0; file->sound && done < file->batch_size;) {
    MPI_Status status;
    int count = 0;
    errno = 0;
    note(file,
         MPI_File_write_at(file->handle, file->batch_start + (int64_t)done, file->batch + done,
                           (int)(file->batch_size - done), MPI_BYTE, &status));
    if (file->sound) MPI_Get_count(&status, MPI_BYTE, &count);
    // Open MPI calls a failed write a success, of no bytes.
    if (count > 0)
      done += (size_t)count;
    else
      note(file, MPI_ERR_IO);
  }
  file->batch_size = 0;
}

void shared_file_put(SharedFile *file, int64_t offset, const void *data, size_t size) {
  for (size_t done = 0; file->sound && done < size;) {
    const int64_t next = offset + (int64_t)done;
    if (file->batch_size == BATCH_BYTES || next != file->batch_start + (int64_t)file->batch_size)
      write_batch(file);
    if (file->batch_size == 0) file->batch_start = next;
    const size_t room = BATCH_BYTES - file->batch_size;
    const size_t count = size - done < room ? size - done : room;
    memcpy(file->batch + file->batch_size, (const char *)data + done, count);
    file->batch_size += count;
    done += count;
  }
}

void shared_file_reserve(SharedFile *file, int64_t end) {
  write_batch(file);
  const int64_t bytes = (int64_t)parallel_max(file->temporary.comm, (double)end);
  if (agree(file)) file->sound = temporary_file_reserve(&file->temporary, bytes, file->error);
}

bool shared_file_close(SharedFile *file) {
  write_batch(file);
  if (agree(file)) {
    errno = 0;
    note(file, MPI_File_sync(file->handle));
  }
  errno = 0;
  note(file, MPI_File_close(&file->handle));
  pool_free(&file->pool);
  return temporary_file_finish(&file->temporary, agree(file), file->error);
}

int64_t shared_file_block_start(MPI_Comm comm, int64_t bytes) {
  int64_t end = 0;
  MPI_Scan(&bytes, &end, 1, MPI_INT64_T, MPI_SUM, comm);
  return end - bytes;
}
