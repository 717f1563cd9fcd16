"""Markdown tables, printed a row at a time so that a long check shows its progress."""

from collections.abc import Sequence


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_table(heading: str, titles: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints nothing if there are no rows."""
    if rows:
        print(f"\n### {heading}\n")
        print_header(*titles)
    for row in rows:
        print_row(*row)
