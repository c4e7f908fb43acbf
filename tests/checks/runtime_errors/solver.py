"""Runs CBMC on a proof, and remembers what passed by the proof's own text."""

import json
import re
import resource
import subprocess
from dataclasses import dataclass, field
from functools import cache

from checks.passes import PASSES
from checks.runtime_errors.program import HERE
from partita.build.fingerprints import digest

ROOT = HERE.parents[2]
CBMC = ROOT / ".guests/cbmc/bin/cbmc"
WORK = ROOT / "build/runtime-errors"
CHECKS = ("bounds", "pointer", "pointer-overflow", "div-by-zero", "signed-overflow", "undefined-shift")
_OPTIONS = (
    *("--arch", "arm64", "--os", "linux", "--function", "proof_main", "--no-standard-checks"),
    *(f"--{check}-check" for check in CHECKS),
    *("--slice-formula", "--no-sat-preprocessor", "--drop-unused-functions", "--object-bits", "10", "--verbosity", "6"),
    *("--max-field-sensitivity-array-size", "16"),
)
_RESULT = re.compile(r"^\[(\S+?)\.[^\]]*\] (?:line (\d+) )?(.*): (SUCCESS|FAILURE|UNKNOWN|ERROR)$", re.MULTILINE)


@dataclass
class Verdict:
    checks: int = 0
    reached: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    is_refuted: bool = False
    seconds: float = 0
    """Of CPU time, whenever that was."""
    is_remembered: bool = False


@cache
def version():
    return subprocess.check_output([CBMC, "--version"], text=True).split()[0]


def key(proof):
    return digest(
        [" ".join(proof.text.split()), (HERE / "runtime.h").read_text(encoding="utf-8"), version(), *_OPTIONS]
    )


def _spent():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(proof, source, seconds, trace):
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(proof.text, encoding="utf-8")
    expanded = source.with_suffix(".i")
    subprocess.run(["aarch64-linux-gnu-cpp", "-w", f"-I{HERE}", source, "-o", expanded], check=True)
    # MiniSat's simplifier slows most proofs, and is the making of a few. So the other way is tried too.
    ways = [_OPTIONS, [each for each in _OPTIONS if each != "--no-sat-preprocessor"]]
    for options, limit in zip(reversed(ways) if proof.simplifies else ways, (min(seconds, 60), seconds), strict=True):
        command = ["prlimit", f"--cpu={limit}", CBMC, expanded, *options, *(["--trace", "--compact-trace"] * trace)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode >= 0 or seconds <= 60:
            break
    source.with_suffix(".log").write_text(done.stdout + done.stderr, encoding="utf-8")
    return done


def solve(proof, seconds, trace=False, expect_failure=False):
    remembered = PASSES / "runtime-errors" / key(proof)[:32]
    if remembered.exists():
        return Verdict(**json.loads(remembered.read_text(encoding="utf-8")) | {"is_remembered": True})
    source, before = WORK / proof.configuration / f"{proof.name}.c", _spent()
    done = _run(proof, source, seconds, trace)
    verdict, lines = Verdict(seconds=_spent() - before), proof.text.splitlines()
    for function, line, what, status in _RESULT.findall(done.stdout):
        if what.startswith("reached "):
            verdict.reached += [what.removeprefix("reached ")] * (status != "SUCCESS")
            continue
        verdict.checks += 1
        if status in ("FAILURE", "ERROR"):
            shown = lines[int(line) - 1] if line and int(line) <= len(lines) else ""
            shown = re.sub(r'PROOF_REACHED\("[^"]*"\);', "", shown).strip()
            verdict.failures.append(f"{function}: {what[:200]}\n      {line}: {shown[:160]}")
    verdict.is_refuted = bool(verdict.failures)
    if "VERIFICATION" not in done.stdout or (": UNKNOWN" in done.stdout and not verdict.failures):
        reason = f"no answer in {seconds} s" if done.returncode < 0 else (done.stdout + done.stderr)[-700:]
        verdict.failures.append(reason)
    elif not verdict.reached:
        verdict.failures.append("its assumptions contradict each other")
    if verdict.is_refuted if expect_failure else not verdict.failures:
        remembered.parent.mkdir(parents=True, exist_ok=True)
        remembered.write_text(json.dumps(vars(verdict)), encoding="utf-8")
    return verdict
