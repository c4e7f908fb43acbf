"""The text of an element, where the parser found it, and how to change it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from partita.read import positions
from partita.read.document import Document, XmlElement
from partita.read.positions import Attribute

_LINE_END = re.compile(r"\r\n|\r|\n")
_BLANK_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\r|\n)")


@dataclass(frozen=True, slots=True)
class Tag:
    """An element as it is written. Offsets are in `text`, which is the whole file's."""

    document: Document
    element: XmlElement

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def start(self) -> int:
        return self.document.starts[self.element]

    @property
    def last_start(self) -> int:
        """That of its end tag, or `start` if it has none."""
        return self.document.last_starts[self.element]

    @property
    def end(self) -> int:
        """Past the whole element."""
        return positions.markup_end(self.text, "end", self.last_start)

    def attributes(self) -> list[Attribute]:
        return list(positions.attributes(self.text, self.start))

    def first_child(self) -> "Tag":
        return Tag(self.document, self.element[0])


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order."""
    pieces, reached = [], 0
    for edit in sorted(edits, key=lambda each: (each.start, each.end)):
        pieces += [text[reached : edit.start], edit.text]
        reached = edit.end
    return "".join([*pieces, text[reached:]])


def contents(tag: Tag) -> str:
    """All that stands within the element, without the spaces around it."""
    return tag.text[positions.markup_end(tag.text, "start", tag.start) : tag.last_start].strip()


def quotation_mark(tag: Tag) -> str:
    """That of its last attribute."""
    return tag.text[tag.attributes()[-1].start]


def set_attribute(tag: Tag, name: str, value: str) -> Edit:
    """For a value that needs no escapes."""
    attributes = tag.attributes()
    if not attributes:
        end = tag.start + len("<") + len(str(tag.element.tag))
        return Edit(end, end, f' {name}="{value}"')
    if stated := next((each for each in attributes if each.name == name), None):
        return Edit(stated.start + 1, stated.end - 1, value)
    mark, end = quotation_mark(tag), attributes[-1].end
    return Edit(end, end, f" {name}={mark}{value}{mark}")


def remove_attribute(tag: Tag, attribute: Attribute) -> Edit:
    """With the space before it."""
    start = tag.text.rindex(attribute.name, tag.start, attribute.start)
    return Edit(tag.start + len(tag.text[tag.start : start].rstrip()), attribute.end, "")


def remove(tag: Tag) -> Edit:
    """The element goes, and its line if it is alone there. Comments within it stay."""
    before, within = indentation(tag), contents(tag)
    rest = _BLANK_REST_OF_LINE.match(tag.text, tag.end)
    if rest and before is not None and not within:
        return Edit(tag.start - len(before), rest.end(), "")
    return Edit(tag.start, tag.end, within)


def indentation(tag: Tag) -> str | None:
    """None if the tag does not begin its line."""
    text, start = tag.text, tag.start
    while start and text[start - 1] in " \t":
        start -= 1
    return text[start : tag.start] if not start or text[start - 1] in "\r\n" else None


def line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"
