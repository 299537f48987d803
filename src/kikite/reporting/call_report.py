"""The figures of recorded calls, laid out for reading."""

from collections.abc import Iterator, Mapping

from kikite.calls.outcomes import GOING_ON_S
from kikite.evaluation.call_moments import DEAD_AIR_S, CallMoment
from kikite.evaluation.call_results import CallResults
from kikite.evaluation.call_waits import WaitComparison
from kikite.reporting.document import Block, Cell, Document, Formatted, Heading, Table

_GIVING_WAY = (
    "A caller who gave way to the agent looks like one who had finished, so there may be more "
    "cut-offs than are counted."
)
_COMPARISON_TERMS = (
    f"p: for the difference in cut-offs, by a paired bootstrap of the calls. {_GIVING_WAY} In the "
    "mean wait, each turn counts by the estimated chance that it was really over."
)
_FAULT_TERMS = (
    f"Cut-off: the turn was taken, and the caller went on before the agent began or within "
    f"{GOING_ON_S:g} s after. Dead air: over {DEAD_AIR_S:g} s of silence after the caller spoke, "
    "outside a hold. False stop: the agent was stopped by no words, or by a backchannel. "
    "In brackets: 95% intervals, from resampling the calls."
)
_TIME_TERMS = (
    "Wait: from the end of the caller's speech to take_turn. Reply: from there to the agent's "
    "voice, the wait included. Recogniser lag: from a segment's end to its last result."
)
#: Each list's title, and what its seconds are.
_WORST = {
    "cut_offs": ("Cut-offs", "Pause, s"),
    "dead_air": ("Dead air", "Length, s"),
    "false_stops": ("False stops", "Into the agent's turn, s"),
    "waits": ("Longest waits", "Wait, s"),
    "recogniser_lag": ("Latest words", "Lag, s"),
}


def call_report(results: CallResults, title: str) -> Document:
    scope = (
        f"Calls: {results.calls:,}. Minutes: {results.duration_s / 60:,.1f}. "
        f"Turns: {results.turns:,}."
    )
    blocks: list[Block] = [scope, *results.caveats, *_figures(results)]
    if results.models:
        blocks.append(comparison_table("With another model", "As recorded", results.models))
    if any(results.worst.values()):
        blocks += [
            Heading("The worst moments"),
            "To hear one: kikite listen FILE --report OUT.html",
        ]
    for key, (name, seconds) in _WORST.items():
        if moments := results.worst[key]:
            columns = ["File", "At", seconds, "Reason", "The caller's words"]
            blocks.append(Table(name, columns, [_moment_row(each) for each in moments], ".2f"))
    return Document(title, blocks)


def comparison_table(title: str, before: str, others: Mapping[str, WaitComparison]) -> Table:
    """All of `others` are compared with the same thing, whose name is `before`."""
    first = next(iter(others.values())).before
    rows: list[list[Cell]] = []
    systems = [(before, first, None), *((name, c.after, c.p_value) for name, c in others.items())]
    for name, own, p_value in systems:
        rate, p = Formatted(own.cut_offs_per_100_turns, ".1f"), Formatted(p_value, ".3f")
        rows.append([name, own.cut_offs, rate, own.wait_ms, p])
    columns = ["Model", "Cut-offs", "In 100 turns", "Mean wait, ms", "p"]
    return Table(title, columns, rows, ".0f", _COMPARISON_TERMS)


def _figures(results: CallResults) -> Iterator[Table]:
    faults = {
        "Cut-offs": results.cut_offs,
        "… in which the agent's voice began": results.heard_cut_offs,
        "Dead air": results.dead_air,
        "Stops of the agent": results.stops,
        "… which were false stops": results.false_stops,
    }
    yield Table(
        "What went wrong",
        ["Measure", "Count", "In 100 turns"],
        [[name, each.count, each.per_100_turns] for name, each in faults.items()],
        ".1f",
        f"{_FAULT_TERMS} {_GIVING_WAY}",
    )
    times = {
        "Wait": results.wait_ms,
        "Reply": results.reply_ms,
        "Recogniser lag": results.recogniser_lag_ms,
    }
    yield Table(
        "Times, ms",
        ["Measure", "Count", "Mean", "Median", "90%", "Longest"],
        [[name, t.count, t.mean, t.median, t.p90, t.longest] for name, t in times.items()],
        ".0f",
        _TIME_TERMS,
    )
    if results.by_reason:
        yield Table(
            "By the reason for taking the turn",
            ["Reason", "Turns", "Mean wait, ms", "Held for words", "Cut-offs"],
            [
                [reason, each.turns, each.wait_ms, each.held_for_words, each.cut_offs]
                for reason, each in results.by_reason.items()
            ],
            ".0f",
            "A wait that is held for words is as short as the recogniser allows.",
        )
    if results.set_aside:
        yield Table("Set aside", ["Reason", "Segments"], list(results.set_aside.items()))


def _moment_row(moment: CallMoment) -> list[Cell]:
    minutes, tenths = divmod(round(10 * moment.time), 600)
    at = f"{minutes}:{tenths / 10:04.1f}"
    return [str(moment.file), at, moment.seconds, moment.reason, moment.words]
