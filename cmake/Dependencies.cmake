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
# OpenBLAS holds LAPACKE, unless a distribution has split it off as Debian does.
pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
if(NOT LAPACKE_FOUND)
  find_path(LAPACKE_INCLUDE_DIR lapacke.h HINTS ${OPENBLAS_INCLUDE_DIRS} REQUIRED)
  add_library(PkgConfig::LAPACKE ALIAS PkgConfig::OPENBLAS)
endif()
pkg_check_modules(PARPACK REQUIRED IMPORTED_TARGET parpack)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# nekadj_find_library(TARGET HEADER LIBRARY [FOLDER]), for those that ship no package file.
function(nekadj_find_library target header library)
  find_path(${target}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
  find_library(${target}_LIBRARY ${library} REQUIRED)
  add_library(${target}::${target} UNKNOWN IMPORTED)
  set_target_properties(${target}::${target} PROPERTIES IMPORTED_LOCATION ${${target}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${${target}_INCLUDE_DIR})
endfunction()

nekadj_find_library(CSV csv.h csv)
nekadj_find_library(METIS metis.h metis)
nekadj_find_library(HYPRE HYPRE.h HYPRE hypre)

# LIBXSMM may be a static library that calls BLAS.
nekadj_find_library(XSMM libxsmm.h xsmm)
target_link_libraries(XSMM::XSMM INTERFACE PkgConfig::OPENBLAS Threads::Threads rt ${CMAKE_DL_LIBS} m)
file(STRINGS ${XSMM_INCLUDE_DIR}/libxsmm.h has_dispatch REGEX "libxsmm_dmmdispatch\\(")
if(NOT has_dispatch)
  message(FATAL_ERROR "nekadj needs LIBXSMM 1, such as 1.17, but ${XSMM_INCLUDE_DIR} has another")
endif()
