"""Cuts or unrolls a kernel function's loops, and marks each statement so that a proof can say that it got there."""

import re
from functools import cache

from checks.runtime_errors.syntax import parse, part, text_of

_LOOPS = ("for_statement", "while_statement", "do_statement")
_UNMARKED = re.compile(r"\(void\)\s*\w+;|\(\(void\)0\);|;")


class _Marker:
    def __init__(self, name, invariants, unrollings):
        self.name, self.invariants, self.unrollings = name, dict(invariants), dict(unrollings)
        self.rows, self.loops = [], 0

    def mark(self, node):
        self.rows.append(node.start_point[0])
        return f'PROOF_REACHED("{self.name} {len(self.rows) - 1}");'

    def block(self, node):
        return f"{{ {self.marked(node)} }}"

    def marked(self, node):
        if node.type in ("compound_statement", "case_statement") or _UNMARKED.fullmatch(text_of(node)):
            return self.statement(node)
        return f"{self.mark(node)} {self.statement(node)}"

    def statement(self, node):
        if node.type == "compound_statement":
            return "{\n" + "\n".join(map(self.marked, node.named_children)) + "\n}"
        if node.type == "case_statement":
            value = part(node, "value")
            inside = "\n".join(self.marked(each) for each in node.named_children if each != value)
            return f"{f'case {text_of(value)}' if value else 'default'}: ;\n{inside}"
        if node.type == "if_statement":
            text, other = (
                f"if {text_of(part(node, 'condition'))} {self.block(part(node, 'consequence'))}",
                part(node, "alternative"),
            )
            return f"{text} else {self.block(other.named_children[0])}" if other else text
        if node.type == "switch_statement":
            return f"switch {text_of(part(node, 'condition'))} {self.statement(part(node, 'body'))}"
        if node.type == "do_statement" and re.fullmatch(r"\((0|false)\)", text_of(part(node, "condition"))):
            return f"do {self.block(part(node, 'body'))} while (0);"
        return self.loop(node) if node.type in _LOOPS else text_of(node)

    def loop(self, node):
        self.loops += 1
        number = self.loops
        first, condition, update = (
            text_of(each) if (each := part(node, name)) else "" for name in ("initializer", "condition", "update")
        )
        before, head, turn = "", "", ""
        if number in self.unrollings:
            turn = f"PROOF_TURN({number}, {self.unrollings[number]});"
        else:
            before, _, invariant = self.invariants.get(number, "").rpartition("EACH_TURN;")
            is_stated = int(number in self.invariants)
            head = f"PROOF_HEAD(); {{{invariant}}}\nPROOF_CUT({number}, {is_stated});\n{{{invariant}}} PROOF_RESUME();"
        body = self.block(part(node, "body"))
        start = f"{first};\n{before} PROOF_LOOP({number});"
        if node.type == "do_statement":
            return f"{{ {start} do {{ {head} {turn} {body} }} while {condition}; }}"
        return f"{{ {start} for (;; {update}) {{ {head}\nif (!({condition or 1})) break;\n{turn} {body} }} }}"


@cache
def prepare(name, text, invariants, unrollings):
    """Returns the new text, each mark's row in the old, and the number of loops."""
    function, marker = parse(text).children[0], _Marker(name, invariants, unrollings)
    entered = marker.mark(function)
    body = marker.statement(part(function, "body"))
    return f"{text.partition('{')[0]}{{ {entered} {body} }}", marker.rows, marker.loops
