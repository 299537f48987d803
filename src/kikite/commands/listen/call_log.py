"""A replayed call in order of time, as lines for the terminal and as data for the report."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from kikite.calls.changes import ChangedDecision
from kikite.calls.planning import deciding
from kikite.calls.watching import OpenSilence
from kikite.commands.listen.call_playback import AGENT, CALLER, CallPlayback
from kikite.events import Event
from kikite.files.outputs import printable
from kikite.reporting.records import aside_record, event_record


def log_lines(call: CallPlayback) -> Iterator[str]:
    replayed = call.rerun
    rows = [(turn.start, AGENT, turn.text) for turn in replayed.agent_turns]
    rows += ((each.start, CALLER, each.text) for each in replayed.words if each.kept)
    rows += ((each.start, "wait", _wait_line(each)) for each in replayed.silences if _is_told(each))
    rows += ((each.time, "set aside", f"{each.text} ({each.reason})") for each in replayed.asides)
    rows += ((each.time, each.kind, _event_line(each)) for each in call.playback.events)
    rows += ((each.first.time, "CHANGED", change_line(each)) for each in call.changes)
    for time, kind, text in sorted(rows, key=itemgetter(0)):
        yield f"{time:8.2f}  {kind:<16}  {printable(text)}".rstrip()


def change_line(change: ChangedDecision) -> str:
    was, now = (
        f"{each.kind} {_event_line(each)} at {each.time:.2f} s" if each else "nothing"
        for each in (change.recorded, change.replayed)
    )
    return f"{was} → {now}"


def track_additions(call: CallPlayback) -> dict[str, list[dict[str, Any]]]:
    """As track.js describes them."""
    return {
        "waits": [_wait_record(each) for each in call.rerun.silences if _is_told(each)],
        "asides": [aside_record(each) for each in call.rerun.asides],
        "changes": [
            {
                "time": round(each.first.time, 3),
                "recorded": each.recorded and event_record(each.recorded),
                "replayed": each.replayed and event_record(each.replayed),
            }
            for each in call.changes
        ],
    }


def _is_told(silence: OpenSilence) -> bool:
    """With words alone, the gap between two interim results is no wait worth telling of."""
    plan = deciding(silence.plans[0])
    return silence.heard or plan.take.time <= silence.closed or not plan.for_words


def _wait_record(silence: OpenSilence) -> dict[str, Any]:
    plan = deciding(silence.plans[0])
    return {
        "start": round(silence.start, 3),
        "end": round(min(plan.take.time, silence.closed), 3),
        "wait": round(plan.take.time - silence.start, 3),
        "reason": plan.take.reason,
        "for_words": plan.for_words,
        "ran_out": plan.take.time <= silence.closed,
    }


def _wait_line(silence: OpenSilence) -> str:
    wait = _wait_record(silence)
    why = wait["reason"] + ", held for the recogniser's words" * wait["for_words"]
    if wait["ran_out"]:
        return f"{wait['wait']:.2f} s ({why})"
    lasted_s = wait["end"] - wait["start"]
    return f"up to {wait['wait']:.2f} s ({why}); the silence ended after {lasted_s:.2f} s"


def _event_line(event: Event) -> str:
    return f"{event.text} ({event.reason})".lstrip()
