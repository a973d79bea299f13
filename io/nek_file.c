#include "io/nek_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/files.h"

#define FRAME_SUFFIX "0.f%05d"

enum { POSITIONS, VELOCITY, PRESSURE, FIELD_COUNT };
enum { STEP_WORD = 8 }; // of the header, from 0

// It stands where readers do not look: at the end of a header, and in a comment of the index.
typedef struct {
  char text[sizeof "nekadj:00000000"];
} Signature;

// Of the file's name. Files on users' disks carry it, so the hash must never change.
static Signature signature_of(const char *path) {
  uint32_t hash = 0;
  for (const char *c = path_name(path); *c; c++) hash = 65599 * hash + (unsigned char)*c;
  Signature signature;
  snprintf(signature.text, sizeof signature.text, "nekadj:%08" PRIx32, hash);
  return signature;
}

typedef struct {
  const Space *space;
  const NekFrame *frame;
  const char *path, *temporary;
  double *values; // [3][element_size]
  float *singles; // the same
  int descriptor;
  int cause; // the errno value of the first failure
} Writer;

static void put(Writer *writer, const void *data, size_t size, int64_t offset) {
  for (size_t done = 0; done < size && !writer->cause;) {
    const ssize_t count =
        pwrite(writer->descriptor, (const char *)data + done, size - done, offset + (off_t)done);
    if (count > 0)
      done += (size_t)count;
    else if (count == 0 || errno != EINTR)
      writer->cause = count == 0 ? EIO : errno;
  }
}

static int word_size(const NekFrame *frame) {
  return frame->single ? sizeof(float) : sizeof(double);
}

static void put_header(Writer *writer) {
  enum { BATCH = 1024 };
  const Mesh *mesh = writer->space->mesh;
  const NekFrame *frame = writer->frame;
  const int line = mesh->order + 1;
  char header[2 * NEK_HEADER_BYTES];
  const int length = snprintf(
      header, sizeof header,
      "#std %d %2d %2d %2d %10" PRId64 " %10" PRId64 " %20.13E %9d %6d %6d %-10s", word_size(frame),
      line, line, mesh->dimension == 3 ? line : 1, mesh->total_elements, mesh->total_elements,
      frame->time, (int)(frame->step % 1000000000), 0, 1, frame->pressure ? "XUP" : "XU");
  snprintf(header + length, sizeof header - length, "%15.7E F%*s", 0.0,
           NEK_HEADER_BYTES - length - 17, signature_of(writer->path).text);
  put(writer, header, NEK_HEADER_BYTES, 0);
  put(writer, &(float){6.54321F}, sizeof(float), NEK_HEADER_BYTES);
  for (int64_t first = 0; first < mesh->total_elements; first += BATCH) {
    int32_t numbers[BATCH];
    size_t count = 0;
    for (; count < BATCH && first + (int64_t)count < mesh->total_elements; count++)
      numbers[count] = (int32_t)(first + (int64_t)count + 1);
    put(writer, numbers, count * sizeof *numbers, NEK_NUMBERS_START + 4 * first);
  }
}

static int component_count(const Writer *writer, int field) {
  return field == PRESSURE ? writer->frame->pressure != NULL : writer->space->mesh->dimension;
}

static void fill_element(Writer *writer, int field, LocalIndex element) {
  const Mesh *mesh = writer->space->mesh;
  if (field == POSITIONS) {
    mesh_element_positions(mesh, element, writer->values);
    return;
  }
  const Dataset *dataset = field == VELOCITY ? writer->frame->velocity : writer->frame->pressure;
  if (field == VELOCITY)
    mesh_gather(mesh, element, mesh->dimension, dataset->values, writer->values);
  else
    space_element_pressure(writer->space, element, dataset->values, writer->values);
  for (int i = 0; i < component_count(writer, field) * mesh->element_size; i++)
    writer->values[i] *= dataset->scale;
}

static void put_values(Writer *writer, int components, int64_t offset) {
  const size_t count = (size_t)components * writer->space->mesh->element_size;
  const bool single = writer->frame->single;
  for (size_t i = 0; single && i < count; i++) writer->singles[i] = (float)writer->values[i];
  put(writer, single ? (void *)writer->singles : (void *)writer->values,
      count * word_size(writer->frame), offset);
}

// In 3D the file ends with the range of each component on each element.
static void put_ranges(Writer *writer, int components, int64_t offset) {
  const int size = writer->space->mesh->element_size;
  float ranges[3][2];
  for (int c = 0; c < components; c++) {
    double least = INFINITY, most = -INFINITY;
    for (int i = c * size; i < (c + 1) * size; i++) {
      least = fmin(least, writer->values[i]);
      most = fmax(most, writer->values[i]);
    }
    ranges[c][0] = (float)least;
    ranges[c][1] = (float)most;
  }
  put(writer, ranges, components * sizeof *ranges, offset);
}

static void put_fields(Writer *writer) {
  const Mesh *mesh = writer->space->mesh;
  const int64_t elements = mesh->total_elements, start = NEK_NUMBERS_START + 4 * elements;
  const int64_t block = (int64_t)mesh->element_size * word_size(writer->frame),
                range = 2 * sizeof(float);
  const int64_t end =
      start + (2 * mesh->dimension + component_count(writer, PRESSURE)) * elements * block;
  for (int field = 0; field < FIELD_COUNT; field++) {
    const int components = component_count(writer, field);
    for (LocalIndex element = 0; components > 0 && element < mesh->element_count; element++) {
      const int64_t before =
          field * mesh->dimension * elements + mesh->element_ids[element] * components;
      fill_element(writer, field, element);
      put_values(writer, components, start + before * block);
      if (mesh->dimension == 3) put_ranges(writer, components, end + before * range);
    }
  }
}

static bool open_file(Writer *writer, int flags, Error *error) {
  writer->descriptor = open(writer->temporary, O_WRONLY | flags, 0666);
  return writer->descriptor >= 0 || files_fail(error, "write", writer->path, errno);
}

// The header comes first, so that whatever a kill leaves behind is signed, or empty.
static bool create_file(Writer *writer, Error *error) {
  if (!open_file(writer, O_CREAT | O_TRUNC, error)) return false;
  put_header(writer);
  return true;
}

// Each rank writes and syncs its own elements.
static bool write_share(Writer *writer, bool first, Error *error) {
  if (!first && !open_file(writer, 0, error)) return false;
  put_fields(writer);
  if (fsync(writer->descriptor) != 0 && !writer->cause) writer->cause = errno;
  if (close(writer->descriptor) != 0 && !writer->cause) writer->cause = errno;
  return !writer->cause || files_fail(error, "write", writer->path, writer->cause);
}

static Path frame_path(const NekFrame *frame, int number) {
  return path_format("%s/%s" FRAME_SUFFIX, frame->folder, frame->stem, number);
}

static Path index_path(const NekFrame *frame) {
  return path_format("%s/%s" NEK_INDEX_SUFFIX, frame->folder, frame->stem);
}

// Viewers bear no gap, and earlier frames may have been taken away or written in another format.
static bool print_index(const void *context, FILE *stream) {
  const NekFrame *frame = context;
  int first = frame->frame;
  while (first > 1 && access(frame_path(frame, first - 1).text, F_OK) == 0) first--;
  fprintf(stream, "# %s\nfiletemplate: %s%%01d.f%%05d\nfirsttimestep: %d\nnumtimesteps: %d\n",
          signature_of(index_path(frame).text).text, frame->stem, first, frame->frame - first + 1);
  return true;
}

bool nek_file_write(const Space *space, const NekFrame *frame, Error *error) {
  MPI_Comm comm = space->mesh->comm;
  const bool first = parallel_rank(comm) == 0;
  if (space->mesh->total_elements > INT32_MAX)
    return error_set(error, ERROR_RUN, "a Nek5000 file cannot number so many elements");
  Pool pool = {0};
  const Path path = frame_path(frame, frame->frame), temporary = path_temporary(path.text);
  Writer writer = {.space = space, .frame = frame, .path = path.text, .temporary = temporary.text};
  writer.singles = pool_take(&pool, 3 * (size_t)space->mesh->element_size, sizeof(float));
  writer.values = pool_doubles(&pool, 3 * (size_t)space->mesh->element_size);
  const bool opened = pool_agree(&pool, comm, error) &&
                      error_agree(comm, !first || create_file(&writer, error), error);
  bool written = opened && error_agree(comm, write_share(&writer, first, error), error);
  if (first && opened) {
    written = written && files_replace(writer.temporary, writer.path, error) &&
              files_write(index_path(frame).text, print_index, frame, error);
    if (!written) unlink(writer.temporary);
  }
  pool_free(&pool);
  return error_agree(comm, written, error);
}

static bool remove_ending(char *text, const char *ending) {
  const size_t length = strlen(text), ending_length = strlen(ending);
  if (length < ending_length || strcmp(text + length - ending_length, ending) != 0) return false;
  text[length - ending_length] = 0;
  return true;
}

bool nek_file_parse_name(const char *name, NekName *parsed) {
  char stem[NAME_MAX + 1], suffix[32] = NEK_INDEX_SUFFIX;
  snprintf(stem, sizeof stem, "%s", name);
  *parsed = (NekName){.temporary = remove_ending(stem, FILES_TEMPORARY_SUFFIX)};
  const char *dot = strrchr(stem, '.');
  if (dot && dot[1] == 'f') parsed->frame = (int)strtol(dot + 2, NULL, 10);
  if (parsed->frame > 0) snprintf(suffix, sizeof suffix, FRAME_SUFFIX, parsed->frame);
  if (!remove_ending(stem, suffix)) return false;
  parsed->stem_length = strlen(stem);
  return true;
}

bool nek_file_is_signed(const char *folder, const char *name, int64_t *step) {
  Path path = path_join(folder, name);
  char header[NEK_HEADER_BYTES + 1] = "";
  FILE *stream = fopen(path.text, "rb");
  if (!stream) return false;
  header[fread(header, 1, NEK_HEADER_BYTES, stream)] = 0;
  fclose(stream);
  const char *word = header;
  for (int i = 0; i < STEP_WORD; i++) {
    word += strcspn(word, " ");
    word += strspn(word, " ");
  }
  *step = strtoll(word, NULL, 10);
  remove_ending(path.text, FILES_TEMPORARY_SUFFIX);
  return strstr(header, signature_of(path.text).text) != NULL;
}
