"""A switch that masks and unmasks devices' interrupts. Each partition pays for its own, so each side has a bound."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from partita.layout.costs import Bound
from partita.resolve.system import ResolvedSystem
from partita.resolve.timing import device_words, masking_instructions
from partita.wcet.bound import Budget, Limit
from partita.wcet.case import Case
from partita.wcet.catalogue import switch
from partita.wcet.parameters import LARGEST
from partita.wcet.paths import Path

# A GIC that has not finished is slower than the board file says, and the kernel counts the slot as late.
_SLOW_GIC = "masking_awaited"
# A masking that is done early waits for the slot's edge, and then has less before it than one that is not.
_EARLY = "tick_awaited"
_SIDES = {"masking": (["unmasking"], 1), "unmasking": (["masking"], 1), "masking and unmasking": ([], 2)}
"""What each avoids, and how many partitions pay for it."""


def _with_devices(paths: Iterable[Path], side: str, *, routed: bool) -> tuple[Path, ...]:
    """An interrupt comes to a core that does not hold it only if it has just been routed away."""
    avoid: Collection[str] = (*_SIDES[side][0], _SLOW_GIC, _EARLY, *([] if routed else ["stray_interrupt"]))
    return tuple(
        Path(
            f"{path.name}, with {side}",
            tuple(replace(leg, avoid=(*leg.avoid, *avoid)) for leg in path.legs),
            given={name: value for name, value in path.given.items() if name != "device_words"},
        )
        for path in paths
    )


def _limits(side: str, system: ResolvedSystem, *, routed: bool) -> Iterator[Limit]:
    described = system.description
    in_slots = {slot.partition for slot in described.slots()}
    owners = (each for each in described.partitions if each.name in in_slots and (each.vcpus > 1) == routed)
    for words, masking in {(device_words(each), masking_instructions(system.board, each)) for each in owners}:
        for limit in _SWITCH.limits(system) if words else ():
            given = {**limit.given, "device_words": words, "routing": int(routed)}
            yield replace(limit, instructions=limit.instructions + _SIDES[side][1] * masking, given=given)


def _case(plain: Case, side: str, sized: Bound, words: int) -> Case:
    payers, routed = _SIDES[side][1], sized is Bound.ROUTING
    terms = {Bound.DEVICE: payers, Bound.EACH_DEVICE_WORD: payers * words}
    last = {sized: terms.pop(sized, payers)}
    return replace(
        plain,
        paths=_with_devices(plain.paths, side, routed=routed),
        parameters={**plain.parameters, "device_words": words, "routing": int(routed)},
        terms={**plain.terms, **terms, **last},
    )


_SWITCH = next(each for each in switch.BOUNDS if each.name == "switch")

BOUNDS = tuple(
    Budget(
        name=f"{side.replace(' ', '-')}{'-routed' * routed}",
        what=f"a switch with {side}",
        paths=_with_devices(_SWITCH.paths, side, routed=routed),
        limits=partial(_limits, side, routed=routed),
        grows_with_switch_time=True,
    )
    for side in _SIDES
    for routed in (False, True)
)


def _cases(plain: Case) -> Iterator[Case]:
    if [*plain.terms][-1] not in {Bound.SWITCH, Bound.GICV2_SWITCH}:
        if plain.paths is switch.SWITCHES and plain.parameters["plans"] <= 2 and "kicks" not in plain.parameters:
            yield _case(plain, "masking", Bound.DEVICE, 1)
        return
    for side in _SIDES:
        yield _case(plain, side, Bound.DEVICE, 1)
        yield _case(plain, side, Bound.EACH_DEVICE_WORD, LARGEST["device_words"])
        yield _case(plain, side, Bound.ROUTING, 1)


CASES = tuple(case for plain in switch.CASES for case in _cases(plain))
