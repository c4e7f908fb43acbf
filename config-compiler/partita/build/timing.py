"""Analyses each kernel once, and refuses one that exceeds a bound on which the description relies.

What is cached holds for every description. A rebuild loads neither the disassembler nor the solver.
"""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from partita import progress, wcet
from partita.build.cache import cached_folder
from partita.build.fingerprints import tree_digest
from partita.build.kernel import Kernel
from partita.build.link import code_digest, link_kernel_alone
from partita.build.toolchain import Toolchain, find_toolchain
from partita.model.board import Board
from partita.resolve.system import ResolvedSystem
from partita.wcet.catalogue import BOUNDS
from partita.wcet.errors import TimingError
from partita.wcet.gate import Gate, Outline, Question, refusal
from partita.wcet.parameters import LARGEST
from partita.wcet.prices import Tariff, tariff_of

if TYPE_CHECKING:
    from partita.wcet.analysis import Analysis

_OUTLINES, _PROBLEMS, _COSTS = "outlines.json", "problems.json", "costs.json"


@dataclass(frozen=True, slots=True)
class TimedKernel:
    kernel: Kernel
    gate: Gate
    code: str
    """The digest of what was analysed."""


def linked_kernel(toolchain: Toolchain, kernel: Kernel) -> Path:
    def make(work: Path) -> None:
        link_kernel_alone(toolchain, kernel, work / "kernel.elf")

    return cached_folder("linked", toolchain, (kernel.object.parent.name, *kernel.link_flags), make) / "kernel.elf"


def analyse_kernel(kernel: Kernel) -> "Analysis":
    from partita.wcet.analysis import analyse

    return analyse(linked_kernel(find_toolchain(), kernel))


def time_kernel(toolchain: Toolchain, kernel: Kernel, board: Board) -> TimedKernel:
    """Raises TimingError if any part of it has no bound."""
    tariff, unit = tariff_of(board)
    inputs = (_analyser(), kernel.object.parent.name, *kernel.link_flags, repr(tariff))
    made = cached_folder("timing", toolchain, inputs, functools.partial(_analyse, toolchain, kernel, tariff))

    def solve(questions: Sequence[Question]) -> list[int | None]:
        answer = functools.partial(_answer, made / _PROBLEMS, questions)
        answered = cached_folder("costs", toolchain, (made.name, repr(questions)), answer)
        costs: list[int | None] = json.loads((answered / _COSTS).read_bytes())
        return costs

    code, stored = json.loads((made / _OUTLINES).read_bytes())
    outlines = {name: [Outline(*each) for each in paths] for name, paths in stored.items()}
    gate = Gate(BOUNDS, outlines, solve, unit)
    gate.require_a_switch()
    return TimedKernel(kernel, gate, code)


def require_in_time(timed: TimedKernel, system: ResolvedSystem, elf: Path) -> None:
    """`elf` is the system, linked with that kernel."""
    if code_digest(elf) != timed.code:
        raise AssertionError("the linked kernel is not the one that was analysed")
    if overruns := timed.gate.overruns(system):
        from partita.wcet.sources import in_short

        with progress.step("finding the kernel's longest path"):
            analysis = analyse_kernel(timed.kernel)
            worst = analysis.worst([overruns[0].path], overruns[0].parameters, *tariff_of(system.board)[0])
            lines = analysis.lines(worst.route if worst else ())
            mend = timed.gate.mend(system)
        raise TimingError(refusal(overruns, sum(each.instructions for each in lines), in_short(lines), mend))


def _analyse(toolchain: Toolchain, kernel: Kernel, tariff: Tariff, work: Path) -> None:
    from partita.wcet.analysis import analyse, without_collection
    from partita.wcet.solver import parameters_in

    elf = linked_kernel(toolchain, kernel)
    with progress.step("bounding the kernel's paths"), without_collection():
        analysis = analyse(elf)
        problems = {each.name: [analysis.reduced(path, *tariff).problem for path in each.paths] for each in BOUNDS}
        outlines = {
            each.name: [
                Outline(analysis.cost(path, LARGEST, *tariff), sorted(parameters_in(problem)))
                for path, problem in zip(each.paths, problems[each.name], strict=True)
            ]
            for each in BOUNDS
        }
        analysis.require_cover(path for each in BOUNDS for path in each.paths)
    (work / _OUTLINES).write_text(json.dumps([code_digest(elf), outlines]), encoding="utf-8")
    (work / _PROBLEMS).write_text(json.dumps(problems, separators=(",", ":")), encoding="utf-8")


def _answer(file: Path, questions: Sequence[Question], work: Path) -> None:
    from partita.wcet.problem import Problem
    from partita.wcet.solver import solve

    problems = json.loads(file.read_bytes())
    solutions = (solve(Problem(*problems[name][index]), parameters) for name, index, parameters in questions)
    (work / _COSTS).write_text(json.dumps([each and each.cost for each in solutions]), encoding="utf-8")


@functools.cache
def _analyser() -> str:
    return tree_digest(*sorted(Path(wcet.__file__).parent.rglob("*.py")))
