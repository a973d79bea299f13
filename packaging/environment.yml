# All that nekadj needs from conda-forge, to build it without root. docs/reference/clusters.md has
# the steps. For MPICH, write mpich for each openmpi.
name: nekadj
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake>=3.25
  - make
  - pkg-config

  - openmpi
  - hdf5=*=mpi_openmpi*
  - hypre=*=mpi_openmpi*
  - mumps-mpi
  - openblas>=0.3.20  # or else the solver may choose one that does not load
  - metis
  - libxsmm=1.17  # optional, and for x86 alone
  - jansson
  - xxhash
  - zstd

  - python>=3.9
  - cffi
  - h5py
  - matplotlib-base
  - mpi4py
  - numpy
  - scipy
