"""Reads what llvm-cov says of each program, and joins it all by its place in the marked source."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from functools import cache
from itertools import accumulate, combinations
from pathlib import Path
from typing import NamedTuple

from checks.mcdc.probes import LABEL, TRUE, blanked, without_probes

LLVM_COV, _LLVM_PROFDATA = "llvm-cov-19", "llvm-profdata-19"
_CODE, _EXPANSION, _BRANCH, _CONDITION = 0, 1, 4, 6  # llvm's kinds of region
_DECISION = re.compile(
    r"MC/DC Decision Region \((\d+):(\d+)\) to \((\d+):(\d+)\)(.*?)Test Vectors:(.*?)MC/DC Coverage for", re.DOTALL
)
_BOTH = {"T", "F"}


class Place(NamedTuple):
    file: str
    """Relative to the kernel's folder."""
    line: int
    column: int


class Item(NamedTuple):
    """A statement, a decision or a condition."""

    place: Place
    function: str
    text: str
    is_covered: bool


class Coverage(NamedTuple):
    statements: list[Item]
    decisions: list[Item]
    conditions: list[Item]


class Source:
    def __init__(self, path):
        self.text = path.read_text()
        self.code = blanked(self.text)
        self.starts = [0, *(found.end() for found in re.finditer("\n", self.text))]

    def offset(self, line, column):
        return self.starts[line - 1] + column - 1

    def position(self, offset):
        line = self.text.count("\n", 0, offset)
        return line + 1, offset - self.starts[line] + 1

    def function_at(self, line):
        """The formatter starts a function's heading, and none of its body, in the first column."""
        return re.findall(r"^(?:\w.*?)??(\w+)\((?!\()", self.code[: self.starts[line]], re.MULTILINE)[-1]

    def past_brackets(self, offset):
        """Of a macro's arguments, if they begin there."""
        if self.code[offset] != "(":
            return offset
        depths = accumulate({"(": 1, ")": -1}.get(character, 0) for character in self.code[offset:])
        return offset + next(length for length, depth in enumerate(depths, 1) if depth == 0)

    def between(self, start, end):
        return " ".join(without_probes(self.text[start:end]).split())

    def statement_after(self, label):
        """One that holds others is its heading."""
        if heading := re.compile(r"(?:if|for|while|switch) |do\b").match(self.code, label.end()):
            return self.between(label.end(), self.past_brackets(heading.end()))
        return self.between(label.end(), self.code.index(";", label.end()))


def has_pair(vectors, index):
    """Two runs that differ in this condition and in the outcome, and in no other condition that both evaluated.

    A vector has T, F or - for each condition, and then the outcome.
    """

    def differences(one, other):
        return {at for at, values in enumerate(zip(one, other, strict=True)) if set(values) == _BOTH}

    return any(differences(one, other) == {index, len(one) - 1} for one, other in combinations(vectors, 2))


def _outcomes(branch):
    return {outcome for outcome, count in zip("TF", branch[4:6], strict=True) if count}


class Measurements:
    """A span is a pair of offsets in a file. What lies in a macro has the span of the macro's use."""

    def __init__(self, kernel):
        self.kernel = kernel
        self.source = cache(lambda file: Source(kernel / file))
        self.reached = set()
        self.vectors = defaultdict(set)
        self.counted = defaultdict(set)

    def add(self, program):
        profile = program.with_suffix(".profdata")
        subprocess.run([_LLVM_PROFDATA, "merge", *program.parent.glob("*.profraw"), "-o", profile], check=True)

        def ask(*words):
            return subprocess.check_output([LLVM_COV, *words, f"-instr-profile={profile}", program], text=True)

        # Only the listing has the test vectors.
        _, *parts = re.split(r"^(\S+):$", ask("show", "--name-regex=.", "--show-mcdc"), flags=re.MULTILINE)
        listings = dict(zip(parts[::2], parts[1::2], strict=True))
        for function in json.loads(ask("export", "--skip-expansions"))["data"][0]["functions"]:
            path = Path(function["filenames"][0]).resolve()
            if path.is_relative_to(self.kernel):
                file = path.relative_to(self.kernel).as_posix()
                self._add_function(program, file, function, listings[function["name"]])

    def _add_function(self, program, file, function, listing):
        source = self.source(file)
        expansions = {region[6]: region for region in function["regions"] if region[7] == _EXPANSION}

        def span_of(branch):
            region, file_id = branch, branch[6]
            while file_id != 0:
                region = expansions[file_id]
                file_id = region[5]
            end = source.offset(*region[2:4])
            return source.offset(*region[:2]), source.past_brackets(end)

        for line, column, _, _, count, file_id, _, kind in function["regions"]:
            if count and (file_id, kind) == (0, _CODE):
                self.reached.add((file, source.offset(line, column)))
        branches = [(span_of(branch), branch) for branch in function["branches"]]
        decisions = _DECISION.findall(listing)
        if len(decisions) != len(function["mcdc_records"]):
            raise ValueError(f"{function['name']} has a decision that lies wholly in a macro")
        for *corners, places, rows in decisions:
            start, end = (source.offset(*map(int, corner)) for corner in (corners[:2], corners[2:]))
            inside = [(span, each) for span, each in branches if each[8] == _CONDITION and start <= span[0] < end]
            self._add_decision(program, (file, (start, end)), inside, places, rows)
        seen = Counter()
        for span, branch in branches:
            if branch[8] == _BRANCH:
                seen[span] += 1
                self.counted[file, span, seen[span]] |= _outcomes(branch)

    def _add_decision(self, program, decision, inside, places, rows):
        """`inside` lacks the conditions that are constants."""
        file, columns = decision[0], []
        constants = {int(number) - 1 for number in re.findall(r"C(\d+)-Pair: constant folded", rows)}
        for index, place in enumerate(re.findall(r"--> \((\d+):(\d+)\)", places)):
            if index not in constants:
                span, branch = inside.pop([each[:2] for _, each in inside].index([*map(int, place)]))
                if self.source(file).text[slice(*span)] != TRUE:
                    columns.append((span, index, branch))
        columns.sort()
        table = [re.findall("[-CTF]", row) for row in re.findall(r"\{(.*)\}", rows)]
        if any(not {row[index] for row in table} - {"-"} <= _outcomes(branch) for _, index, branch in columns):
            raise ValueError(f"{self._item(*decision, False)}: the bitmap contradicts the counters")
        if not table and len(columns) == 1:  # It never ran, or it chooses between structures and has no bitmap.
            table = [[outcome] * (columns[0][1] + 1) for outcome in _outcomes(columns[0][2])]
        if columns:
            # A constant may have another value in another program, and a pair must not differ in it.
            key = (*decision, tuple(span for span, _, _ in columns), program if constants else None)
            self.vectors[key] |= {(*(row[index] for _, index, _ in columns), row[-1]) for row in table}

    def _item(self, file, span, is_covered, text=None):
        source = self.source(file)
        line, column = source.position(span[0])
        return Item(Place(file, line, column), source.function_at(line), text or source.between(*span), is_covered)

    def coverage(self):
        """The statements come from the source, so that one which no program has is missed."""
        statements = [
            self._item(file, label.span(), (file, label.start()) in self.reached, source.statement_after(label))
            for file in sorted(path.relative_to(self.kernel).as_posix() for path in self.kernel.rglob("*.[ch]"))
            for source in [self.source(file)]
            for label in LABEL.finditer(source.code)
        ]
        outcomes, shown = defaultdict(set), defaultdict(bool)
        for (file, decision, spans, _), vectors in self.vectors.items():
            outcomes[file, decision] |= {vector[-1] for vector in vectors}
            for index, span in enumerate(spans):
                shown[file, span, spans[:index].count(span)] |= has_pair(vectors, index)
        counted = []
        for (file, span, _), taken in self.counted.items():
            is_case = self.source(file).text.startswith(("case ", "default"), span[0])
            counted.append(self._item(file, span, "T" in taken if is_case else taken == _BOTH))
        decisions = [self._item(*decision, taken == _BOTH) for decision, taken in outcomes.items()]
        conditions = [self._item(file, span, is_shown) for (file, span, _), is_shown in shown.items()]
        return Coverage(statements, sorted(decisions + counted), sorted(conditions + counted))
