"""Each trap and PSCI call. From its look at the clock it is a step, and from the vector an interrupt waits for it."""

from partita.layout.costs import Bound
from partita.model.random import TRNG_FIRMWARE_INSTRUCTIONS
from partita.wcet.bound import Budget
from partita.wcet.case import Case
from partita.wcet.catalogue.stretches import LEAVES, STEP_ENDS, look, part_of_a_step, within
from partita.wcet.parameters import LARGEST
from partita.wcet.paths import ERRORS, TRAPS, Leg, Path

_PSCI = ("cpu_suspend", "cpu_off", "cpu_on", "affinity_info", "system_off", "system_reset", "system_reset2", "features")

_ENDS = (*LEAVES, "step_fits", "call_fits")
"""Cleaning the cache and a padded line look again. A traced HVC is a call."""

_GIC = ("gic_read", "gic_written")
_LOOK = look("step_fits", TRAPS)
_VECTOR = Leg(start=TRAPS, to=["step_fits"], avoid=(*LEAVES, "quick_call_fits", "piece_fits"))


def _through(*points: str, avoid: tuple[str, ...] = ()) -> tuple[Leg, ...]:
    return (*(Leg(to=[point], avoid=(*_ENDS, *avoid)) for point in points), Leg(to=_ENDS, avoid=avoid))


_KINDS = {
    "a load from the GIC": _through("gic_read", avoid=("decodes",)),
    "a store to the GIC": _through("gic_written", avoid=("decodes",)),
    "a store to the UART": _through("trap_fits", "uart_written", avoid=("decodes",)),
    "any other load or store": _through("emulates_access", avoid=("decodes", "uart_written", *_GIC)),
    "a system instruction": _through("emulates_instruction"),
    "any other trap": _through("trap_fits", avoid=("emulates_access", "emulates_instruction", "psci")),
    **{f"PSCI_{name.upper()}": _through(f"psci_{name}") for name in _PSCI},
    "any other standard call": _through("psci", avoid=("smc", *(f"psci_{name}" for name in _PSCI))),
}
# The trap itself reaches only the UART, which is not on the virtual bus. Any other access is left to a step.
_DECODED = {
    "a decoded access to the UART": _through("trap_fits", "decodes", avoid=(*_GIC, "bus_searched")),
    "decoding any other access": (
        *_through("trap_fits", "decodes")[:-1],
        Leg(to=_ENDS, avoid=(*_GIC, "uart_written"), limits={"bus_searched": 1}),
    ),
}
_RANDOM = _through("psci", "smc")

STEPS = (
    *(Path(name, (_LOOK, *legs)) for name, legs in (_KINDS | _DECODED).items()),
    Path("cleaning a further page", (look("step_fits", ["page_cleaned"]), Leg(to=_ENDS))),
    Path("passing on a padded line in a trap", (look("step_fits", ["uart_written"]), Leg(to=(*_ENDS, *STEP_ENDS)))),
)
_UNDECODED = (
    Path("a trap", (_VECTOR, *_through("trap_fits", avoid=("decodes", "smc")))),
    Path("PSCI by HVC", (_VECTOR, *_through("psci", avoid=("trap_fits", "smc")))),
    Path("an SError", (Leg(start=ERRORS, to=LEAVES),)),
)
_WITH_DECODING = tuple(Path(name, (_VECTOR, *legs)) for name, legs in _DECODED.items())
_FOR_RANDOM = (Path("a call for random numbers", (_VECTOR, *_RANDOM)),)

BOUNDS = (
    Budget(name="trap-step", what="a trap's step", paths=STEPS, limits=within({Bound.STEP: 1})),
    Budget(name="trap", what="a trap", paths=_UNDECODED, limits=within({Bound.TRAP: 1}, entries=1)),
    Budget(
        name="decoded-trap",
        what="a trap that decodes",
        paths=_WITH_DECODING,
        limits=within({Bound.TRAP: 1, Bound.DECODING: 1}, entries=1),
    ),
    Budget(
        name="random",
        what="passing on a call for random numbers",
        paths=(Path("a call for random numbers", (_LOOK, *_RANDOM)),),
        limits=part_of_a_step(lambda step: step - TRNG_FIRMWARE_INSTRUCTIONS),
    ),
)
CASES = (
    Case(STEPS, LARGEST, {Bound.STEP: 1}),
    Case(_UNDECODED, LARGEST, {Bound.TRAP: 1}, lambda board, _: not board.defence),
    Case(_FOR_RANDOM, LARGEST, {Bound.TRAP: 1}, lambda board, _: not board.defence, TRNG_FIRMWARE_INSTRUCTIONS),
    Case(_WITH_DECODING, LARGEST, {Bound.TRAP: 1, Bound.DECODING: 1}, lambda board, _: not board.defence),
)
