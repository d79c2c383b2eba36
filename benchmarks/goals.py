"""Printing a measured ratio beside its goal."""

from benchmarks.measure import Task, medians


def faster(name: str, goal: float, rounds: int, ours: Task, theirs: Task) -> None:
    mine, other = medians(rounds, ours, theirs)
    verdict = "met" if other / mine >= goal else "MISSED"
    times = f"{mine * 1e3:.1f} ms against {other * 1e3:.1f} ms"
    print(f"{name}: {times}, {other / mine:.1f}x faster (goal {goal}x, {verdict})")


def grows(name: str, goal: float, ratios: dict[str, float]) -> None:
    figures = ", ".join(f"{ratio:.2f}x the {what}" for what, ratio in ratios.items())
    print(f"{name}: {figures} (goal at most {goal}x, {'met' if max(ratios.values()) <= goal else 'MISSED'})")


def within(name: str, goal: float, rounds: int, ours: Task, theirs: Task) -> None:
    mine, other = medians(rounds, ours, theirs)
    grows(f"{name}: {mine * 1e3:.1f} ms against {other * 1e3:.1f} ms", goal, {"time": mine / other})
