"""Assumptions about ports and their buffers."""

from partita_verify.assumptions.arena import cramped, is_queuing, is_source, users_of_buffers
from partita_verify.assumptions.contents import Breaches, Contents, between, outside
from partita_verify.records import DIRECTIONS, PORT_CALLS, PORT_KINDS, QUEUE_ENTRY_HEADER_SIZE


def port_use(contents: Contents) -> Breaches:
    for port in contents.ports:
        yield from outside(port, between(1, len(PORT_KINDS)), "kind")
        yield from outside(port, between(1, len(DIRECTIONS)), "direction")
        use = PORT_CALLS * port["vcpu"] + 2 * is_queuing(port) + (not is_source(port))
        yield from outside(port, between(use, use), "use")


def port_buffers(contents: Contents) -> Breaches:
    for port in contents.ports:
        if not is_source(port) or (is_queuing(port) and not port["drops"]) or port["at_once_size"]:
            yield from outside(port, between(1, 1), "buffers")


def port_sizes(contents: Contents) -> Breaches:
    for port in contents.ports:
        yield from outside(port, between(0, port["max_size"]), "at_once_size")
        yield from outside(port, range(port["max_size"] + QUEUE_ENTRY_HEADER_SIZE * is_queuing(port), 2**32), "stride")
        yield from outside(port, range(2**31 - 1), "depth")


def port_entries(contents: Contents) -> Breaches:
    for port in contents.ports:
        yield from outside(port, range(2**22), "stride", "depth", "undo_entry")
    yield from cramped(contents, "messages")


def channels(contents: Contents) -> Breaches:
    for (first, its_buffer), *others in users_of_buffers(contents):
        for port, buffer in others:
            differences = [field for field in ("kind", "max_size", "stride", "depth") if port[field] != first[field]]
            for field in ["messages"] * (buffer["messages"] != its_buffer["messages"]) + differences:
                yield f"{port['path']} shares a buffer with {first['path']}, and not its {field}"
    yield from cramped(contents, "ports.*state")


def listeners(contents: Contents) -> Breaches:
    for port in contents.ports:
        for listener in (each for buffer in port["buffers"] for each in buffer["listeners"]):
            if listener["vcpu"] not in contents.core_of:
                yield f"{listener['path']} names {listener['vcpu']:#x}, which is no vCPU's state"
