"""`PYTHONPATH=tests python -m checks.runtime_errors` proves the kernel free of run-time errors. See docs/proofs.md."""

import argparse
import os
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from itertools import repeat

from checks import records
from checks.runtime_errors import assumptions, planting, reach, solver
from checks.runtime_errors.harness import Harness
from checks.runtime_errors.kernel import Kernels
from checks.runtime_errors.syntax import HarnessError

INPUTS = ("kernel", "abi", "config-compiler/partita/layout/templates", "config-compiler/partita/layout/records.py")

parser = argparse.ArgumentParser(prog="python -m checks.runtime_errors")
parser.add_argument(
    "only", nargs="*", help="functions, folders or files of the kernel, or `cleared`; with `*` for any text"
)
parser.add_argument("-c", "--configuration", default="*", help="such as qemu-virt/minimal")
parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
parser.add_argument("-s", "--seconds", type=int, default=600, help="of CPU time for one proof")
parser.add_argument("--trace", action="store_true", help=f"write each failure's way to its log in {solver.WORK}")
parser.add_argument("--plant", action="store_true", help="with `only`, also plant the faults of those functions")
parser.add_argument("--reach", action="store_true", help="with `only`, also list the statements that no proof got to")
arguments = parser.parse_args()


def is_chosen(name, file=""):
    return not arguments.only or any(
        fnmatch(each, pattern) for pattern in arguments.only for each in (name, file, file.partition("/")[0])
    )


def gather(kernels, problems):
    """Returns each different text, with all the configurations that have it."""
    proofs = defaultdict(list)
    for kernel in kernels:
        entries = [name for name in kernel.entries() if is_chosen(name, kernel.program.items[name].file)]
        cleared = [each for each in kernel.invariants if not each.established_by and is_chosen("cleared")]
        for entry, invariant in (*zip(entries, repeat(None)), *zip(repeat(None), cleared)):
            try:
                for proof in Harness(kernel, entry, invariant).proofs():
                    proofs[solver.key(proof)].append(proof)
            except HarnessError as error:
                problems.setdefault(str(error), entry or invariant.function)
    return list(proofs.values())


def main():
    kernels, problems = Kernels(), {}
    chosen = [each for each in kernels.each if fnmatch(each.program.name, arguments.configuration)]
    groups = gather(chosen, problems)
    failures = [f"{entry}: {problem}" for problem, entry in problems.items()]
    reached, failed, checks, seconds = set(), set(), 0, 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        firsts = [group[0] for group in groups]
        verdicts = pool.map(solver.solve, firsts, repeat(arguments.seconds), repeat(arguments.trace))
        for group, verdict in zip(groups, verdicts, strict=True):
            name = f"{group[0].configuration}/{group[0].name}"
            checks, seconds = checks + verdict.checks, seconds + verdict.seconds
            reached |= {proof.places[mark] for proof in group for mark in verdict.reached if mark in proof.places}
            if verdict.failures:
                failed.add(name)
                print(f"FAILED {name}, in {verdict.seconds:.1f} s", *verdict.failures[:4], sep="\n    ", flush=True)
            elif verdict.seconds > 2 and not verdict.is_remembered:
                print(f"proved {name} in {verdict.seconds:.1f} s", flush=True)
    gaps = reach.Gaps(chosen, reached, is_chosen)
    is_whole = not arguments.only and len(chosen) == len(kernels.each)
    failures += gaps.complaints(is_whole) if is_whole or arguments.reach else []
    planted = planting.plant_all(kernels, is_chosen, arguments.seconds) if is_whole or arguments.plant else {}
    failures += [f"no proof catches {fault}" for fault, catcher in planted.items() if not catcher]
    failures += [*assumptions.complaints(), *reach.left_out(chosen), *reach.stale_names(chosen)] if is_whole else []
    print(
        *failures,
        f"{len(groups) - len(failed)} of {len(groups)} proofs passed; afresh, CBMC takes {seconds:.0f} s",
        sep="\n",
    )
    if failures or failed:
        return 1
    if is_whole:
        summary = (
            f"No run-time error in the kernel's {gaps.function_count} C functions: {len(groups)} proofs of {checks} "
            f"checks, in {len(chosen)} configurations, caught all {len(planted)} planted faults."
        )
        in_c = {name for each in chosen for name in each.program.kernel_functions()}
        results = {
            "summary": summary,
            "tools": {"cbmc": solver.version()},
            "checks": solver.CHECKS,
            "configurations": [each.program.name for each in chosen],
            "statements": {"reached": len(reached), "never_run": gaps.explained},
            "contracts_of_assembly": sorted(set().union(*(group[0].trusted for group in groups)) - in_c),
            "planted_faults_and_their_proofs": planted,
            "assumptions": assumptions.listed(),
        }
        records.write("runtime-errors", [*INPUTS, "tests/checks/runtime_errors", assumptions.PAGE], results)
        print(summary)
    return 0


try:
    sys.exit(main())
except HarnessError as problem:
    sys.exit(str(problem))
