"""`python -m partita.emit.format_manual docs/image-format.md` rewrites that page's tables from the layout."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from partita.layout import constants, costs
from partita.layout.records import RECORDS
from partita.layout.structure import Array, Record, Text, Type
from partita.model.profile import Profile
from partita.resolve import guest

_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_LARGEST_DECIMAL = 0x2000


def refreshed(page: str) -> str:
    """The page with all that stands between `<!-- generated: NAME -->` and `<!-- end -->` written afresh."""
    parts = {
        "constants": _constants(),
        "bounds": _bounds(),
        "numbers": _numbers(),
        "records": "\n".join(map(_record, RECORDS)),
    }
    return _GENERATED.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n{found[3]}", page)


def _bounds() -> str:
    rows = ((f"`{bound.constant}`", *counts, bound.value) for bound, counts in costs.SHIPPED.items())
    return _table(
        ("Bound", "Instructions", "Memory accesses", "Cache lines", "Device accesses", "Barriers", "Path"), rows
    )


def _constants() -> str:
    bounds = {bound.constant for bound in costs.Bound}
    named = vars(constants) | {name: count for name, count in costs.CONSTANTS.items() if name not in bounds}
    numbers = {name: value for name, value in named.items() if name.isupper() and isinstance(value, int)}
    rows = ((f"`{name}`", f"{value:#x}" if value > _LARGEST_DECIMAL else value) for name, value in numbers.items())
    return _table(("Constant", "Value"), rows)


def _numbers() -> str:
    kinds = {"Event": {event: number for number, event in enumerate(guest.EVENTS)}}
    kinds["Profile"] = {profile.value: profile.number for profile in Profile}
    for enumeration in constants.ENUMERATIONS.values():
        kinds[enumeration.__name__] = {constants.word(member): member.value for member in enumeration}
    rows = ((kind, ", ".join(f"`{name}` {value}" for name, value in named.items())) for kind, named in kinds.items())
    return _table(("Kind", "Values"), rows)


def _record(record: Record) -> str:
    rows = ((record.offsets[each.name], f"`{each.name}`", _type(each.type), each.meaning) for each in record.fields)
    summary = f"{record.meaning} Size {record.size}, alignment {record.alignment}."
    return f"### {record.name}\n\n{summary}\n\n" + _table(("Offset", "Field", "Type", "Meaning"), rows)


def _type(kind: Type) -> str:
    if isinstance(kind, Array):
        return f"{_type(kind.element)}[{kind.length}]"
    if isinstance(kind, Record):
        return kind.name
    return f"char[{kind.size}]" if isinstance(kind, Text) else f"u{8 * kind.size}"


def _table(heads: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (heads, ("---",) * len(heads), *rows))


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
