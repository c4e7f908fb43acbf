"""Compiles a few of the kernel's sources into a library that a test loads."""

import os
import shlex
import subprocess
from pathlib import Path

from partita import resources

# checks.mcdc names its own copy of the kernel, and a compiler that measures coverage.
_KERNEL = Path(os.environ.get("PARTITA_TEST_KERNEL", resources.KERNEL))
_MEASURING = shlex.split(os.environ.get("PARTITA_TEST_MEASURING", ""))


def compile_library(library, sources, *flags):
    """A relative source is the kernel's. The generated headers lie beside the library."""
    folders = (_KERNEL, _KERNEL / "include", _KERNEL / "arch/include", resources.ABI, library.parent)
    compiler = [*_MEASURING, f"-fprofile-instr-generate={library.parent}/%m.profraw"] if _MEASURING else ["gcc"]
    command = [*compiler, "-std=gnu11", "-shared", "-fPIC", *flags, *(f"-I{each}" for each in folders)]
    subprocess.run([*command, *(_KERNEL / source for source in sources), "-o", library], check=True)
