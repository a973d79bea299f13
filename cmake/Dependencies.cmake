find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

# FindHDF5 asks h5pcc, which fails in a folder with a space in its path; this is its second chance.
pkg_check_modules(HDF5_HINT QUIET hdf5-openmpi)
list(APPEND CMAKE_PREFIX_PATH ${HDF5_HINT_LIBRARY_DIRS})
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "nekadj needs parallel HDF5 (on Debian: libhdf5-openmpi-dev)")
endif()

pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# LIBXSMM is a static library that calls BLAS, and ships no usable package file.
find_path(XSMM_INCLUDE_DIR libxsmm.h REQUIRED)
find_library(XSMM_LIBRARY xsmm REQUIRED)
add_library(XSMM::XSMM UNKNOWN IMPORTED)
set_target_properties(XSMM::XSMM PROPERTIES
  IMPORTED_LOCATION ${XSMM_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${XSMM_INCLUDE_DIR}
  INTERFACE_LINK_LIBRARIES "PkgConfig::OPENBLAS;Threads::Threads;rt;${CMAKE_DL_LIBS};m")
