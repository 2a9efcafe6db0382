"""Figures beside their goals, gathered while a benchmark runs and printed at its end."""

from collections.abc import Iterable

from benchmarks.timing import print_table


class Goals:
    def __init__(self) -> None:
        self.rows: list[tuple[str, str, str, str]] = []

    def at_least(self, work: str, goal: float, values: Iterable[float]) -> None:
        worst = min(values)
        self.rows.append(
            (work, f"at least {goal:g}", f"{worst:.3g}", "met" if worst >= goal else "**missed**")
        )

    def at_most(self, work: str, goal: float, values: Iterable[float]) -> None:
        worst = max(values)
        self.rows.append(
            (work, f"at most {goal:g}", f"{worst:.3g}", "met" if worst <= goal else "**missed**")
        )

    def print(self) -> None:
        print_table(
            "Goals, each against the worst row of its table", ["Work", "Goal", "Measured", ""], self.rows
        )
