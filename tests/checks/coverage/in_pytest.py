"""A pytest plugin for recording.py. It keeps each system that a test builds, and can pin the profile of every one."""

import os
import pickle
import re
import shutil
from functools import partial, partialmethod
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


def _pinned(text):
    return _UNPINNED.sub(f'<System profile="{os.environ["PARTITA_PINNED_PROFILE"]}" ', text)


def _describe_pinned(describe, *elements, **attributes):
    return _pinned(describe(*elements, **attributes))


def _write_pinned(write_files, folder, files):
    if isinstance(text := files.get("system.xml"), str):
        files = {**files, "system.xml": _pinned(text)}
    return write_files(folder, files)


def _save_with_original(save, image, *arguments, **options):
    saved = save(image, *arguments, **options)
    shutil.copyfile(image.original, f"{saved}.original")
    return saved


def pytest_sessionstart():
    import support  # Only now, as conftest.py has pytest rewrite its assertions.
    from support import PatchedImage, descriptions

    building.make_system = partial(_make_and_keep, building.make_system)
    PatchedImage.save = partialmethod(partial(_save_with_original, PatchedImage.save))
    if os.environ["PARTITA_PINNED_PROFILE"]:
        support.system = descriptions.system = partial(_describe_pinned, descriptions.system)
        descriptions.write_files = partial(_write_pinned, descriptions.write_files)
