#include "io/fields/hdf5_file.h"

#include <hdf5.h>

#include "io/system/temporary_file.h"

enum {
  BATCH_VALUES = 1 << 19, // 4 MiB a rank; the largest element has 54,872
  METADATA_BYTES = 8192   // more than HDF5 adds for the root, or for an array and its groups
};

// A rank on which a call fails goes on with the others, so that none is left alone in a collective
// call, until all of them next agree.
typedef struct {
  const FileContents *contents;
  MPI_Comm comm;
  TemporaryFile temporary;
  Number *batch;
  hid_t file;
  bool sound;
  Error *error;
} Writer;

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *error) {
  if (depth == 0) error_set(error, ERROR_RUN, "%s", entry->desc);
  return 0;
}

// Passes on the result of an HDF5 call, and keeps the first failure.
static hid_t note(Writer *writer, hid_t result) {
  if (result >= 0 || !writer->sound) return result;
  error_set(writer->error, ERROR_RUN, "HDF5 gave no reason");
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, writer->error);
  writer->sound = error_prefix(writer->error, "cannot write %s: ", writer->temporary.path);
  return result;
}

static bool agree(Writer *writer) {
  writer->sound = error_agree(writer->comm, writer->sound, writer->error);
  return writer->sound;
}

static hid_t number_type(bool is_integer) {
  return is_integer ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
}

static void write_attribute(Writer *writer, hid_t owner, const FileAttribute *attribute) {
  const hid_t type = number_type(attribute->is_integer), scalar = H5Screate(H5S_SCALAR);
  const hid_t id =
      note(writer, H5Acreate2(owner, attribute->name, type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  note(writer, H5Awrite(id, type, &attribute->value));
  note(writer, H5Aclose(id));
  H5Sclose(scalar);
}

static hid_t array_shape(const FileArray *array, GlobalIndex elements) {
  const hsize_t extents[2] = {(hsize_t)(elements * array->element_rows), (hsize_t)array->columns};
  return H5Screate_simple(array->columns > 1 ? 2 : 1, extents, NULL);
}

// Selects the rows of some elements, a run of consecutive ones at a time.
static void select_elements(Writer *writer, const FileArray *array, const GlobalIndex *ids,
                            LocalIndex count, hid_t shape) {
  note(writer, H5Sselect_none(shape));
  for (LocalIndex first = 0, last = 0; last < count; last++) {
    if (last + 1 < count && ids[last + 1] == ids[last] + 1) continue;
    const hsize_t rows = (hsize_t)array->element_rows, start[2] = {(hsize_t)ids[first] * rows, 0};
    const hsize_t extents[2] = {(hsize_t)(last + 1 - first) * rows, (hsize_t)array->columns};
    note(writer, H5Sselect_hyperslab(shape, H5S_SELECT_OR, start, NULL, extents, NULL));
    first = last + 1;
  }
}

// Each rank writes its own rows independently. A collective write that fails on one rank hangs the
// others: with Open MPI if it is aggregated, and with MPICH and HDF5 2 even if it is not.
static void write_batches(Writer *writer, const FileArray *array, hid_t dataset, hid_t shape) {
  const Mesh *mesh = writer->contents->mesh;
  const int element_values = array->element_rows * array->columns;
  const LocalIndex capacity = BATCH_VALUES / element_values;
  for (LocalIndex done = 0; writer->sound && done < mesh->element_count; done += capacity) {
    const LocalIndex left = mesh->element_count - done, count = left < capacity ? left : capacity;
    for (LocalIndex i = 0; i < count; i++)
      array->fill(array->context, done + i, writer->batch + i * element_values);
    const hid_t memory = note(writer, array_shape(array, count));
    select_elements(writer, array, mesh->element_ids + done, count, shape);
    if (writer->sound)
      note(writer, H5Dwrite(dataset, number_type(array->is_integer), memory, shape, H5P_DEFAULT,
                            writer->batch));
    H5Sclose(memory);
  }
}

static void write_array(Writer *writer, const FileArray *array) {
  const hid_t shape = array_shape(array, writer->contents->mesh->total_elements);
  const hid_t linking = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(linking, 1);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const hid_t dataset =
      note(writer, H5Dcreate2(writer->file, array->name, number_type(array->is_integer), shape,
                              linking, creation, H5P_DEFAULT));
  for (int i = 0; i < array->attribute_count && agree(writer); i++)
    write_attribute(writer, dataset, &array->attributes[i]);
  if (agree(writer)) write_batches(writer, array, dataset, shape);
  note(writer, H5Dclose(dataset));
  H5Pclose(creation);
  H5Pclose(linking);
  H5Sclose(shape);
}

static off_t largest_size(const FileContents *contents) {
  off_t bytes = METADATA_BYTES;
  for (int i = 0; i < contents->array_count; i++) {
    const FileArray *array = &contents->arrays[i];
    const off_t rows = contents->mesh->total_elements * array->element_rows;
    bytes += METADATA_BYTES + rows * array->columns * (off_t)sizeof(Number);
  }
  return bytes;
}

// Collective. MPI-IO loses the reason for a failed write, and HDF5 does not survive a file that it
// cannot close, so a full disk has to show here.
static bool reserve(Writer *writer) {
  writer->sound =
      temporary_file_reserve(&writer->temporary, largest_size(writer->contents), writer->error);
  return writer->sound;
}

// Collective. A rank that fails to write metadata hangs the others inside HDF5, so only rank 0,
// which has just proved that it can, writes any.
static bool create(Writer *writer) {
  const hid_t parallel = H5Pcreate(H5P_FILE_ACCESS);
  note(writer, H5Pset_fapl_mpio(parallel, writer->comm, MPI_INFO_NULL));
  // From this format on, metadata has checksums: damage to it is reported, and crashes no reader.
  note(writer, H5Pset_libver_bounds(parallel, H5F_LIBVER_V18, H5F_LIBVER_V18));
  H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  note(writer, H5Pget_mdc_config(parallel, &cache));
  cache.metadata_write_strategy = H5AC_METADATA_WRITE_STRATEGY__PROCESS_0_ONLY;
  note(writer, H5Pset_mdc_config(parallel, &cache));
  const Path name = temporary_file_name_for_mpi(&writer->temporary);
  writer->file = note(writer, H5Fcreate(name.text, H5F_ACC_TRUNC, H5P_DEFAULT, parallel));
  H5Pclose(parallel);
  return agree(writer);
}

static bool write_and_close(Writer *writer) {
  const FileContents *contents = writer->contents;
  // Creation emptied the file. Closing trims what is left over.
  if (reserve(writer))
    for (int i = 0; i < contents->attribute_count; i++)
      write_attribute(writer, writer->file, &contents->attributes[i]);
  for (int i = 0; i < contents->array_count && agree(writer); i++)
    write_array(writer, &contents->arrays[i]);
  // Each rank syncs its own writes; files_replace could only do so for one machine.
  if (agree(writer)) note(writer, H5Fflush(writer->file, H5F_SCOPE_GLOBAL));
  note(writer, H5Fclose(writer->file));
  return agree(writer);
}

bool hdf5_file_write(const char *path, const FileContents *contents, Error *error) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  Pool pool = {0};
  Writer writer = {.contents = contents, .comm = contents->mesh->comm, .error = error};
  writer.batch = pool_take(&pool, BATCH_VALUES, sizeof(Number));
  const bool whole = temporary_file_create(&writer.temporary, writer.comm, path, error) &&
                     pool_agree(&pool, writer.comm, error) && reserve(&writer) && create(&writer) &&
                     write_and_close(&writer);
  pool_free(&pool);
  return temporary_file_finish(&writer.temporary, whole, error);
}
