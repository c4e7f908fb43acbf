"""A pytest plugin for recording.py. It keeps each system that a test builds, and can pin the profile of every one."""

import os
import pickle
import re
from functools import partial
from pathlib import Path

from partita.build import system as building
from partita.build.fingerprints import digest
from partita.build.kernel import KernelOptions

_UNPINNED = re.compile(r"<System (?![^>]*profile=)")


def _make_and_keep(make_system, toolchain, system, work, options):
    linked = make_system(toolchain, system, work, options)
    if options == KernelOptions():
        name = digest([(work / "system.elf").read_bytes()])
        Path(os.environ["PARTITA_RECORDINGS"], f"{name}.system").write_bytes(pickle.dumps(system))
    return linked


def _write_pinned(write_files, profile, folder, files):
    if isinstance(text := files.get("system.xml"), str):
        files = {**files, "system.xml": _UNPINNED.sub(f'<System profile="{profile}" ', text)}
    return write_files(folder, files)


def pytest_sessionstart():
    from support import descriptions  # Only now, as conftest.py has pytest rewrite its assertions.

    building.make_system = partial(_make_and_keep, building.make_system)
    if profile := os.environ["PARTITA_PINNED_PROFILE"]:
        descriptions.write_files = partial(_write_pinned, descriptions.write_files, profile)
