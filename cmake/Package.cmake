# The Debian package. `cmake --workflow --preset package` makes it.
set(CPACK_GENERATOR DEB)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageCheck.cmake)
set(CPACK_NEKADJ_NATIVE ${NEKADJ_NATIVE})
set(CPACK_STRIP_FILES ON)

set(CPACK_PACKAGE_CONTACT "The nekadj developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Gives the gradient of a long unsteady incompressible flow from a case file.
With example cases, a report generator, a C library and a Python package,
and the checkpoint library for C, C++ and Fortran.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

# dpkg-shlibdeps adds the shared libraries. The others are for mpirun, for Python, and for linking
# the libraries.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openmpi-bin, python3, python3-cffi, python3-h5py, python3-matplotlib, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libopenmpi-dev, libxxhash-dev, libzstd-dev, pkgconf, python3-mpi4py, python3-scipy")

include(CPack)
