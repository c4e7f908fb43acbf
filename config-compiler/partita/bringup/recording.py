"""Writes times into a board file, and keeps the rest of its text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

from partita.model.kernel_speed import PRICE_ATTRIBUTES, Prices
from partita.model.quantities import Duration
from partita.read.document import XmlElement
from partita.rewrite import markup
from partita.rewrite.markup import Edit, Tag
from partita.rewrite.rewriter import Rewriter

_QUOTES = {'"': "&quot;", "'": "&apos;"}


@dataclass(frozen=True, slots=True)
class Times:
    instruction: Duration
    workaround: Duration | None
    """It is written only where the board file has one."""
    prices: Prices = field(default_factory=Prices)
    """They take the place of all that the board file has."""


def with_times(board: Path, folder: Path, times: Times, measured_on: str | None = None) -> bytes:
    """The board's file, for saving in `folder`."""
    return _Recorder(folder, times, measured_on).rewritten(board)


class _Recorder(Rewriter):
    def __init__(self, folder: Path, times: Times, record: str | None) -> None:
        super().__init__(folder)
        self._times = times
        self._record = record

    def changes(self, element: XmlElement, tag: Tag) -> Iterator[Edit]:
        if element.tag == "Board":
            stated = {"instructionTime": self._times.instruction, **self._times.prices.stated}
            for each in tag.attributes():
                if each.name in PRICE_ATTRIBUTES.values() and each.name not in stated:
                    yield markup.remove_attribute(tag, each)
            yield from (markup.set_attribute(tag, name, str(time)) for name, time in stated.items())
            if self._record:
                yield markup.set_attribute(tag, "measuredOn", escape(self._record, _QUOTES))
        if element.tag == "Processor" and self._times.workaround and element.get("workaroundTime") is not None:
            yield markup.set_attribute(tag, "workaroundTime", str(self._times.workaround))
