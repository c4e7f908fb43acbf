"""`PYTHONPATH=tests python -m checks.compilers` holds runs of other compilers' kernels to their own bounds."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support.recorder import record
from system.random_actions.systems import build, one_core, one_plan, settings

from checks import records
from checks.traces.holding import Holder
from partita import pipeline
from partita.build.kernel_compiler import VARIABLE
from partita.wcet.analysis import analyse
from partita.wcet.catalogue import BOUNDS

COMPILERS = ("aarch64-linux-gnu-gcc-11", "clang-19")
SYSTEMS = (one_plan, one_core)
"""For the smallest profile and the largest."""
TICKS = 3_000_000
INPUTS = ("abi", "kernel", "config-compiler/partita/build", "config-compiler/partita/wcet", "tests/checks/compilers")


def built(folder, xml):
    """The image, its description, and the attributes that a refusal has named."""
    try:
        return build(folder, xml, TICKS), xml, None
    except AssertionError as refusal:
        if not (named := re.search(r"= use (.+) on System", str(refusal))):
            raise
    xml = xml.replace("<System ", f"<System {named[1]} ", 1)
    return build(folder, xml, TICKS), xml, named[1]


def check(compiler, described, folder):
    os.environ[VARIABLE] = compiler
    image, xml, attributes = built(folder, described())
    system = pipeline.load(folder / "system.xml")
    run, trace = record(image, **settings(folder, xml))
    findings, complaints = Holder(analyse(image), BOUNDS).hold(trace, system)
    if complaints or run.status != 0 or not {"switch", "step", "piece"} <= findings.keys():
        sys.exit(
            "\n".join([f"{compiler}, {system.profile}: status {run.status}, took {sorted(findings)}", *complaints])
        )
    lengths = {
        name: {"seen": each.seen.instructions, "analysed": each.analysed()}
        for name, each in findings.items()
        if name in ("switch", "step", "piece")
    }
    result = {"compiler": compiler, "profile": system.profile, "needs": attributes, **lengths}
    print(result, flush=True)
    return result


def version_of(compiler):
    return subprocess.run([compiler, "--version"], capture_output=True, text=True, check=True).stdout.splitlines()[0]


with tempfile.TemporaryDirectory() as scratch:
    kernels = [check(one, each, Path(scratch, one, each.__name__)) for one in COMPILERS for each in SYSTEMS]
summary = (
    f"{len(kernels)} kernels of {len(COMPILERS)} other compilers were bounded. Each built with what its refusal named, "
    "and a random run of each kept its bounds."
)
tools = {compiler: version_of(compiler) for compiler in COMPILERS}
records.write("compilers", INPUTS, {"summary": summary, "tools": tools, "kernels": kernels})
print(summary)
