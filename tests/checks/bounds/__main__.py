"""Generates the bounds that the tool ships, and their longest paths, from the analysis of the kernel."""

import argparse
import json
import sys
from functools import cache
from importlib.metadata import version

from checks import records
from checks.bounds.kernels import ANALYSER, COVERING, findings_on
from checks.bounds.sizing import size
from partita.build.toolchain import find_toolchain
from partita.layout import costs
from partita.layout.constants import PIECES_IN_A_STEP
from partita.layout.costs import Bound, Counts
from partita.wcet.image import read_image
from partita.wcet.sources import Sources, in_short

RELEASED = (Bound.SWITCH, Bound.STEP, Bound.PIECE)
"""Every released plan rests on their instructions. A kernel that outgrows one must be shortened."""

INPUTS = (
    "abi",
    "kernel",
    ANALYSER,
    "config-compiler/partita/layout/bounds.json",
    "config-compiler/partita/layout/longest_paths.json",
    "tests/checks/bounds",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--afresh", action="store_true", help="also lower figures, which moves derived times")
    afresh = parser.parse_args().afresh
    findings = []
    for subject in COVERING:
        print(subject, flush=True)
        findings += findings_on(subject)
    kept = {bound: counts if bound in RELEASED or not afresh else Counts() for bound, counts in costs.SHIPPED.items()}
    figures, tightest = size(findings, kept)
    for bound, counts in figures.items():
        was = "" if counts == costs.SHIPPED[bound] else f", and was {tuple(costs.SHIPPED[bound])}"
        print(f"{bound.name} is {tuple(counts)}{was}: {_in_a_line(tightest[bound], figures)}")
    if grown := [each.name for each in RELEASED if figures[each].instructions > costs.SHIPPED[each].instructions]:
        sys.exit(f"the kernel has outgrown {', '.join(grown)}, on which released plans rest")
    assert figures[Bound.STEP].instructions == PIECES_IN_A_STEP * figures[Bound.PIECE].instructions
    _write(figures, tightest)
    results = {
        "summary": f"The {len(figures)} shipped bounds hold {len(findings):,} cases on {len(COVERING)} kernels.",
        "tools": {
            "gcc": find_toolchain().run("gcc", "-dumpfullversion").strip(),
            **{name: version(name) for name in ("capstone", "highspy")},
        },
        "kernels": [str(each) for each in COVERING],
        "tightest": {bound.name: _in_a_line(tightest[bound], figures) for bound in figures},
    }
    records.write("bounds", INPUTS, results)


def _in_a_line(finding, figures):
    subject, _, _, worst = finding.source
    allowed = sum(figures[bound].instructions * count for bound, count in finding.terms.items())
    return f"{worst.path}: {finding.counts.instructions} of {allowed} instructions on {subject}"


def _write(figures, tightest):
    rows = (f' "{bound.name}": {json.dumps(counts._asdict())}' for bound, counts in figures.items())
    costs.FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
    paths = {bound.name: _longest(tightest[bound]) for bound in figures}
    costs.PATHS_FILE.write_text(json.dumps(paths, indent=1) + "\n", encoding="utf-8")


@cache
def _sources(elf):
    return Sources(elf, read_image(elf))


def _longest(finding):
    subject, elf, case, worst = finding.source
    return {
        "path": worst.path,
        "kernel": str(subject),
        "parameters": {name: value for name, value in case.parameters.items() if value},
        "terms": {bound.name: count for bound, count in finding.terms.items()},
        "instructions": worst.cost,
        "lines": _by_function(_sources(elf).along(worst.route)),
    }


def _by_function(lines):
    """In the order in which they are first reached. All visits to one make one row."""
    first = {name: index for index, name in enumerate(dict.fromkeys(line.function for line in lines))}
    return [row.strip() for row in in_short(sorted(lines, key=lambda line: first[line.function]))]


if __name__ == "__main__":
    main()
