"""Prints the translation units of a build folder that clang-tidy checks, separated by NUL and largest first."""

import json
import re
import sys
from pathlib import Path

UNITY_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
GENERATED = "_autogen"


def own_sources(unit: Path) -> frozenset[Path]:
    """The hand-written files that a unit compiles: those that a unity file includes, or the unit itself."""
    files = map(Path, UNITY_INCLUDE.findall(unit.read_text())) if unit.parent.name == "Unity" else [unit]
    return frozenset(file for file in files if GENERATED not in file.parent.name)


def units_to_check(build: Path) -> list[Path]:
    """One unit for each set of sources, so that code built for several instruction sets is checked once."""
    units = [Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())]
    by_sources = {sources: unit for unit in sorted(units) if (sources := own_sources(unit))}
    largest_first = sorted(by_sources, key=lambda sources: -sum(file.stat().st_size for file in sources))
    return [by_sources[sources] for sources in largest_first]


if __name__ == "__main__":
    print(*units_to_check(Path(sys.argv[1])), sep="\0", end="")
