"""Sums up figures, and prints them as Markdown."""

from statistics import median

# A figure for each round of each fork.
type Figures = list[list[float]]


def middle(figures: Figures) -> float:
    return median(map(median, figures))


def ratios_by_fork(ours: Figures, theirs: Figures) -> list[float]:
    """Each is the median of the ratios within a round, which a slow minute on the machine does not move."""
    return [median(a / b for a, b in zip(*fork, strict=True)) for fork in zip(ours, theirs, strict=True)]


def ratio(ours: Figures, theirs: Figures) -> float:
    return median(ratios_by_fork(ours, theirs))


def ratio_and_range(ours: Figures, theirs: Figures) -> str:
    forks = ratios_by_fork(ours, theirs)
    return f"{median(forks):.2f}" + (f" ({min(forks):.2f}–{max(forks):.2f})" if len(forks) > 1 else "")


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"\n### {title}\n")
        for row in [header, ["---"] * len(header), *rows]:
            print("| " + " | ".join(row) + " |", flush=True)


def print_notes(notes: list[str]) -> None:
    if notes:
        print("\n" + "\n".join(f"- {note}" for note in notes), flush=True)
