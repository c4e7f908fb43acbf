"""C's declarations, and as much of its types as the proofs need: which struct, and whether an array or a pointer."""

from dataclasses import dataclass, field, replace
from functools import cache

import tree_sitter_c
from tree_sitter import Language, Parser

_PARSER = Parser(Language(tree_sitter_c.language()))
_NAMES = ("identifier", "field_identifier", "type_identifier", "primitive_type")

ARRAY, FLEXIBLE, POINTER, FUNCTION = "[", "F", "*", "("


class HarnessError(Exception):
    """A proof cannot be put together."""


@dataclass(frozen=True)
class Type:
    base: str
    """A struct's or union's tag, or else the type's own words."""
    layers: str = ""
    """From the outside in: `struct vcpu *vcpus[8]` has an array, and then a pointer."""
    is_const: bool = False

    @property
    def is_array(self):
        return self.layers[:1] in (ARRAY, FLEXIBLE)

    @property
    def inner(self):
        return replace(self, layers=self.layers[1:])


@dataclass(frozen=True)
class Declared:
    name: str
    type: Type
    text: str
    """Without its value."""
    has_value: bool = False
    parameters: tuple["Declared", ...] = ()


@dataclass
class Summary:
    """What one piece of text at the top of a file declares."""

    declared: list[Declared] = field(default_factory=list)
    structs: dict[str, dict[str, Declared]] = field(default_factory=dict)
    other_names: list[str] = field(default_factory=list)
    """Enumerations, their constants, and typedefs."""


def parse(text):
    return _PARSER.parse(text.encode()).root_node


def text_of(node):
    return node.text.decode()


def part(node, name):
    return node.child_by_field_name(name)


def _base(specifier, summary):
    name, body = part(specifier, "name"), part(specifier, "body")
    if specifier.type == "enum_specifier" and body:
        summary.other_names += [text_of(part(each, "name")) for each in body.named_children]
        summary.other_names += [f"enum {text_of(name)}"] if name else []
    if specifier.type not in ("struct_specifier", "union_specifier"):
        return text_of(specifier)
    tag = text_of(name or specifier)
    if body:
        fields = summary.structs[tag] = {}
        for each in body.named_children:
            found = declarations(each, summary)
            fields |= {one.name: one for one in found} or summary.structs[_base(part(each, "type"), summary)]
    return tag


def declarations(node, summary=None):
    """Of a declaration, a definition, a field, a parameter or a cast."""
    summary = summary or Summary()
    specifier = part(node, "type")
    base = _base(specifier, summary)
    is_const = any(each.type == "type_qualifier" and each.text == b"const" for each in node.children)
    found = []
    for outermost in node.children_by_field_name("declarator"):
        has_value = outermost.type == "init_declarator"
        declarator = step = part(outermost, "declarator") if has_value else outermost
        layers, parameters = "", ()
        while step and step.type not in _NAMES:
            if "pointer" in step.type:
                layers = POINTER + layers
            elif "array" in step.type:
                is_sized = part(step, "size") or has_value
                layers = (POINTER if node.type == "parameter_declaration" else ARRAY if is_sized else FLEXIBLE) + layers
            elif "function" in step.type:
                layers = FUNCTION + layers
                listed = part(step, "parameters").named_children
                parameters = tuple(one for each in listed for one in declarations(each))
            step = step.named_children[0] if "parenthesized" in step.type else part(step, "declarator")
        text = f"{'const ' * is_const}{text_of(specifier)} {text_of(declarator)}"
        found.append(Declared(text_of(step) if step else "", Type(base, layers, is_const), text, has_value, parameters))
    return found


@cache
def summarise(text):
    summary, node = Summary(), parse(text).children[0]
    if node.type.endswith("_specifier"):
        _base(node, summary)
    elif node.type == "type_definition":
        summary.other_names += [each.name for each in declarations(node, summary)]
    elif node.type in ("declaration", "function_definition"):
        summary.declared = declarations(node, summary)
    return summary
