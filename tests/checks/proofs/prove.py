"""Proves kernel sources against the contracts in this folder, with Frama-C's WP. See docs/proofs.md."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checks import records
from checks.passes import PASSES
from partita.build.fingerprints import digest

PROOFS = Path(__file__).resolve().parent
ABI = PROOFS.parents[2] / "abi"
KERNEL = PROOFS.parents[2] / "kernel"

_OPTIONS = (
    "-c11",
    *("-machdep", "gcc_x86_64"),  # AArch64's sizes. Frama-C has no model of its own for it.
    *("-wp", "-wp-rte", "-wp-model", "Typed+cast"),  # The kernel casts between void *, char * and uint8_t *.
    *("-wp-par", "2", "-wp-cache", "none"),
)
_SMOKE_TESTS = ("-wp-smoke-tests", "-wp-no-smoke-dead-code", "-wp-smoke-timeout", "1")
_DEFINITION = re.compile(r"^\w[^;={}()]*?(\w+)\([^;{}]*\)\n\{(.*?)^\}", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Proof:
    unit: str
    """The name of a file here, which includes the source that it proves."""
    only: tuple[str, ...] = ()
    """If this is empty, every function of both files."""
    also: tuple[str, ...] = ()
    but: tuple[str, ...] = ()
    prover: str = "cvc4"
    """Z3 is slower on most goals, but better at products and remainders."""
    seconds: int = 60
    """For one goal. Only a goal that fails comes near it."""
    smoke_tests: bool = True


PROOF_LIST = (
    Proof("guest_copy", also=("areas_ram", "areas_exist"), but=("reach", "reach_area")),
    Proof("timeline", also=("lesser", "timeline_is_between_frames")),
    Proof("port", only=("kind_of", "serves", "refusal", "refuses", "begin", "put_at_once", "get_at_once", "at_once")),
    Proof("queue"),
    Proof("guest_copy", only=("reach", "reach_area"), prover="cvc4,z3"),
    Proof("sampling"),
    Proof("health_rule"),
    Proof("drift", prover="z3"),
)

# The unit, the function, its right text, and the wrong one.
PLANTED_FAULTS = (
    ("guest_copy", "reach", "offset >= ram.size", "offset > ram.size"),
    ("queue", "entry_after", "entry == depth", "entry == depth + 1"),
)


@dataclass(frozen=True)
class Verdict:
    proved: int
    goals: int
    sound: bool
    log: str

    @property
    def passed(self) -> bool:
        """Frama-C exits with 0 whatever it has proved. A smoke test that fails counts as a goal unproved."""
        return self.sound and 0 < self.proved == self.goals


def _proved_sources(kernel: Path, unit: str) -> list[Path]:
    text = (PROOFS / f"{unit}.c").read_text(encoding="utf-8")
    return [kernel / name for name in re.findall(r'#include "(.*\.c)"', text)]


@cache
def tools() -> dict[str, str]:
    said = {name: subprocess.check_output([name, "--version"], text=True) for name in ("frama-c", "why3", "cvc4", "z3")}
    return {name: re.findall(r"\d+(?:\.\d+)+", text)[0] for name, text in said.items()}


def prove(proof: Proof, work: Path, kernel: Path = KERNEL) -> Verdict:
    """Remembers a pass, or a planted fault that is caught, by the preprocessed text with its annotations."""
    includes = (f"-I{folder}" for folder in ("kernel", "kernel/include", "kernel/arch/include", ABI, work))
    command = ["gcc", "-E", "-C", "-P", *includes, "-include", PROOFS / "sequential.h", PROOFS / f"{proof.unit}.c"]
    text = subprocess.check_output(command, cwd=kernel.parent, text=True)
    text = re.sub(r"/\*(?!@).*?\*/", "", text, flags=re.DOTALL)
    # Annotations use macros too.
    macros = subprocess.check_output([*command, "-dM"], cwd=kernel.parent, text=True).splitlines()
    words = set(re.findall(r"\w+", text))
    while (
        more := {word for each in macros if re.split(r"\W", each)[2] in words for word in re.findall(r"\w+", each)}
        - words
    ):
        words |= more
    used = sorted(each for each in macros if re.split(r"\W", each)[2] in words)
    key = digest([*text.split(), *used, repr(proof), *_OPTIONS, *_SMOKE_TESTS, *tools().values()])
    remembered = PASSES / "contracts" / key[:32]
    if remembered.exists():
        return Verdict(*map(int, remembered.read_text(encoding="utf-8").split()), sound=True, log="")
    verdict = _run(proof, work, kernel)
    if verdict.passed if kernel == KERNEL else verdict.proved < verdict.goals:
        remembered.parent.mkdir(parents=True, exist_ok=True)
        remembered.write_text(f"{verdict.proved} {verdict.goals}", encoding="utf-8")
    return verdict


def _run(proof: Proof, work: Path, kernel: Path) -> Verdict:
    sources = (*_proved_sources(kernel, proof.unit), PROOFS / f"{proof.unit}.c")
    bodies = dict(_DEFINITION.findall("".join(path.read_text(encoding="utf-8") for path in sources)))
    functions = proof.only or [name for name in (*bodies, *proof.also) if name not in proof.but]
    includes = " ".join(f"-I{folder}" for folder in ("kernel", "kernel/include", "kernel/arch/include", ABI, work))
    command = [
        *("frama-c", f"-cpp-extra-args={includes} -include '{PROOFS / 'sequential.h'}'", str(sources[-1]), *_OPTIONS),
        *("-wp-prover", proof.prover, "-wp-timeout", str(proof.seconds), "-wp-fct", ",".join(functions)),
        *(_SMOKE_TESTS if proof.smoke_tests else ()),
    ]
    done = subprocess.run(
        command, cwd=kernel.parent, env=_environment(work), capture_output=True, text=True, check=False
    )
    log = done.stdout + done.stderr
    summary = re.search(r"Proved goals: +(\d+) / (\d+)", log)
    proved, goals = map(int, summary.groups()) if summary else (0, 0)
    # For a callee with no contract, Frama-C makes one up.
    invented = set(re.findall(r"Neither code nor specification for function (\w+)", log))
    called = set(re.findall(r"(\w+)\(", "".join(bodies.get(name, "") for name in functions)))
    return Verdict(proved, goals, done.returncode == 0 and not invented & called, log)


def is_caught(fault: tuple[str, str, str, str], work: Path) -> bool:
    """Whether a copy of the kernel with this fault leaves a goal unproved."""
    unit, function, right, wrong = fault
    kernel = shutil.copytree(KERNEL, work / function / "kernel")
    (source,) = _proved_sources(kernel, unit)
    source.write_text(source.read_text(encoding="utf-8").replace(right, wrong), encoding="utf-8")
    verdict = prove(Proof(unit, only=(function,), prover="cvc4,z3", seconds=3, smoke_tests=False), work, kernel)
    return verdict.proved < verdict.goals and not verdict.passed


def unproved_claims() -> list[str]:
    """WP believes these without proof, a lemma too when it is given a list of functions."""
    sources = (*PROOFS.glob("*.[ch]"), *KERNEL.rglob("*.[ch]"))
    return [
        f"{source}: {word} is not allowed"
        for source in sources
        for annotation in re.findall(r"/\*@.*?\*/|//@[^\n]*", source.read_text(encoding="utf-8"), re.DOTALL)
        for word in re.findall(r"\b(?:lemma|axiom|admit)\b", annotation)
    ]


def prepare(work: Path) -> None:
    subprocess.run([sys.executable, "-m", "partita.layout", work], check=True)
    subprocess.run(["why3", "config", "detect"], env=_environment(work), check=True, capture_output=True)


def _environment(work: Path) -> dict[str, str]:
    return {**os.environ, "WHY3CONFIG": str(work / "why3.conf"), "HOME": str(work)}


def main() -> int:
    failures, goals = unproved_claims(), {}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        work = Path(folder)
        prepare(work)
        for proof, verdict in zip(PROOF_LIST, pool.map(lambda each: prove(each, work), PROOF_LIST), strict=True):
            name = " ".join((f"{proof.unit}.c", *proof.only))
            print(f"{name}: {verdict.proved} of {verdict.goals} goals proved", flush=True)
            goals[name] = verdict.goals
            if not verdict.passed:
                said = (line for line in verdict.log.splitlines() if not re.search(r": (Valid|Passed)|^\[rte", line))
                failures.append("\n".join((f"{name} is not proved:", *said)))
        for fault in PLANTED_FAULTS:
            if is_caught(fault, work):
                print(f"{fault[1]}: the proof fails, as it must, with `{fault[3]}` planted", flush=True)
            else:
                failures.append(f"{fault[1]}: the proof does not catch `{fault[3]}` in place of `{fault[2]}`")
    if failures:
        print(*failures, sep="\n", file=sys.stderr)
        return 1
    summary = (
        f"Ports, plan stepping, health rules and guest copies keep their contracts: {sum(goals.values())} goals proved."
    )
    planted = [f"`{wrong}` for `{right}` in {function}" for _, function, right, wrong in PLANTED_FAULTS]
    results = {"summary": summary, "tools": tools(), "goals": goals, "planted_faults_caught": planted}
    records.write("contracts", ["kernel", "abi", "tests/checks/proofs"], results)
    return 0


if __name__ == "__main__":
    sys.exit(main())
