find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

# FindHDF5 asks h5pcc, which fails in a folder with a space in its path; this is its second chance.
pkg_check_modules(HDF5_HINT QUIET hdf5-openmpi)
list(APPEND CMAKE_PREFIX_PATH ${HDF5_HINT_LIBRARY_DIRS})
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
# CMake 3.25 takes a parallel HDF5 2 for a serial one, so its header is asked too.
find_file(hdf5_features H5pubconf.h PATHS ${HDF5_C_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(hdf5_features)
  file(STRINGS ${hdf5_features} has_parallel_hdf5 REGEX "^#define H5_HAVE_PARALLEL ")
endif()
if(NOT HDF5_IS_PARALLEL AND NOT has_parallel_hdf5)
  message(FATAL_ERROR "nekadj needs parallel HDF5 (on Debian: libhdf5-openmpi-dev)")
endif()

pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
# OpenBLAS holds LAPACKE, unless a distribution has split it off as Debian does.
pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
if(NOT LAPACKE_FOUND)
  find_path(LAPACKE_INCLUDE_DIR lapacke.h HINTS ${OPENBLAS_INCLUDE_DIRS} REQUIRED)
  add_library(PkgConfig::LAPACKE ALIAS PkgConfig::OPENBLAS)
endif()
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

# Neither conda-forge nor Spack has libcsv, which is one file.
set(NEKADJ_LIBCSV_SOURCE "" CACHE PATH "A folder with libcsv's source, to compile it in")
if(NEKADJ_LIBCSV_SOURCE)
  add_library(nekadj_csv STATIC ${NEKADJ_LIBCSV_SOURCE}/libcsv.c)
  add_library(CSV::CSV ALIAS nekadj_csv)
  target_include_directories(nekadj_csv SYSTEM PUBLIC ${NEKADJ_LIBCSV_SOURCE})
  target_compile_options(nekadj_csv PRIVATE -w)
  set_target_properties(nekadj_csv PROPERTIES POSITION_INDEPENDENT_CODE ON)
else()
  nekadj_find_library(CSV csv.h csv)
endif()
nekadj_find_library(METIS metis.h metis)
nekadj_find_library(HYPRE HYPRE.h HYPRE hypre)
nekadj_find_library(MUMPS zmumps_c.h zmumps)

# LIBXSMM is optional: its version 1 is for x86 alone, and version 2 has another interface.
if(NEKADJ_LIBXSMM)
  find_path(XSMM_INCLUDE_DIR libxsmm.h)
  find_library(XSMM_LIBRARY xsmm)
  if(XSMM_INCLUDE_DIR AND XSMM_LIBRARY)
    file(STRINGS ${XSMM_INCLUDE_DIR}/libxsmm.h is_libxsmm_1 REGEX "libxsmm_dmmdispatch\\(")
  endif()
endif()
if(is_libxsmm_1)
  message(STATUS "Small matrix products: ${XSMM_LIBRARY}")
  nekadj_find_library(XSMM libxsmm.h xsmm)
  target_compile_definitions(XSMM::XSMM INTERFACE NEKADJ_LIBXSMM)
  # It may be a static library that calls BLAS.
  target_link_libraries(XSMM::XSMM INTERFACE PkgConfig::OPENBLAS Threads::Threads rt ${CMAKE_DL_LIBS} m)
else()
  message(STATUS "Small matrix products: plain C, without LIBXSMM 1")
endif()
