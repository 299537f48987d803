"""The figures as Markdown tables, and as a plot."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.turn_end.comparison import (
    BUDGETS,
    SMART_TURN,
    TALK,
    TIMER,
    WIDEBAND,
    Comparison,
    Point,
    Row,
)
from benchmarks.turn_end.cost import Cost

PAGE = Path(__file__).parents[2] / "docs" / "benchmarks.md"


def tables(comparison: Comparison, costs: Sequence[Cost]) -> dict[str, str]:
    """By the name that marks each one's place in the docs."""
    budgets = [f"{budget:.0%} budget" for budget in BUDGETS]
    return {
        "waits": table(["Condition", "System", *budgets], _wait_rows(comparison)),
        "defaults": table(
            ["Mean wait (cut-offs)", "Common Voice", "Podcast"],
            (
                [name, *(_wait(*each) for each in found), ""][:3]
                for name, found in comparison.defaults.items()
            ),
        ),
        "cost": table(["Measure", "Kikite", "Smart Turn with Silero", "Ratio"], map(_cost, costs)),
    }


def fill(page: Path, named_tables: dict[str, str]) -> None:
    """Replace what stands between each `<!-- name -->` and `<!-- end -->`."""
    text = re.sub(
        rf"(<!-- ({'|'.join(named_tables)}) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{named_tables[found[2]]}\n{found[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")


def plot(comparison: Comparison, path: Path) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    rows = [r for r in comparison.rows if r.condition == WIDEBAND and len(r.points) > len(BUDGETS)]
    colours = ("#777777", "#d55e00", "#0072b2", "#009e73")
    for row, colour, marker in zip(rows, colours, "s^oD", strict=True):
        waits_ms = [1000 * point.wait_s for point in row.points]
        cut_offs = [100 * point.cut_offs for point in row.points]
        axes.plot(waits_ms, cut_offs, marker=marker, color=colour, label=row.system, markersize=5)
    axes.set(
        title="Common Voice Japanese (read speech), on unseen speakers",
        xlabel="Mean wait after the end of a turn (ms)",
        ylabel="Pauses cut off (%)",
        xlim=(0, None),
        ylim=(0, None),
    )
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def _wait_rows(comparison: Comparison) -> Iterator[list[str]]:
    for condition, rows in groupby(comparison.rows, lambda row: row.condition):
        counts = comparison.counts.get(condition)
        title = condition + (": {} ends, {} pauses".format(*counts) if counts else "")
        for row in rows:
            if row.system != TIMER or condition in (WIDEBAND, TALK):
                points = (point for point in row.points if point.budget in BUDGETS)
                yield [title, row.system, *(_beside_peer(row, point) for point in points)]
                title = ""


def _wait(wait_s: float, cut_offs: float) -> str:
    return f"{1000 * wait_s:.0f} ms ({cut_offs:.1%})"


def _beside_peer(row: Row, point: Point) -> str:
    ratio = "" if row.system == SMART_TURN else f" ×{point.ratio:.2f}"
    return _wait(point.wait_s, point.cut_offs) + ratio


def _cost(cost: Cost) -> list[str]:
    times = cost.smart_turn / cost.kikite if cost.kikite > 0 else 0
    ratio = f"1/{times:.0f}" if times >= 10 else f"{cost.kikite / cost.smart_turn:.2f}"
    values = (f"{value:.3g} {cost.unit}" for value in (cost.kikite, cost.smart_turn))
    return [cost.measure, *values, ratio]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
