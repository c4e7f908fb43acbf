"""Runs tests with the recorder in every QEMU that they start, and keeps the traces until a source changes."""

import gzip
import os
import pickle
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import ROOT
from support.recorder import QEMU, Trace, plugin, read_trace, text_of

from partita.build.fingerprints import digest, stamp
from partita.build.records import input_digest

WORK = ROOT / "build" / "coverage"
SOURCES = ("abi", "config-compiler/partita", "kernel", "libpart", "partitions", "tests/support", "tests/system")

# It stands in for QEMU on the path. The kernel is in the system.elf beside what is booted, or in a patch's original.
_WRAPPER = """#!/bin/sh
for word; do
	case $word in
	*.elf | *.img | *.img,*)
		image=${{word#*file=}} && image=${{image%%,*}}
		for each in "${{image%/*}}/system.elf" "$image.original"; do [ -f "$each" ] && booted=$image elf=$each; done ;;
	esac
done
[ "$booted" ] || exec {qemu} "$@"
out=$(mktemp -d "$PARTITA_RECORDINGS/XXXXXXXX.run")
cp "$elf" "$out/system.elf"
printf '%s\\n' "$PYTEST_CURRENT_TEST" "${{booted##*/}}" "$*" >"$out/about"
exec {qemu} "$@" -plugin {plugin},elf="$out/system.elf",out="$out"
"""


@dataclass(frozen=True)
class Unit:
    tests: str
    """As pytest names them: a folder, a file, a function or one of its cases."""
    profile: str
    """The one that is pinned in their descriptions, or empty to leave them as they are."""

    @property
    def file(self):
        return WORK / "traces" / f"{digest([self.tests, self.profile])[:24]}.gz"

    def holds(self, test):
        return test == self.tests or test.startswith(tuple(self.tests + mark for mark in ("/", "::", "[")))


@dataclass(frozen=True)
class Recording:
    test: str
    kernel: str
    """See `kernel_digest`."""
    system: bytes | None
    """The pickled ResolvedSystem, unless the test altered the kernel or the image, or built it in another process."""
    is_repeatable: bool
    """Whether it ran under -icount. If not, what it covers is chance."""
    trace: Trace


def kernel_digest(elf):
    return digest([text_of(elf)[1]])[:24]


def kept_image(kernel):
    """Some system.elf that has this kernel."""
    return WORK / "kernels" / f"{kernel}.elf"


@cache
def _sources():
    return digest([stamp(shutil.which(QEMU)), *(input_digest(ROOT / each) for each in SOURCES)])


def is_fresh(unit):
    mark = unit.file.with_suffix(".sources")
    return mark.exists() and mark.read_text() == _sources()


def recordings(unit):
    return pickle.loads(gzip.decompress(unit.file.read_bytes()))


def record(units, pytest_options):
    """Returns whether all their tests passed. If not, the traces are kept, but not as fresh ones."""
    for folder in ("traces", "kernels"):
        (WORK / folder).mkdir(parents=True, exist_ok=True)
    profiles = sorted({unit.profile for unit in units})
    passed = [_record_alike([unit for unit in units if unit.profile == each], pytest_options) for each in profiles]
    return all(passed)


def _record_alike(units, pytest_options):
    sources = _sources()
    with tempfile.TemporaryDirectory(prefix="partita-") as scratch:
        wrapper = Path(scratch, QEMU)
        wrapper.write_text(_WRAPPER.format(qemu=shlex.quote(shutil.which(QEMU)), plugin=shlex.quote(str(plugin()))))
        wrapper.chmod(0o755)
        variables = {
            "PATH": f"{scratch}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT / "tests"),
            "PARTITA_RECORDINGS": scratch,
            "PARTITA_PINNED_PROFILE": units[0].profile,
        }
        # The tests of one module stay together, so that they share its boots.
        command = [sys.executable, "-m", "pytest", "--quiet", "--dist=loadfile", "-p", "checks.coverage.in_pytest"]
        tests = [*pytest_options, *(unit.tests for unit in units)]
        passed = subprocess.run([*command, *tests], cwd=ROOT, env=os.environ | variables, check=False).returncode == 0
        runs = sorted((_about(folder), folder) for folder in Path(scratch).glob("*.run"))
        for unit in units:
            found = [_read(folder) for (test, *_), folder in runs if unit.holds(test) and (folder / "devices").exists()]
            unit.file.write_bytes(gzip.compress(pickle.dumps(found), compresslevel=1))
            unit.file.with_suffix(".sources").write_text(sources if passed else "")
    return passed


def _about(folder):
    """The test, without pytest's word on its phase, the name of the file that it booted, and QEMU's arguments."""
    test, image, arguments = (folder / "about").read_text().split("\n", 2)
    return test.rpartition(" ")[0], image, arguments


def _read(folder):
    (test, image, arguments), elf = _about(folder), folder / "system.elf"
    kernel, system = kernel_digest(elf), folder.with_name(f"{digest([elf.read_bytes()])}.system")
    is_as_built = system.exists() and image in {"system.elf", "system.img"}
    if is_as_built:
        shutil.copyfile(elf, kept_image(kernel))
    return Recording(
        test, kernel, system.read_bytes() if is_as_built else None, "-icount" in arguments, read_trace(folder)
    )
