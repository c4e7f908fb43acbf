"""Makes a function ready for CBMC, and finds what it names and what it may change.

It adds the checks that CBMC lacks, and replaces what it cannot read: assembly, atomics and the blob's tables.
"""

import re
from dataclasses import dataclass, field, replace

from checks.runtime_errors.program import HERE
from checks.runtime_errors.syntax import (
    ARRAY,
    FUNCTION,
    POINTER,
    HarnessError,
    Summary,
    Type,
    declarations,
    parse,
    part,
    text_of,
)

OBJECTS = {
    "vcpu": ("the_vcpu", "the_sibling", "the_stranger"),
    "partition": ("the_partition", "the_other_partition"),
    "core": ("the_core", "the_other_core"),
}
"""The world's, by their struct. A *member* is a field of one of these, and is written `vcpu.loader`."""
PARTS = (*OBJECTS, "context")
"""The fields of a vCPU's context change apart from each other, and so count as members too."""

_CHANGING = ("ARBITRARY", "ARBITRARY_BYTES", "ARBITRARY_OBJECT", "CHANGES", "CHANGES_BYTES")
_STATEMENTS = {
    "PROOF_EFFECT",
    *re.findall(r"^#define (\w+)", (HERE / "runtime.h").read_text(encoding="utf-8"), re.MULTILINE),
}
_UNKNOWN = Type("")


@dataclass
class Footprint:
    names: set[str] = field(default_factory=set)
    """Variables, and the fields of any struct."""
    changes: set[str] = field(default_factory=set)
    """Variables and members that it writes, or takes a writable address of."""
    addressed: set[str] = field(default_factory=set)
    calls: set[tuple[str, str]] = field(default_factory=set)
    """Each with the last field that its first argument names."""
    locals_changed: set[str] = field(default_factory=set)
    writes_through_pointer: bool = False

    def add(self, other):
        self.names |= other.names
        self.changes |= other.changes
        self.addressed |= other.addressed
        self.calls |= other.calls
        self.writes_through_pointer |= other.writes_through_pointer


@dataclass
class Cut:
    footprint: Footprint
    visible: set[str]
    is_stated: bool = False


@dataclass
class Rewritten:
    signature: str
    body: str
    """A call is `@callee:field@(...)`, and a loop's cut is `@number@`."""
    footprint: Footprint
    cuts: dict[int, Cut]
    escaped: set[str]
    """Local variables whose address it takes."""


def is_separate(program, member):
    """A member that is an array or a struct becomes an object of its own, so that no access can stray from it."""
    return member.type.is_array or (not member.type.layers and member.type.base in program.structs)


class _Rewriter:
    def __init__(self, program, name, is_kernel):
        self.program, self.name, self.is_kernel = program, name, is_kernel
        self.open = [Footprint()]
        self.scopes = [{}]
        self.cuts, self.escaped, self.local_types = {}, set(), Summary()
        self.returns_const = False

    def local(self, name):
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def type_of_field(self, node):
        tag, name = self.type_of(part(node, "argument")).base, text_of(part(node, "field"))
        fields = self.local_types.structs.get(tag) or self.program.structs.get(tag, {})
        if name not in fields:
            raise HarnessError(f"{self.name}: cannot find the type of {text_of(node)}")
        return fields[name].type

    def type_of(self, node):
        match node.type:
            case "identifier":
                found = self.local(text_of(node)) or self.program.declared.get(text_of(node))
                return found.type if found else _UNKNOWN
            case "field_expression":
                return self.type_of_field(node)
            case "subscript_expression" | "call_expression":
                return self.type_of(node.named_children[0]).inner
            case "pointer_expression":
                inner = self.type_of(part(node, "argument"))
                return inner.inner if node.text.startswith(b"*") else replace(inner, layers=POINTER + inner.layers)
            case "cast_expression" | "compound_literal_expression":
                described = part(node, "type")
                found = declarations(described)
                return found[0].type if found else Type(text_of(part(described, "type")).removeprefix("struct "))
            case "binary_expression":
                left = self.type_of(part(node, "left"))
                return replace(left, layers=POINTER + left.layers[1:]) if left.layers else _UNKNOWN
            case "conditional_expression":
                first = self.type_of(part(node, "consequence"))
                return first if first.base not in ("", "void") else self.type_of(part(node, "alternative"))
            case "parenthesized_expression" | "update_expression" | "assignment_expression":
                return self.type_of(node.named_children[0])
            case "string_literal":
                return Type("char", ARRAY, is_const=True)
        return _UNKNOWN

    def field_name(self, node):
        return f"{self.type_of(part(node, 'argument')).base}.{text_of(part(node, 'field'))}"

    def root(self, node):
        """The member or variable in which a place lies, or None if a pointer leads there."""
        while node.type != "identifier":
            if node.type == "field_expression" and self.field_name(node).partition(".")[0] in PARTS:
                return self.field_name(node)
            if node.type == "parenthesized_expression":
                node = node.named_children[0]
            elif (node.type == "field_expression" and part(node, "operator").text == b".") or (
                node.type == "subscript_expression" and self.type_of(part(node, "argument")).is_array
            ):
                node = part(node, "argument")
            else:
                return None
        return text_of(node)

    def note_write(self, place):
        root = self.root(place)
        for each in self.open:
            if root is None:
                each.writes_through_pointer = True
            else:
                (each.locals_changed if self.local(root) else each.changes).add(root)

    def note_address(self, place, expression):
        if (root := self.root(place)) is None:
            return
        if not self.local(root):
            self.open[0].addressed.add(root)
        if not self.is_only_read(expression):
            self.note_write(place)
            if self.local(root):
                self.escaped.add(root)

    def is_only_read(self, address):
        user = address.parent
        if user.type == "binary_expression" and part(user, "operator").text not in (b"+", b"-"):
            return True
        if user.type in ("parenthesized_expression", "binary_expression", "conditional_expression"):
            return self.is_only_read(user)
        if user.type == "init_declarator":
            return declarations(user.parent)[0].type.is_const
        if user.type == "argument_list":
            callee, index = text_of(part(user.parent, "function")), user.named_children.index(address)
            if callee in self.program.declared:
                return self.program.declared[callee].parameters[index].type.is_const
            return callee == "__atomic_load_n" or (callee.isupper() and callee not in _CHANGING)
        return user.type == "return_statement" and self.returns_const

    def note_decay(self, node):
        user = node.parent
        while user.type == "parenthesized_expression":
            user = user.parent
        is_indexed = user.type == "subscript_expression" and part(user, "index") != node
        is_whole = user.type == "sizeof_expression" or (user.type == "pointer_expression" and user.text[:1] == b"&")
        if not is_indexed and not is_whole and self.type_of(node).is_array:
            self.note_address(node, node)

    def note_name(self, name):
        for each in self.open:
            each.names.add(name)

    def call(self, callee, about=""):
        for each in self.open:
            each.calls.add((callee, about))
        return f"@{callee}:{about}@"

    def emit(self, node):
        return getattr(self, f"on_{node.type}", self.copy)(node)

    def copy(self, node):
        if not node.named_child_count or node.type in ("string_literal", "char_literal"):
            return text_of(node)
        source, pieces, position = node.text, [], 0
        for child in node.named_children:
            pieces += [source[position : child.start_byte - node.start_byte].decode(), self.emit(child)]
            position = child.end_byte - node.start_byte
        return "".join(pieces) + source[position:].decode()

    def on_compound_statement(self, node):
        self.scopes.append({})
        text = self.copy(node)
        self.scopes.pop()
        return text

    def on_declaration(self, node):
        found = declarations(node, self.local_types)
        if node.text.startswith(b"static") and self.is_kernel and not found[0].type.is_const:
            raise HarnessError(f"{self.name}: move the variable {found[0].name} out of the function")
        self.scopes[-1] |= {each.name: each for each in found}
        return self.copy(node)

    def on_identifier(self, node):
        name = text_of(node)
        if "declarator" in node.parent.type and node == part(node.parent, "declarator"):
            return name
        if not self.local(name) and name in self.program.declared:
            user = node.parent.parent
            is_compared = user.type == "binary_expression" and part(user, "operator").text in (b"==", b"!=")
            if not (is_compared and name.startswith("the_") and node.parent.text[:1] == b"&"):
                self.note_name(name)
        if node.parent.type != "declaration":
            self.note_decay(node)
        return name

    def on_field_expression(self, node):
        name = self.field_name(node)
        self.note_name(name)
        self.note_decay(node)
        tag, _, member = name.partition(".")
        is_apart = tag in OBJECTS and is_separate(self.program, self.program.structs[tag][member])
        return f"(*{self.copy(node)})" if is_apart else self.guarded(node, self.copy(node))

    def rule(self, tag, name):
        is_stated = self.is_kernel and (tag, name) in self.program.notes["always"]
        return self.call(f"shared__{tag}__{name}") if is_stated else None

    def guarded(self, place, text):
        """Assumes a field's ALWAYS where it is read."""
        user = place.parent
        if self.type_of(place).is_array or not (rule := self.rule(*self.last_field(place).rsplit(".", 1))):
            return text
        if user.type == "pointer_expression" and user.text[:1] == b"&":
            if not text_of(user.parent.parent).startswith("__atomic"):
                raise HarnessError(f"{self.name} takes the address of {text}, which has an ALWAYS")
            return text
        is_stored = user.type in ("assignment_expression", "update_expression") and user.named_children[0] == place
        return text if is_stored else f"PROOF_LOADED({text}, {rule})"

    def on_initializer_list(self, node):
        user = node.parent
        if user.type == "compound_literal_expression":
            tag = self.type_of(user).base
        else:
            tag = declarations(user.parent)[0].type.base if user.type == "init_declarator" else ""
        values = []
        for each in node.named_children:
            is_named = each.type == "initializer_pair"
            if not is_named and each.text != b"0" and any(of == tag for of, _ in self.program.notes["always"]):
                raise HarnessError(f"{self.name} must name the fields of a {tag}, which has an ALWAYS")
            if is_named and (rule := self.rule(tag, (name := text_of(part(each, "designator")))[1:])):
                values.append(f"{name} = PROOF_STORED({self.emit(part(each, 'value'))}, {rule})")
            else:
                values.append(self.emit(each))
        return "{" + ",\n".join(values) + "}"

    def is_table(self, node):
        found = self.type_of(node)
        return (
            found.layers == POINTER
            and found.base.startswith("config_")
            and found.base not in self.program.listed("in memory")
        )

    def element(self, table, index):
        slack = int(self.name in self.program.listed("past the end"))
        return f"{self.call(f'element__{self.type_of(table).base}')}({self.emit(table)}, {self.emit(index)}, {slack})"

    def on_subscript_expression(self, node):
        array, index = part(node, "argument"), part(node, "index")
        self.note_decay(node)
        if self.is_table(array):
            return f"(*{self.element(array, index)})"
        layers = self.type_of(array).layers
        if not layers:
            raise HarnessError(f"{self.name}: cannot find the type of {text_of(array)}")
        if layers[0] != ARRAY or not self.is_kernel:
            return self.copy(node)
        is_address = node.parent.type == "pointer_expression" and node.parent.text[:1] == b"&"
        may_be_end = not re.search(r"\b[a-z]", text_of(index)) or self.name in self.program.listed("past the end")
        text = self.emit(array)
        return self.guarded(
            node, f"{text}[PROOF_INDEX({self.emit(index)}, ({text}), {int(is_address and may_be_end)})]"
        )

    def on_binary_expression(self, node):
        if part(node, "operator").text == b"+" and self.is_table(part(node, "left")):
            return self.element(part(node, "left"), part(node, "right"))
        return self.copy(node)

    def on_pointer_expression(self, node):
        if node.text.startswith(b"&"):
            self.note_address(part(node, "argument"), node)
        return self.copy(node)

    def on_assignment_expression(self, node):
        place = node.named_children[0]
        self.note_write(place)
        if not (rule := self.rule(*self.last_field(place).rsplit(".", 1))):
            return self.copy(node)
        if node.type == "update_expression" or part(node, "operator").text != b"=":
            raise HarnessError(f"{self.name}: a field with an ALWAYS can only be assigned")
        return f"PROOF_STORED({self.copy(node)}, {rule})"

    on_update_expression = on_assignment_expression

    def last_field(self, node):
        """Of the leftmost operand, and through any subscript."""
        while node.type not in ("field_expression", "identifier") and node.named_child_count:
            node = part(node, "value") or node.named_children[0]
        return self.field_name(node) if node.type == "field_expression" else f"variable.{text_of(node)}"

    def size_within(self, arguments, texts):
        size = texts[2]
        for argument, text in zip(arguments, texts[:2], strict=False):
            if self.type_of(argument).layers[:1] == ARRAY or (text.startswith("&") and "[" not in text):
                size = f"PROOF_AT_MOST({size}, sizeof({text.removeprefix('&')}))"
        return size

    def callee(self, name, arguments):
        if name in self.program.declared and self.program.declared[name].type.layers[:1] == FUNCTION:
            about = self.last_field(arguments[0]).rpartition(".")[2] if arguments else ""
            return self.call(name, about if about.isidentifier() else "")
        if name.startswith("facts__"):
            return self.call(name)
        if not name.startswith(("__builtin_", "__CPROVER_", "(")) and name not in _STATEMENTS:
            raise HarnessError(f"{self.name}: {name} is unknown here")
        return name

    def on_call_expression(self, node):
        callee, arguments = text_of(part(node, "function")), part(node, "arguments").named_children
        if callee == "PROOF_OFFSET":
            return text_of(node)
        if callee == "PROOF_CUT":
            number, is_stated = (int(each.text) for each in arguments)
            self.cuts[number] = replace(self.pending, is_stated=bool(is_stated))
            return f"@{number}@"
        if callee in ("ARBITRARY", "CHANGES", "WALKS"):
            self.note_write(arguments[-1])
        texts = [self.emit(each) for each in arguments]
        if callee in ("__atomic_load_n", "__atomic_store_n"):
            tag, name = self.last_field(arguments[0]).rsplit(".", 1)
            hook = f"shared__{tag if tag.isidentifier() else 'anonymous'}__{name}"
            texts[-1] = self.call(hook) if self.program.function(hook) else "PROOF_UNCONSTRAINED"
        if callee in ("memcpy", "memset"):
            texts[2] = self.size_within(arguments, texts)
        if callee.startswith("__atomic") and callee not in ("__atomic_load_n", "__atomic_thread_fence"):
            place = arguments[0]
            self.note_write(part(place, "argument") if place.text[:1] == b"&" else node)
        return f"{self.callee(callee, arguments)}({', '.join(texts)})"

    def on_if_statement(self, node):
        """A stub need not know of what only its function's own proof does."""
        if self.is_kernel or not re.match(r"\(0(\)| &&)", text_of(part(node, "condition"))):
            return self.copy(node)
        other = part(node, "alternative")
        return self.emit(other.named_children[0]) if other else ";"

    def on_for_statement(self, node):
        visible = {name for scope in self.scopes for name in scope}
        self.pending = Cut(Footprint(), visible)
        self.open.append(self.pending.footprint)
        self.scopes.append({})
        text = self.copy(node)
        self.scopes.pop()
        self.open.pop()
        return text

    on_do_statement = on_for_statement

    def on_gnu_asm_expression(self, node):
        def values(side):
            operands = part(node, side)
            return [part(each, "value") for each in operands.named_children] if operands else []

        read = re.fullmatch(r"mrs %0, (\w+)", re.sub(r'"\s*"|"', "", text_of(part(node, "assembly_code"))))
        model = f"register__{read[1].lower()}" if read else ""
        steps = [f"(void)({self.emit(each)});" for each in values("input_operands")]
        # One with no instruction only steers the compiler.
        for each in values("output_operands") if text_of(part(node, "assembly_code")) != '""' else ():
            self.note_write(each)
            place = self.emit(each)
            steps.append(f"{place} = {self.call(model)}();" if self.program.function(model) else f"ARBITRARY({place});")
        return f"({{ {' '.join(steps)} (void)0; }})"


_REWRITTEN = {}


def rewrite(program, name, text, file):
    """One text from one file means the same in every configuration of which the proofs say the same."""
    key = (text, file, program.rules)
    if key not in _REWRITTEN:
        function, rewriter = parse(text).children[0], _Rewriter(program, name, bool(file))
        if function.has_error:
            raise HarnessError(f"cannot read this:\n{text}")
        (declared,) = declarations(function)
        rewriter.scopes[0] = {each.name: each for each in declared.parameters}
        rewriter.returns_const = declared.type.is_const
        body = rewriter.emit(part(function, "body"))
        _REWRITTEN[key] = Rewritten(declared.text, body, rewriter.open[0], rewriter.cuts, rewriter.escaped)
    return _REWRITTEN[key]
