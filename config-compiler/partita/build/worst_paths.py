"""For the kernel's developers: prints the length of each named path, and the longest route of those asked for.

python -m partita.build.worst_paths qemu-virt standard switch plans=2 several_plans=1
"""

import argparse
import sys
from pathlib import Path

from partita import resources
from partita.build.kernel import KernelOptions, build_kernel
from partita.build.timing import analyse_kernel
from partita.build.toolchain import find_toolchain
from partita.model.profile import Profile
from partita.read.board import read_board
from partita.wcet.analysis import Analysis
from partita.wcet.bound import Budget
from partita.wcet.catalogue import BOUNDS
from partita.wcet.errors import TimingError
from partita.wcet.parameters import LARGEST, Parameters
from partita.wcet.sources import in_short


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("board", help="a built-in board's name, or a board file")
    parser.add_argument("profile", type=Profile, choices=list(Profile))
    parser.add_argument("words", nargs="*", metavar="BOUND|PARAMETER=VALUE", help="a parameter is 0 unless given")
    parser.add_argument("--largest", action="store_true", help="a parameter is at its limit unless given")
    parser.add_argument("--counts", action="store_true", help="also count accesses, cache lines and barriers")
    parser.add_argument("--cover", action="store_true", help="check that the paths cover the kernel")
    arguments = parser.parse_intermixed_args()
    given = dict(word.split("=", 1) for word in arguments.words if "=" in word)
    names = {word for word in arguments.words if "=" not in word}
    if unknown := (given.keys() - LARGEST.keys()) | (names - {each.name for each in BOUNDS}):
        parser.error(f"no bound or parameter is named {min(unknown)}")
    if not all(value.isdecimal() for value in given.values()):
        parser.error("a parameter's value is a whole number")
    parameters = {name: int(given.get(name, most * arguments.largest)) for name, most in LARGEST.items()}
    built_in = resources.BOARDS / f"{arguments.board}.xml"
    try:
        board = read_board(built_in if built_in.is_file() else Path(arguments.board))
        analysis = analyse_kernel(build_kernel(find_toolchain(), board, arguments.profile, KernelOptions()))
        chosen = [each for each in BOUNDS if each.name in names or not names]
        bounded = [_show(analysis, each, parameters, route=bool(names), counts=arguments.counts) for each in chosen]
        if arguments.cover:
            analysis.require_cover(path for each in BOUNDS for path in each.paths)
    except OSError as error:
        print(error, file=sys.stderr)
        return 1
    return 0 if all(bounded) else 1


def _show(analysis: Analysis, bound: Budget, parameters: Parameters, *, route: bool, counts: bool) -> bool:
    print(f"{bound.name}: {bound.what}")
    try:
        for path in bound.paths:
            worst = analysis.worst([path], parameters)
            more = f"  {analysis.counts([path], parameters)}" if counts and worst else ""
            print(f"{worst.cost if worst else '-':>7} {path.name}{more}")
        if route and (worst := analysis.worst(bound.paths, parameters)):
            print(f"\n{worst.path}:", *in_short(analysis.lines(worst.route)), sep="\n")
    except TimingError as error:
        print(error)
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
