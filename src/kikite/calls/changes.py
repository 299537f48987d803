"""How the events of a replay differ from those of its call."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from operator import attrgetter

from kikite.calls.outcomes import meant_sounds
from kikite.calls.rerun import Rerun
from kikite.events import Event


@dataclass(frozen=True, slots=True)
class ChangedDecision:
    """None stands for no such event."""

    recorded: Event | None
    replayed: Event | None

    @property
    def first(self) -> Event:
        return min(filter(None, (self.recorded, self.replayed)), key=attrgetter("time"))


def replayed_events(call: Rerun) -> list[Event]:
    """With each turn that the agent overtook, unless the caller went on before it was due."""
    noticed = [each.noticed for each in meant_sounds(call)]
    due = [
        take
        for answered, take in call.overtaken
        if bisect_right(noticed, answered) == bisect_right(noticed, take.time)
    ]
    return sorted([*call.events, *due], key=attrgetter("time"))


def changes_of(call: Rerun) -> list[ChangedDecision]:
    """Events of one kind that follow the same speech are taken for versions of each other."""
    noticed = [each.noticed for each in meant_sounds(call)]
    places = defaultdict[tuple[int, str], tuple[list[Event], list[Event]]](lambda: ([], []))
    for side, events in enumerate((call.recorded, replayed_events(call))):
        for event in events:
            kind = "response" if event.kind == "aizuchi" else event.kind
            places[bisect_right(noticed, event.time - 1e-6), kind][side].append(event)
    changes = (
        ChangedDecision(recorded, replayed)
        for sides in places.values()
        for recorded, replayed in zip_longest(*sides)
        if _decision(recorded) != _decision(replayed)
    )
    return sorted(changes, key=lambda change: change.first.time)


def _decision(event: Event | None) -> object:
    """Another processor may round a score's last bit otherwise, and a wait with it."""
    return event and (event.kind, round(event.time, 3), event.text, event.reason, event.transcript)
