"""Holds the list of assumptions in the manual to those that the proofs make."""

import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
PAGE = "docs/proof-assumptions.md"


def listed():
    """Each one's sentence, by its name."""
    page = (HERE.parents[2] / PAGE).read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `([a-z0-9-]+)` \| (.+?) \|", page, re.MULTILINE))


def complaints(headers=None, names=None):
    headers = headers or {path.name: path.read_text(encoding="utf-8") for path in HERE.glob("*/*.h")}
    names = set(names or listed())
    made = {name for text in headers.values() for name in re.findall(r'\b(?:ASSUME|RELIES_ON)\(\s*"([^"]*)"', text)}
    return [
        *(f"{PAGE} lacks the assumption {name}" for name in sorted(made - names)),
        *(f"no proof makes the assumption {name}" for name in sorted(names - made)),
        *(
            f"{file} assumes something without a name"
            for file, text in headers.items()
            if re.search(r'__CPROVER_assume|PROOF_STOP|\bproof_assuming\s*=[^=]|\bASSUME\((?!\s*")', text)
        ),
    ]
