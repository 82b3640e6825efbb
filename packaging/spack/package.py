# A Spack recipe that builds the sources it lies in. docs/install.md says how to use it.
import os
from typing import List

from spack.package import depends_on, license, requires, variant, version

try:
    from spack_repo.builtin.build_systems.makefile import MakefilePackage
except ImportError:  # before Spack 1.0
    from spack.package import MakefilePackage

sources = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))


class Mpit(MakefilePackage):
    """See and change an MPI library's settings while a job runs."""

    git = "file://" + sources

    license("MIT")

    version("main", branch="main")

    variant("verbs", default=False, description="Watch InfiniBand and RoCE ports")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:")
    depends_on("elfutils")
    depends_on("jansson")
    depends_on("libzmq")
    depends_on("ncurses")
    depends_on("sqlite")
    depends_on("rdma-core", when="+verbs")

    requires("platform=linux")

    @property
    def build_targets(self) -> List[str]:
        return [
            "MPICC=" + self.spec["mpi"].mpicc,
            "WITH_VERBS=" + ("yes" if self.spec.satisfies("+verbs") else "no"),
        ]

    @property
    def install_targets(self) -> List[str]:
        return ["install", "PREFIX=" + self.prefix] + self.build_targets
