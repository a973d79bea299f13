#include "io/fields/hdf5_read.h"

#include <errno.h>
#include <hdf5.h>
#include <math.h>
#include <unistd.h>

#include "io/system/files.h"

bool hdf5_read_open(const char *path, hid_t *file, Error *error) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  // Files are replaced whole, never changed, and cluster file systems often have no locks.
  const hid_t unlocked = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(unlocked, false, true);
  *file = H5Fopen(path, H5F_ACC_RDONLY, unlocked);
  H5Pclose(unlocked);
  return *file >= 0 ||
         error_set(error, ERROR_INPUT, "HDF5 cannot open it: it is truncated or damaged");
}

bool hdf5_read_attribute(hid_t owner, const char *name, double *value, Error *error) {
  if (H5Aexists(owner, name) == 0) return true;
  const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT), shape = H5Aget_space(attribute);
  const bool read = H5Sget_simple_extent_npoints(shape) == 1 &&
                    H5Aread(attribute, H5T_NATIVE_DOUBLE, value) >= 0 && isfinite(*value);
  H5Sclose(shape);
  H5Aclose(attribute);
  return read || error_set(error, ERROR_INPUT, "its attribute '%s' is not one finite number", name);
}

bool hdf5_read_real(const char *path, const char *name, double *value, Error *error) {
  if (access(path, R_OK) != 0) return files_fail(error, "read", path, errno);
  hid_t file = H5I_INVALID_HID;
  *value = NAN;
  const bool read =
      hdf5_read_open(path, &file, error) && hdf5_read_attribute(file, name, value, error) &&
      (!isnan(*value) || error_set(error, ERROR_RUN, "it has no attribute '%s'", name));
  if (file >= 0) H5Fclose(file);
  if (read) return true;
  error->kind = ERROR_RUN;
  return error_prefix(error, "cannot read %s: ", path);
}
