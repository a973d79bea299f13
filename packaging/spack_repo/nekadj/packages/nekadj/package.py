"""Spack's recipe for nekadj. docs/reference/clusters.md has the steps."""
from typing import Any

from spack.package import depends_on, join_path, resource, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Nekadj(CMakePackage):  # type: ignore[misc]
    """A spectral-element solver of the incompressible Navier-Stokes equations, with adjoints and
    checkpointing."""

    # It is built from a checkout, by `spack dev-build`.
    version("0.1.0")

    variant("python", default=True, description="What the Python package and the report need")
    variant("libxsmm", default=False, description="Faster set-up and output, on x86")

    depends_on("c", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("mpi")
    depends_on("hdf5@1.10.7: +mpi")
    depends_on("hypre +mpi ~int64 ~complex")
    depends_on("jansson")
    depends_on("libxsmm@1.17", when="+libxsmm")
    depends_on("metis ~int64")
    depends_on("mumps +mpi +double +complex ~int64 ~openmp")
    depends_on("openblas@0.3.20:")
    depends_on("xxhash")
    depends_on("zstd")

    for needed in ("python@3.9:", "py-cffi", "py-h5py@3.5:", "py-matplotlib@3.6:", "py-mpi4py",
                   "py-numpy"):
        depends_on(needed, when="+python", type=("build", "run"))

    resource(name="libcsv", git="https://github.com/rgamble/libcsv.git",
             commit="b1d5212831842ee5869d99bc208a21837e4037d5", placement="build-libcsv")

    def cmake_args(self) -> list[str]:
        # Spack's compilers tune for the target that was asked for.
        return [self.define("BUILD_TESTING", False), self.define("NEKADJ_NATIVE", False),
                self.define_from_variant("NEKADJ_LIBXSMM", "libxsmm"),
                self.define("NEKADJ_LIBCSV_SOURCE",
                            join_path(self.stage.source_path, "build-libcsv"))]

    def setup_run_environment(self, env: Any) -> None:
        env.prepend_path("PYTHONPATH", self.prefix.share.nekadj)
