"""The recorded reasons for gaps. Each names places by file, function and text, and so outlasts a compilation."""

import json
import re
import tomllib
from dataclasses import dataclass

KINDS = ("defensive", "hardware", "constant", "untested")
_UNTESTED = """# `python -m checks.coverage --update` writes this file.

[[gap]]
kind = "untested"
reason = "No chosen test takes it in this binary, and nothing shows that none could."
places = [
{}]
"""


@dataclass(frozen=True)
class Reason:
    kind: str
    text: str
    place: str
    kernels: tuple[str, ...]
    """Those for which it holds, or none for all."""


def _key(place):
    """Brackets, spaces, comments and the suffix U do not matter."""
    return re.sub(r"/\*.*|[(){}\s]|(?<=[0-9a-f])U\b", "", str(place))


class Reasons:
    def __init__(self, *files):
        self._by_place = {}
        self._used = set()
        for file in files:
            for entry in tomllib.loads(file.read_text()).get("gap", []):
                if entry["kind"] not in KINDS or not entry["reason"].strip():
                    raise ValueError(f"{file}: each entry needs a reason, and a kind among {KINDS}")
                for place in entry["places"]:
                    reason = Reason(entry["kind"], entry["reason"], place, tuple(entry.get("kernels", ())))
                    self._by_place.setdefault(_key(place), []).append(reason)

    def find(self, kernel, places):
        """The first that holds for any of a gap's places, or None."""
        named = (each for place in places for each in self._by_place.get(_key(place), ()))
        fitting = (each for each in named if kernel in (each.kernels or [kernel]))
        self._used.add(found := next(fitting, None))
        return found

    def stale(self):
        """Those that `find` has never given."""
        return [each for reasons in self._by_place.values() for each in reasons if each not in self._used]


def untested_file(places):
    texts = {_key(place): str(place) for place in sorted(places)}.values()
    return _UNTESTED.format("".join(f"    {json.dumps(text)},\n" for text in texts))
