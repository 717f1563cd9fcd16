"""Prints the translation units of a build folder that clang-tidy checks, separated by NUL and largest first.

It also writes their commands, without the options that clang lacks, to the folder `lint` in there.
"""

import json
import re
import sys
from pathlib import Path

UNITY_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
GENERATED = "_autogen"
GCC_ONLY_OPTION = re.compile(r" -fvect-cost-model=\w+")
# Of the instruction sets, this one has the most code of its own.
PREFERRED_BUILD = "avx512"


def own_sources(unit: Path) -> frozenset[Path]:
    """The hand-written files that a unit compiles: those that a unity file includes, or the unit itself."""
    files = map(Path, UNITY_INCLUDE.findall(unit.read_text())) if unit.parent.name == "Unity" else [unit]
    return frozenset(file for file in files if GENERATED not in file.parent.name)


def units_to_check(build: Path) -> list[Path]:
    """One unit for each set of sources, so that code built for several instruction sets is checked once."""
    units = [Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())]
    preferred_last = sorted(units, key=lambda unit: (PREFERRED_BUILD in unit.parent.parent.name, unit))
    by_sources = {sources: unit for unit in preferred_last if (sources := own_sources(unit))}
    largest_first = sorted(by_sources, key=lambda sources: -sum(file.stat().st_size for file in sources))
    return [by_sources[sources] for sources in largest_first]


def write_commands_for_clang(build: Path) -> None:
    (build / "lint").mkdir(exist_ok=True)
    commands = (build / "compile_commands.json").read_text()
    (build / "lint" / "compile_commands.json").write_text(GCC_ONLY_OPTION.sub("", commands))


if __name__ == "__main__":
    write_commands_for_clang(Path(sys.argv[1]))
    print(*units_to_check(Path(sys.argv[1])), sep="\0", end="")
