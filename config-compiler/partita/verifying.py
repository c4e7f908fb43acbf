"""All that the tool hands to the independent verifier."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from partita import resources
from partita.layout import costs
from partita_verify.findings import Finding, UnusableDescriptionError
from partita_verify.verification import Installation, Verifier
from partita_verify.vocabulary import compile_schemas

INSTALLATION = Installation(
    resources.SCHEMAS,
    resources.BOARDS,
    {bound.constant: tuple(counts) for bound, counts in costs.SHIPPED.items()},
)


class UnverifiedBuildError(Exception):
    """The compiler and the verifier disagree, so one of them has a fault."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        super().__init__("\n".join(["the verifier refuses the image that was built", *map(str, findings)]))

    def __repr__(self) -> str:
        return str(self)


def verifier_of(description: Path, lines: Sequence[str]) -> Verifier:
    """The verifier reads the description afresh. Only for a pipe, which is spent, does it take the compiler's lines."""
    return Verifier(description, INSTALLATION, None if description.is_file() else "\n".join(lines))


def prepare() -> None:
    """Do ahead of time what needs no description."""
    compile_schemas(INSTALLATION.schemas)


def verify_build(
    description: Path, lines: Sequence[str], linked: Path, flat: Path, compiled: Mapping[str, Path]
) -> None:
    """The kernel and the link were only just made from the sources, so there is nothing else to compare them with."""
    try:
        verifier = verifier_of(description, lines)
    except UnusableDescriptionError as refusal:
        raise UnverifiedBuildError([refusal.finding]) from None
    if findings := verifier.findings_in_both(linked.read_bytes(), flat.read_bytes(), compiled):
        raise UnverifiedBuildError(findings)
