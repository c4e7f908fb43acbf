"""The records of the checks that are too slow for every change, and whether each still speaks of today's files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from partita import resources
from partita.build.fingerprints import contents_under, digest


@dataclass(frozen=True, slots=True)
class Record:
    name: str
    inputs: dict[str, str]
    """The digest of each file or folder that the check read, by its path from the top of the source."""
    results: dict[str, Any]


def input_digest(path: Path) -> str:
    files = (file for file in contents_under(path) if "__pycache__" not in file[0])
    return digest(part for file in files for part in file)


def read_records(folder: Path = resources.EVIDENCE) -> list[Record]:
    return [Record(file.stem, **json.loads(file.read_bytes())) for file in sorted(folder.glob("*.json"))]


def changed_inputs(record: Record, root: Path, among: Sequence[str] = ("",)) -> list[str]:
    """Of those whose paths begin as one of `among` does."""
    inputs = (name for name in record.inputs if name.startswith(tuple(among)))
    return [name for name in inputs if input_digest(root / name) != record.inputs[name]]
