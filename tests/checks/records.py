"""Writes the record of a slow check to evidence/NAME.json. test_records.py fails once its inputs have changed."""

import json
from pathlib import Path

from partita.build.records import input_digest

ROOT = Path(__file__).resolve().parents[2]


def write(name, inputs, results):
    """Call it only after a pass.

    `inputs` are files and folders, from the top of the source: what is checked, and the check.
    `results` is JSON. Its "summary" is one sentence, and its "tools" gives each tool's version by its name.
    """
    assert {"summary", "tools"} <= results.keys()
    assert all((ROOT / path).exists() for path in inputs)
    record = {"inputs": {str(path): input_digest(ROOT / path) for path in sorted(inputs)}, "results": results}
    (ROOT / "evidence").mkdir(exist_ok=True)
    (ROOT / "evidence" / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
