"""The kernel's worst-case stack depth, from the frames and calls of the code that the compiler made."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

CALL_GRAPH_FLAG = "-fcallgraph-info=su"

_INDIRECT = "__indirect_call"
_NODE = re.compile(r'^node: \{ title: "([^"]+)" label: "[^"]*\\n(\d+) bytes \(([a-z,]+)\)', re.MULTILINE)
_EDGE = re.compile(r'^edge: \{ sourcename: "([^"]+)" targetname: "([^"]+)"', re.MULTILINE)

_LABEL = re.compile(r"^[0-9a-f]+ <(.+)>:$", re.MULTILINE)
_BRANCH = re.compile(r"R_AARCH64_(?:CALL26|JUMP26|CONDBR19|TSTBR14)\s+(\w+)")
_TAKES_STACK = re.compile(r"\t(?:sub|add|and)\tsp,.*|\t\w+\t.*\[sp(?:, [^]]*\]!|\],).*")
_PUSH = re.compile(r"\tsub\tsp, sp, #(0x[0-9a-f]+)(, lsl #12)?$|\[sp, #-(\d+)\]!", re.MULTILINE)
_SETS_STACK = re.compile(r"\t\w+\tsp, (?!sp, #)")
_CALL = re.compile(r"R_AARCH64_(?:CALL26|JUMP26|CONDBR19|TSTBR14)\s+(?:\.text\.)?(?:unlikely\.)?([\w.]+)")
_INDIRECT_BRANCH = re.compile(r"\tbl?r\t.*")


class StackError(OSError):
    """The kernel's stack has no bound, or does not hold it."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the kernel's stack may overflow: {reason}")


@dataclass(frozen=True, slots=True)
class Chain:
    """Calls, from the outermost, each with its frame's size in bytes."""

    frames: tuple[tuple[str, int], ...] = ()

    @property
    def depth(self) -> int:
        return sum(size for _, size in self.frames)

    def __str__(self) -> str:
        return f"{self.depth} bytes: " + " > ".join(f"{name} ({size})" for name, size in self.frames)


@dataclass(frozen=True, slots=True)
class CallGraph:
    frames: dict[str, int]
    calls: list[tuple[str, str]]


def from_gcc(text: str) -> CallGraph:
    """Of what CALL_GRAPH_FLAG wrote."""
    frames = {}
    for title, size, kind in _NODE.findall(text):
        if kind != "static":
            raise StackError(f"{_name(title)} has a dynamic frame")
        frames[title] = int(size)
    return CallGraph(frames, _EDGE.findall(text))


def from_code(listing: str) -> CallGraph:
    """Of `objdump -dr` of functions that have a section each, so that every call has a relocation."""
    graph, parts = CallGraph({}, []), _LABEL.split(listing)
    for name, code in zip(parts[1::2], parts[2::2], strict=True):
        if _SETS_STACK.search(code):
            raise StackError(f"{name} has a dynamic frame")
        pushes = _PUSH.findall(code)
        graph.frames[name] = sum(int(size or pushed, 0) << (12 if shift else 0) for size, shift, pushed in pushes)
        callees = [*_CALL.findall(code), *([_INDIRECT] if _INDIRECT_BRANCH.search(code) else [])]
        # A call within the section needs no relocation.
        callees += [name] if re.search(rf"\tbl\t0 <{re.escape(name)}>\n(?!\s+\w+: R_AARCH64)", code) else []
        graph.calls.extend((name, callee) for callee in callees)
    return graph


def check_stack(call_graph: CallGraph, assembly: str, stack_size: int) -> list[Chain]:
    """The deepest chain from each C function that assembly enters, the deepest first.

    `assembly` is `objdump -dr` of the assembly files alone.
    Assembly enters C with an empty stack. A tail call counts as a call, which errs on the safe side.
    """
    frames = call_graph.frames
    routines = _routines_without_frames(assembly)
    chains = _deepest_chains(frames, _callees(call_graph, routines))
    entries = sorted(set(_BRANCH.findall(assembly)) - routines)
    if not entries:
        raise StackError("assembly enters no C function, so there is nothing to measure from")
    if unknown := [entry for entry in entries if entry not in frames]:
        raise StackError(f"assembly enters {unknown[0]}, whose frame is unknown")
    found = sorted((chains[entry] for entry in entries), key=lambda chain: -chain.depth)
    if found[0].depth > stack_size:
        raise StackError(f"KERNEL_STACK_SIZE is {stack_size}, and the deepest calls take {found[0]}")
    return found


def _routines_without_frames(assembly: str) -> set[str]:
    """The compiler knows nothing of assembly, so that must add nothing to the depth."""
    parts = _LABEL.split(assembly)
    for label, code in zip(parts[1::2], parts[2::2], strict=True):
        if _TAKES_STACK.search(code):
            raise StackError(f"the assembly at {label} has a frame")
        if _INDIRECT_BRANCH.search(code):
            raise StackError(f"the assembly at {label} makes an indirect call")
    return set(parts[1::2])


def _callees(call_graph: CallGraph, routines: set[str]) -> dict[str, list[str]]:
    frames = call_graph.frames
    callees: dict[str, list[str]] = {title: [] for title in frames}
    for caller, callee in call_graph.calls:
        if callee == _INDIRECT:
            raise StackError(f"{_name(caller)} makes an indirect call")
        if callee in frames:
            callees[caller].append(callee)
        elif callee not in routines:
            raise StackError(f"{_name(caller)} calls {callee}, whose frame is unknown")
    return callees


def _deepest_chains(frames: Mapping[str, int], callees: Mapping[str, Iterable[str]]) -> dict[str, Chain]:
    try:
        callees_first = list(TopologicalSorter(callees).static_order())
    except CycleError as error:
        raise StackError("there is recursion: " + " > ".join(map(_name, reversed(error.args[1])))) from None
    chains: dict[str, Chain] = {}
    for title in callees_first:
        below = max((chains[callee] for callee in callees[title]), key=lambda chain: chain.depth, default=Chain())
        chains[title] = Chain(((_name(title), frames[title]), *below.frames))
    return chains


def _name(title: str) -> str:
    """A static function's title starts with its file."""
    return title.rpartition(":")[2]
