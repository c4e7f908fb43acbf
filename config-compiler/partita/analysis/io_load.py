"""What an I/O server's quotas ask of its time, under each plan. A load is a share of one core."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from partita.analysis.changes import Changes
from partita.analysis.shares import Share
from partita.analysis.slots import Slots
from partita.analysis.supply import Regime, regimes_of
from partita.layout import io_costs
from partita.model.io_server import DISK_DATA_SIZE, IoClient, IoServer
from partita.model.quantities import NANOSECONDS_PER_SECOND
from partita.model.system import Partition, System
from partita.resolve.prices import mean_instruction_time
from partita.resolve.system import ResolvedSystem
from partita.resolve.timing import defence_instructions, trace_instructions

LARGEST_TRANSFER = 4096
LARGEST_FRAME = 1514
RING_DEPTH = 8
LARGEST_WIDE_TRANSFER = 256 * 1024
DISK_DEPTH = 64
SEND_DEPTH = 128
"""All as in <part/io_ring.h> and <part/io_wide_ring.h>."""

_ENTRIES_FOR_A_REQUEST = 24
_ENTRIES_FOR_A_TURN = 3
_ENTRIES_FOR_A_LOOK = 4
"""To the kernel. Each pays for a defence against speculation, and for tracing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class IoLoad:
    host: Partition
    server: IoServer
    plan: str | None
    needed: Fraction
    """For all quotas of the clients that have time."""
    given: Fraction
    lag: int | None
    """How many ticks the server can fall behind the quotas, across changes of plan too. None if it is overloaded."""
    ring_limits: tuple[tuple[IoClient, int], ...]
    """The clients that take too few turns with the server for their quotas, and their most requests a second."""


@dataclass(frozen=True, slots=True)
class Costs:
    """In instructions, for one server."""

    request: int
    turn: int
    delivery: int
    look: int

    @classmethod
    def of(cls, system: System, server: IoServer) -> "Costs":
        count, board = len(server.clients), system.board
        in_kernel = board.instruction_time * (defence_instructions(board) + trace_instructions(system) // 2)
        entry = -(-in_kernel.nanoseconds // mean_instruction_time(board).nanoseconds)
        request = io_costs.REQUEST_INSTRUCTIONS + io_costs.REQUEST_INSTRUCTIONS_FOR_EACH_CLIENT * count
        turn = io_costs.TURN_INSTRUCTIONS + io_costs.TURN_INSTRUCTIONS_FOR_EACH_CLIENT * count
        return cls(
            request + _ENTRIES_FOR_A_REQUEST * entry,
            turn + _ENTRIES_FOR_A_TURN * entry,
            io_costs.DELIVERY_INSTRUCTIONS + entry,
            io_costs.LOOK_INSTRUCTIONS + _ENTRIES_FOR_A_LOOK * entry,
        )


def copying(size: Fraction | int) -> Fraction:
    return Fraction(size, io_costs.BYTES_COPIED_IN_AN_INSTRUCTION)


def io_loads(system: ResolvedSystem) -> Iterator[IoLoad]:
    """For each server and each plan under which a client with a quota has time."""
    described = system.description
    hosts = [(host, host.io_server) for host in described.partitions if host.io_server]
    hosts = [(host, server) for host, server in hosts if any(map(request_rate, server.clients))]
    regimes = regimes_of(system) if hosts else ()
    for host, server in hosts:
        slowed = 1 + host.slowdown if len(system.cores) > 1 else 1
        seconds = Fraction(mean_instruction_time(described.board).nanoseconds, NANOSECONDS_PER_SECOND) * slowed
        costs = Costs.of(described, server)
        needs = {
            regime.name: _instructions(server, {name for name, _ in regime.supplies}, costs) * seconds
            for regime in regimes
        }
        supplies = {regime.name: regime.supplies.get((host.name, 0)) for regime in regimes if needs[regime.name]}
        if any(each.hardware and each.hardware.behind_smmu for each in host.devices):
            for name, supply in supplies.items():
                needs[name] += _looks(described, supply) * costs.look * seconds
        lags = _lags(Changes(described), supplies, needs)
        for regime in (each for each in regimes if each.name in supplies):
            yield IoLoad(
                host=host,
                server=server,
                plan=regime.name,
                needed=needs[regime.name],
                given=_share(supplies[regime.name]),
                lag=lags.get(regime.name),
                ring_limits=tuple(_ring_limits(described, host, server, regime)),
            )


def request_rate(client: IoClient) -> Fraction:
    """What its quotas stand for, in a second. With only `bytesPerSecond`, that is in requests of the largest size."""
    if client.requests_per_second:
        return Fraction(client.requests_per_second)
    return Fraction(client.bytes_per_second or 0, _largest_request(client))


def _largest_request(client: IoClient) -> int:
    """Of the kind whose largest is the least."""
    if client.mac:
        return LARGEST_FRAME
    return LARGEST_WIDE_TRANSFER if client.is_wide and not client.entropy else LARGEST_TRANSFER


def ring_depth(client: IoClient) -> int:
    """How many requests of any one kind its ring holds, at the size that its quotas stand for."""
    if not client.is_wide or client.entropy:
        return RING_DEPTH
    if not client.disk_size:
        return SEND_DEPTH
    if not client.bytes_per_second:
        return DISK_DEPTH
    size = min(Fraction(client.bytes_per_second) / request_rate(client), Fraction(LARGEST_WIDE_TRANSFER))
    return min(DISK_DEPTH, math.floor(DISK_DATA_SIZE / size))


def _instructions(server: IoServer, running: Collection[str], costs: Costs) -> Fraction:
    """In a second. Whoever has no limit on its requests, as the card has none, takes a turn in each round."""
    stations = sum(client.mac is not None for client in server.clients)
    clients = [client for client in server.clients if client.partition in running]
    total, rounds = Fraction(0), Fraction(0)
    for client in clients:
        rate, receivers = request_rate(client), max(stations - 1, 1) if client.mac else 0
        quota = client.bytes_per_second or rate * LARGEST_TRANSFER
        is_copied = client.entropy or (client.disk_size and not client.is_wide)
        in_blocks = min(quota, rate * LARGEST_TRANSFER) if is_copied else 0
        in_frames = min(quota, rate * LARGEST_FRAME) * (1 + 2 * receivers) if client.mac else 0
        total += rate * (costs.request + receivers * costs.delivery) + copying(max(in_blocks, in_frames))
        rounds = max(rounds, rate * (stations if client.mac else 1))
    unlimited = sum(not client.requests_per_second for client in clients) + (stations > 0)
    dearest = max(copying(LARGEST_TRANSFER), costs.delivery + copying(3 * LARGEST_FRAME) if stations else 0)
    return total + rounds * unlimited * (costs.turn + dearest)


def _looks(system: System, supply: Slots | Share | None) -> Fraction:
    """In a second. Those that fall due between two slots come as one."""
    most = Fraction(io_costs.LOOKS_IN_A_SECOND)
    if not isinstance(supply, Slots):
        return most if supply else Fraction(0)
    length = sum(end - first for first, end in supply.spans)
    return min(most, (most * length + len(supply.spans) * system.counter_frequency) / supply.frame)


def _share(supply: Slots | Share | None) -> Fraction:
    if isinstance(supply, Slots):
        return Fraction(supply.usable, supply.frame)
    return supply.fraction if supply else Fraction(0)


def _lags(
    changes: Changes, supplies: dict[str | None, Slots | Share | None], needs: dict[str | None, Fraction]
) -> dict[str | None, int]:
    """Under each plan that covers the load. What one frame leaves undone, the next inherits."""
    covered = {plan: supply for plan, supply in supplies.items() if supply and _share(supply) >= needs[plan]}
    slots = {plan: supply for plan, supply in covered.items() if plan and isinstance(supply, Slots)}
    # A frame gives at least what it asks, so it leaves no more than it inherits or than it leaves from a clean start.
    left = {plan: _walk(own, needs[plan], Fraction(0))[1] for plan, own in slots.items()}
    inherited = dict(left)
    for _ in slots:
        before = dict(inherited)
        for old, new in changes.among(slots):
            made_up = slots[old].usable / needs[old] - slots[old].frame
            inherited[new] = max(inherited[new], left[old], inherited[old] - made_up)
        if inherited == before:
            break
    lags: dict[str | None, int] = {
        plan: math.ceil(_walk(own, needs[plan], inherited[plan])[0]) for plan, own in slots.items()
    }
    for plan, share in covered.items():
        if isinstance(share, Share) and share.budget is not None:
            lags[plan] = 2 * (share.period - share.budget)
        elif isinstance(share, Share) and share.longest_wait is not None:
            lags[plan] = math.ceil(2 * share.longest_wait / share.fraction)
    return lags


def _walk(slots: Slots, load: Fraction, lag: Fraction) -> tuple[Fraction, Fraction]:
    """The greatest lag in a frame that begins with `lag`, and that at its end. Whole numbers keep it fast."""
    scale, speed = load.numerator, load.denominator
    behind = greatest = math.ceil(lag * scale)
    reached = 0
    for first, end in slots.spans:
        behind += (first - reached) * scale
        greatest, reached = max(greatest, behind), end - slots.tail
        behind = max(behind - (reached - first) * (speed - scale), 0)
    behind += (slots.frame - reached) * scale
    return Fraction(max(greatest, behind), scale), Fraction(behind, scale)


def _ring_limits(system: System, host: Partition, server: IoServer, regime: Regime) -> Iterator[tuple[IoClient, int]]:
    """A client that never runs beside the server can fill its ring once for each time that the two take turns."""
    serving = regime.supplies.get((host.name, 0))
    for client in server.clients if isinstance(serving, Slots) else ():
        own = [supply for vcpu, supply in regime.supplies.items() if vcpu[0] == client.partition]
        if isinstance(serving, Slots) and own and all(isinstance(each, Slots) for each in own):
            spans = [span for each in own if isinstance(each, Slots) for span in each.spans]
            if turns := _turns(spans, serving.spans):
                most = ring_depth(client) * turns * system.counter_frequency // serving.frame
                if most < request_rate(client):
                    yield client, most


def _turns(asking: Sequence[tuple[int, int]], serving: Sequence[tuple[int, int]]) -> int | None:
    """How often in a frame the server follows the client. None if their slots overlap."""
    order = sorted([(*span, False) for span in asking] + [(*span, True) for span in serving])
    reached = {False: 0, True: 0}
    for first, end, serves in order:
        if first < reached[not serves]:
            return None
        reached[serves] = max(reached[serves], end)
    return sum(order[index][2] and not order[index - 1][2] for index in range(len(order)))
