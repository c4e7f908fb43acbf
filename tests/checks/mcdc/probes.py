"""Marks a copy of the kernel's C, so that Clang measures each statement and each decision directly.

Clang works most of its counts out from others: a condition was false as often as it was reached and not true. That is
wrong after a call that does not return, as many of the kernel's do not. So each statement gets a label, which has a
counter of its own. And each decision of one condition gets a second that is always true, so that its outcomes are
recorded in a bitmap as those of longer ones are. No line moves.
"""

import re

TRUE = "always_"
LABEL = re.compile(r"statement_\d+_:;?")
_PROBE = re.compile(rf"{LABEL.pattern}|&&{TRUE}")
_NOT_CODE = re.compile(
    r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^#(?:\\\n|[^\n])*""", re.DOTALL | re.MULTILINE
)
_BODY = re.compile(r"^\{$.*?^\}$", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(r"\w+|&&|\|\||[=!]=|(?:<<|>>|[-+*/%&|^<>])=|\S")
_HINTS = {"LIKELY", "UNLIKELY"}
_LOGICAL = {"&&", "||"}
_OPENING, _CLOSING = {"(", "[", "{"}, {")", "]", "}"}
_BEFORE_A_CONDITION = re.compile(r"[,?:;]|return|(?:<<|>>|[-+*/%&|^])?=")
_NO_STATEMENT = {"static", "typedef", "_Static_assert", ";"}


def blanked(text):
    """With spaces in place of comments, literals and the preprocessor's lines."""
    return _NOT_CODE.sub(lambda found: re.sub(".", " ", found[0]), text)


def without_probes(text):
    return _PROBE.sub("", text)


def with_probes(text):
    text = re.sub("^#pragma GCC unroll.*", "", text, flags=re.MULTILINE)  # No label may follow it.
    code = blanked(text)
    probes = [probe for body in _BODY.finditer(code) for probe in _Body(code, *body.span()).probes]
    for place, probe in sorted(probes, reverse=True):
        text = text[:place] + probe + text[place:]
    return text


class _Body:
    """A function's, parsed as far as its statements. The methods take and give the indices of tokens."""

    def __init__(self, code, start, end):
        self.tokens = list(_TOKEN.finditer(code, start, end))
        self.words = [token[0] for token in self.tokens]
        self.probes, self.closing, self.enclosing = [], {}, []
        unclosed = []
        for index, word in enumerate(self.words):
            if word in _CLOSING:
                self.closing[unclosed.pop()] = index
            self.enclosing.append(unclosed[-1] if unclosed else None)
            if word in _OPENING:
                unclosed.append(index)
        self.statement(0, in_block=False)

    def find(self, word, index):
        while self.words[index] != word:
            index = self.closing.get(index, index) + 1
        return index

    def statement(self, first, *, in_block):
        """Returns what follows it."""
        word = self.words[first]
        if word == "{":
            index = first + 1
            while index < self.closing[first]:
                index = self.statement(index, in_block=True)
            return index + 1
        if word in {"case", "default"}:
            return self.find(":", first) + 1
        only_names = self.words[first : first + 3] == ["(", "void", ")"] and self.words[first + 4] == ";"
        if word not in _NO_STATEMENT and not only_names and not word.startswith("WCET_"):
            self.probes.append((self.tokens[first].start(), f"statement_{first}_:{';' * in_block}"))
        if word == "do":
            return self.heading(self.statement(first + 1, in_block=False)) + 1
        if word in {"if", "for", "while", "switch"}:
            after = self.statement(self.heading(first), in_block=False)
            return self.statement(after + 1, in_block=False) if (word, self.words[after]) == ("if", "else") else after
        end = self.find(";", first)
        if word not in _NO_STATEMENT:
            self.choices(first, end)
        return end + 1

    def heading(self, keyword):
        parts, end = [keyword + 1], self.closing[keyword + 1]
        if self.words[keyword] == "for":
            parts.append(self.find(";", parts[-1] + 1))
            parts.append(self.find(";", parts[-1] + 1))
        for before, after in zip(parts, [*parts[1:], end], strict=True):
            self.choices(before + 1, after)
            if self.words[keyword] != "switch" and before == parts[len(parts) // 2]:
                self.decision(before + 1, after)
        return end + 1

    def decision(self, first, end):
        if first < end and not {*_LOGICAL, "?"} & set(self.words[first:end]):
            self.probes.append((self.tokens[end].start(), f"&&{TRUE}"))

    def choices(self, first, end):
        """The conditions before each `?` of an expression."""
        for mark in range(first, end):
            if self.words[mark] == "?" and self.stands_alone(mark, first, end):
                start = mark
                while start > first and start - 1 != self.enclosing[mark]:
                    if self.enclosing[start - 1] == self.enclosing[mark] and _BEFORE_A_CONDITION.fullmatch(
                        self.words[start - 1]
                    ):
                        break
                    start -= 1
                self.decision(start, mark)

    def stands_alone(self, mark, first, end):
        """Clang measures no decision within another's condition, and cannot place one within a macro's argument."""
        bracket = self.enclosing[mark]
        while bracket >= first:
            name = self.words[bracket - 1]
            bracket = self.enclosing[bracket]
            beside = {self.words[index] for index in range(first, end) if self.enclosing[index] == bracket}
            if (name.isupper() and name not in _HINTS) or beside & _LOGICAL:
                return False
        return True
