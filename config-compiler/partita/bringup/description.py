"""The system that the image runs: an ordinary one, on the kernel that ships."""

import shutil
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from partita import pipeline, resources
from partita.bringup.recording import Times, with_times
from partita.diagnostics import DescriptionError
from partita.model.board import Board
from partita.model.quantities import PAGE_SIZE, Duration
from partita.resolve.system import ResolvedSystem

TESTER_SIZE = 192 * 2**10
CHECK_PLAN = "checks"
CHECK_SLOT_MS = 5
TIMING_PLANS = tuple(f"timing-{number}" for number in range(9))
"""The testers' slots double from each to the next, and the image takes the first that is long enough."""
SHORTEST_SLOT_MS = 2

# No kernel is this quick. So none waits for a slot's start, and how late the slot begins is the time that it took.
_UNREACHABLE_TIMES = Times(Duration(1), Duration(1))
_LARGEST_LIKELY_CACHE = 4 * 2**20
_LEAST_SWEEP = 64 * 2**10
_TEMPLATES = Environment(loader=PackageLoader("partita.bringup"), undefined=StrictUndefined, trim_blocks=True)


def describe(board: Board, work: Path) -> ResolvedSystem:
    """Writes the system into `work`, with all its sources but settings.h. With little RAM, each core sweeps less."""
    for folder in ("common", "judge", "tester"):
        (work / folder).mkdir()
        for source in (resources.BRINGUP / folder).iterdir():
            shutil.copyfile(source, work / folder / source.name)
    (work / "board.xml").write_bytes(with_times(board.location.file.path, work, _UNREACHABLE_TIMES))
    sweep = max(2 * (board.cache.size if board.cache else _LARGEST_LIKELY_CACHE), _LEAST_SWEEP)
    while True:
        (work / "system.xml").write_text(_text(board, work, sweep - sweep % PAGE_SIZE), encoding="utf-8")
        try:
            return pipeline.examine(work / "system.xml")[0]
        except DescriptionError:
            if (sweep := sweep // 2) < _LEAST_SWEEP:
                raise


def sweep_size(system: ResolvedSystem) -> int:
    """Of each core."""
    (area,) = (each for each in system.shared_memories if each.description.name == "sweep")
    return area.memory.size // len(system.cores)


def _text(board: Board, work: Path, sweep: int) -> str:
    def sources(*patterns: str) -> list[str]:
        return sorted(file.relative_to(work).as_posix() for each in patterns for file in work.glob(each))

    return _TEMPLATES.get_template("system.xml.j2").render(
        cores=len(board.cores),
        judge_size=f"{128 + 32 * len(board.cores)}KiB",
        judge_sources=sources("judge/*.[cS]", "common/*.[cS]"),
        tester_size=TESTER_SIZE,
        tester_sources=sources("tester/*.[cS]", "common/*.[cS]"),
        sweep_size=sweep,
        check_plan=CHECK_PLAN,
        check_slot_ms=CHECK_SLOT_MS,
        timing_plans=TIMING_PLANS,
        shortest_slot_ms=SHORTEST_SLOT_MS,
    )
