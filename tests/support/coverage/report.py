"""report.py FOLDER: reads lcov's format, and prints line coverage by folder of src/ and ui/.

FOLDER gets a copy of each source that has uncovered lines, with those marked.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]


def read_lines_run(lcov: Iterable[str]) -> dict[Path, dict[int, bool]]:
    files: dict[Path, dict[int, bool]] = {}
    for record in lcov:
        kind, _, value = record.strip().partition(":")
        if kind == "SF":
            lines = files.setdefault(Path(value).resolve(), {})
        elif kind == "DA":
            number, count = map(int, value.split(",")[:2])
            lines[number] = count > 0
    return {
        path.relative_to(SOURCE): lines
        for path, lines in files.items()
        if path.is_relative_to(SOURCE / "src") or path.is_relative_to(SOURCE / "ui")
    }


def annotate(path: Path, lines: dict[int, bool], copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.open("w") as out:
        for number, text in enumerate((SOURCE / path).read_text().split("\n"), 1):
            print(f"{'' if lines.get(number, True) else '####':4} {number:4} {text}", file=out)


def main() -> None:
    uncovered = Path(sys.argv[1])
    total: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    for path, lines in sorted(read_lines_run(sys.stdin).items()):
        folder = f"`{Path(*path.parts[:2])}`"
        total[folder] += len(lines)
        covered[folder] += sum(lines.values())
        if not all(lines.values()):
            annotate(path, lines, uncovered / f"{path}.txt")
    total["All"], covered["All"] = total.total(), covered.total()
    print("| Folder | Lines | Run by tests |\n|---|--:|--:|")
    for folder, count in total.items():
        print(f"| {folder} | {count:,} | {covered[folder] / count:.1%} |")
    print(f"\nLines that never ran are marked #### in {uncovered}")


if __name__ == "__main__":
    main()
