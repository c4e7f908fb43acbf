"""Runs the explorer on one scenario, with some barriers weakened, and reads what it says."""

import re
import subprocess
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

SCENARIO = re.compile(r"/\*((?:(?!/\*).)*?)\*/\nSCENARIO\((\w+),\s*(\w+)\)", re.DOTALL)
TIME_LIMIT = 120


class Order(IntEnum):
    """As in explorer.h."""

    PLAIN = 0
    RELAXED = 1
    ONE_WAY = 2
    SEQUENTIAL = 3


@dataclass(frozen=True)
class Scenario:
    name: str
    system: str
    bounds: str


@dataclass
class Outcome:
    text: str
    failure: str | None = None
    """Its kind: assertion, race or load-buffering."""
    executions: int = 0
    tries: int = 0
    """With those that came to nothing. It stands for the cost, and is the same in every run."""
    orders: dict[int, Order] = field(default_factory=dict)
    """As the source has it, for each barrier that ran."""
    races: set[int] = field(default_factory=set)


def find_scenarios():
    texts = [file.read_text() for file in sorted(Path(__file__).parent.glob("scenarios/*.c"))]
    found = [each for text in texts for each in SCENARIO.findall(text)]
    assert len(found) == sum(text.count("\nSCENARIO(") for text in texts), "a comment must give each one's bounds"
    return [Scenario(name, system, " ".join(re.sub(r"\n *\*", "", words).split())) for words, name, system in found]


def tolerances(program, races):
    """The orders that let the functions of each listed race meet."""
    symbols = [line.split() for line in subprocess.check_output(["nm", "-S", program], text=True).splitlines()]
    functions = [(each[3], int(each[0], 16), int(each[1], 16)) for each in symbols if each[2:3] in (["t"], ["T"])]
    return "".join(
        f"tolerate {rule} {start:x} {start + size:x}\n"
        for rule, race in enumerate(races)
        for name, start, size in functions
        if name in race["functions"]
    )


def run(command, orders=""):
    result = subprocess.run(command, input=orders, capture_output=True, text=True, timeout=TIME_LIMIT, check=False)
    outcome = Outcome(result.stdout)
    for word, *rest in (line.split() for line in result.stdout.splitlines()):
        if word == "failed":
            outcome.failure = rest[0]
        elif word == "passed":
            outcome.executions, outcome.tries = map(int, rest)
        elif word == "ran":
            outcome.orders[int(rest[0])] = Order(int(rest[1]))
        elif word == "tolerated":
            outcome.races.add(int(rest[0]))
    # A crash, or a limit of the explorer's own, must not count as a barrier's being missed.
    if result.returncode != bool(outcome.failure) or not (outcome.failure or outcome.executions):
        raise RuntimeError(f"{command} gave no verdict, with status {result.returncode}: {result.stderr}\n{orders}")
    return outcome


def with_lines(program, text):
    """The text, with each address replaced by its function and line."""
    addresses = sorted(set(re.findall(r"@([0-9a-f]+)", text)))
    calls = "".join(f"{int(address, 16) - 1:x}\n" for address in addresses)
    lines = subprocess.check_output(["addr2line", "-fsp", "-e", program], input=calls, text=True).splitlines()
    places = dict(zip(addresses, lines, strict=True))
    return re.sub(r"@([0-9a-f]+)", lambda match: f"in {places[match[1]]}", text)
