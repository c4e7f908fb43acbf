"""The two kinds of loop that the compiler or a macro writes, so that no mark can lie in them."""

from partita.wcet.blocks import Loop, Vertex
from partita.wcet.image import Kind, Mark

EXCLUSIVE_TRIES = 2
"""An assumption: a store-exclusive does not fail twice in a row."""

_LONGEST_SPIN = 16


def implied_marks(loop: Loop) -> dict[Vertex, Mark]:
    """For a loop that only reads the counter, or only retries an atomic access: where a turn is, and their bound."""
    own = [each for each in loop.body if isinstance(each, Vertex)]
    instructions = [each for vertex in own for each in vertex.instructions]
    accesses = [each for vertex in loop.members for each in vertex.instructions if each.access]
    if len(instructions) > _LONGEST_SPIN or any(vertex.callee is not None for vertex in loop.members):
        return {}
    if not accesses:
        turns, most = [each for each in own if isinstance(each.item, Mark) and each.item.name == "clock"], 1
    elif all(each.is_exclusive for each in accesses):
        turns, most = [each for each in own if _stores(each)], EXCLUSIVE_TRIES
    else:
        return {}
    return {each: Mark(each.last_address, Kind.WAIT, f"at {each.last_address:#x}", "", most) for each in turns}


def _stores(vertex: Vertex) -> bool:
    return any(each.access and each.access.is_store for each in vertex.instructions)
