"""`partita evidence`: gather all that a certifier asks for in one folder."""

import argparse
from pathlib import Path

from partita import pipeline
from partita.commands import options
from partita.diagnostics import print_diagnostics
from partita.evidence.folder import write_evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_description(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    options.add_strict(parser)


def execute(arguments: argparse.Namespace) -> int:
    system, warnings = pipeline.examine(arguments.file, strict=arguments.strict)
    print_diagnostics(warnings)
    write_evidence(system, warnings, arguments.file, arguments.output)
    print(f"wrote the evidence; start from {arguments.output / 'README.md'}")
    return 0
