"""What the paths of choices, deliveries and alarms share."""

from collections.abc import Callable, Collection, Mapping

from partita.layout.costs import Bound
from partita.model.board import Board
from partita.model.profile import Feature, Profile
from partita.resolve.prices import length_of
from partita.resolve.timing import defence_instructions
from partita.wcet.paths import INTERRUPTS, Leg

ELSEWHERE = ("dispatch_look", "eret", "wfi", "poll", "alarm_due")
TO_THE_LOOP = Leg(to=["dispatch_look"])
IN_TIME = Leg(to=["in_window"], avoid=("window_over", "guard_wait"))
TO_THE_GUEST = (IN_TIME, Leg(to=["eret"], avoid=("alarm_due", "call:step", "dispatch_look")))
"""From the top of the loop, with nothing to do. An alarm that is due has its own bound."""


def interrupt(*, avoid: Collection[str]) -> Leg:
    return Leg(start=INTERRUPTS, to=["dispatch_look"], avoid=avoid)


TIMER = interrupt(avoid=["other_interrupt"])
KICK_OR_TIMER = interrupt(avoid=("own_interrupt", "stray_interrupt"))


ALARM = (IN_TIME, Leg(to=["alarm_due"], avoid=("call:step", "eret")), TO_THE_LOOP)
"""A turn of the loop that makes work of the alarms that are due."""
NEW_PERIOD = (
    Leg(start=["dispatch_look"], to=IN_TIME.to, avoid=IN_TIME.avoid),
    Leg(to=["period_step"], avoid=(*ELSEWHERE, "step_begins", "idle_begins")),
    TO_THE_LOOP,
)
"""Under a dynamic scheduler, a turn that can come before a vCPU's first step."""


def step(work: str, *, avoid: Collection[str] = (), **limits: int) -> tuple[Leg, ...]:
    """A turn with one step. Taking an interrupt after it belongs to that interrupt's delivery."""
    return (
        IN_TIME,
        Leg(to=[f"work_{work}"], avoid=(*ELSEWHERE, "idle_begins")),
        Leg(to=["dispatch_look"], avoid=("poll", "console_lingers", *avoid), limits=limits),
    )


def allowed(board: Board, terms: Mapping[Bound, int], entries: int = 1) -> int:
    return sum(length_of(board, bound) * count for bound, count in terms.items()) + entries * defence_instructions(
        board
    )


def where(*features: Feature, gic: int | None = None) -> Callable[[Board, Profile], bool]:
    """For a case that only some kernels have."""
    return lambda board, profile: gic in {None, board.gic.version} and profile.features >= set(features)
