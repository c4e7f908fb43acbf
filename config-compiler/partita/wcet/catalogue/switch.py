"""From a slot's edge to the next partition.

The edge may fall anywhere. Work that has looked at the clock ends before it, so what remains is the paths that have
not looked yet, or have found that nothing fits.
"""

from collections.abc import Iterator

from partita.layout.costs import Bound
from partita.resolve.prices import length_of
from partita.resolve.system import ResolvedSystem
from partita.resolve.timing import switch_instructions
from partita.wcet.bound import Budget, Limit
from partita.wcet.paths import ENTRIES, INTERRUPTS, Leg, Path

FITS = ("quick_call_fits", "call_fits", "trap_fits", "arrival_fits", "in_window")
"""Where a look at the clock has found room for a piece or a step."""

_LATE = (*FITS, "guard_wait", "slot_entry")
_WITHOUT_DEVICES = {"device_words": 0, "runs": 0}

WAYS_TO_THE_EDGE = {
    "an entry": (Leg(start=ENTRIES, to=["window_over"], avoid=_LATE),),
    "a return to the guest": (
        Leg(start=ENTRIES, to=["eret"], avoid=(*_LATE, "window_over")),
        Leg(start=INTERRUPTS, to=["window_over"], avoid=(*_LATE, "other_interrupt")),
    ),
    "a sleep": (Leg(start=["wfi"], to=["window_over"], avoid=_LATE),),
    "the guard time": (
        Leg(start=["dispatch_look"], to=["guard_wait"], avoid=("window_over", "in_window")),
        Leg(to=["window_over"], avoid=_LATE),
    ),
}
_TO_THE_WAIT = (
    Leg(to=["slot_entry"], avoid=("choice", "dispatch_look", "spare_sleep")),
    Leg(to=["clock"]),
)
SWITCHES = tuple(
    Path(f"the switch after {name}", (*legs, *_TO_THE_WAIT), given=_WITHOUT_DEVICES)
    for name, legs in WAYS_TO_THE_EDGE.items()
)


def _entry(system: ResolvedSystem) -> int:
    traced = length_of(system.board, Bound.TRACED_ENTRY) if system.description.trace else 0
    return length_of(system.board, Bound.ENTRY) + traced


def _switch_limits(system: ResolvedSystem) -> Iterator[Limit]:
    if system.plans:
        yield Limit(switch_instructions(system.description) - _entry(system))


BOUNDS = (Budget(name="switch", what="a switch", paths=SWITCHES, limits=_switch_limits, grows_with_switch_time=True),)
CASES = ()
