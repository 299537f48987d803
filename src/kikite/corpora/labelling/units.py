"""Utterances regrouped into inter-pausal units, and who holds the floor in each."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise

from kikite.audio.voice import IPU_GAP_S
from kikite.corpora.conversation import Utterance
from kikite.corpora.labelling.forms import ResponseClass
from kikite.text import normalise
from kikite.text.overlap import is_backchannel, is_exclamation
from kikite.text.questions import wants_answer

#: Longer speech than this is a contribution of its own, not a listening response.
MAX_RESPONSE_CHARS = 20
# 1.3 - 1.1 falls just short of 0.2.
_SLACK_S = 1e-6


@dataclass(slots=True)
class Unit:
    """An inter-pausal unit, or one whole utterance where there are no times."""

    parts: list[Utterance]
    text: str
    end: float | None

    @property
    def speaker(self) -> str:
        return self.parts[0].speaker

    @property
    def start(self) -> float | None:
        return None if self.end is None else self.parts[0].start

    @property
    def transcript(self) -> str:
        return "".join(part.text for part in self.parts)

    @property
    def given_class(self) -> ResponseClass | None:
        """The user's own class. An utterance that has one is a unit by itself."""
        return self.parts[0].response_class


@dataclass(slots=True)
class Floor:
    """The units of one turn, and what others said meanwhile.

    Each response comes with the number of the turn's units that began before it.
    """

    units: list[Unit]
    responses: list[tuple[int, Unit]] = field(default_factory=list)
    #: Units of others that lie wholly under this turn, but are no listening responses.
    talked_over: int = 0


def find_units(utterances: Sequence[Utterance]) -> list[Unit]:
    """Cut and join each speaker's speech at silences of 200 ms. In order of onset."""
    placed: list[tuple[float, Unit]] = []
    latest: dict[str, Unit] = {}
    clock = 0.0
    for utterance in utterances:
        for part in _cut_at_pauses(utterance):
            unit = latest.get(part.speaker)
            if part.start is None or part.end is None:
                unit = latest[part.speaker] = Unit([part], "", None)
                placed.append((clock, unit))
                continue
            clock = part.start
            joins = not (part.response_class or (unit and unit.given_class))
            if joins and unit and unit.end is not None and not _is_pause(unit.end, part.start):
                unit.parts.append(part)
                unit.end = max(unit.end, part.end)
            else:
                latest[part.speaker] = Unit([part], "", part.end)
                placed.append((clock, latest[part.speaker]))
    for _, unit in placed:
        unit.text = normalise(" ".join(part.text for part in unit.parts))
    return [unit for _, unit in sorted(placed, key=lambda pair: pair[0])]


def _is_pause(end: float, start: float) -> bool:
    return start - end >= IPU_GAP_S - _SLACK_S


def _cut_at_pauses(utterance: Utterance) -> Iterator[Utterance]:
    words = utterance.words
    if not words or utterance.response_class:
        yield utterance
        return
    pauses = [i for i, (a, b) in enumerate(pairwise(words), 1) if _is_pause(a.end, b.start)]
    gold = utterance.bunsetsu if len(utterance.bunsetsu) == len(words) else ()
    offsets = [0, *accumulate(len(word.text) for word in words)]
    marks = sorted(utterance.trp_times)
    mark_cuts = [0, *(bisect_left(marks, words[index].start) for index in pauses), len(marks)]
    for piece, (first, last) in enumerate(pairwise([0, *pauses, len(words)])):
        start, end = offsets[first], offsets[last]
        yield replace(
            utterance,
            text=utterance.text[start:end],
            breaks=tuple(offset - start for offset in utterance.breaks if start < offset < end),
            responses=tuple(
                replace(response, offset=response.offset - start)
                for response in utterance.responses
                if start < max(response.offset, 1) <= end
            ),
            start=words[first].start,
            end=words[last - 1].end,
            words=words[first:last],
            bunsetsu=gold[first:last],
            trp=utterance.trp and last == len(words),
            trp_times=tuple(marks[mark_cuts[piece] : mark_cuts[piece + 1]]),
        )


def leaves_the_floor(unit: Unit, held: Unit, from_listener: bool) -> bool:
    """Whether `unit` leaves the floor with the speaker of `held`, should that speaker go on."""
    remarks = len(unit.text) <= MAX_RESPONSE_CHARS and (
        from_listener
        or (unit.end is not None and (is_exclamation(unit.text) or echoes(unit.text, held.text)))
    )
    listens = is_backchannel(unit.text) or (remarks and not wants_answer(unit.transcript))
    return listens and not wants_answer(held.transcript)


def echoes(text: str, earlier: str) -> bool:
    """軽井沢に and 軽井沢ですね repeat the speaker's words back."""
    repeated = text.removesuffix("ね").removesuffix("です")
    return len(repeated) >= 2 and repeated in earlier[-2 * MAX_RESPONSE_CHARS :]


def take_turns(
    units: Sequence[Unit],
    listeners: Sequence[str],
    written: bool,
    may_be_response: Callable[[Unit, Unit, bool], bool] = leaves_the_floor,
) -> list[Floor]:
    """Give each unit to a turn, as the speaker's own or as a listener's response.

    `may_be_response` is asked only where the file doesn't say.
    """
    if written:
        return [Floor(list(run)) for _, run in groupby(units, key=lambda unit: unit.speaker)]
    floors: list[Floor] = []
    # What others said since the floor holder last spoke. It is a response if the holder goes on.
    waiting: list[Unit] = []
    for unit in units:
        stated = [True if part.response_class else part.acknowledges for part in unit.parts]
        if not floors:
            floors += [] if stated[0] else [Floor([unit])]
            continue
        floor = floors[-1]
        held = floor.units[-1]
        if unit.speaker == held.speaker:
            floor.responses += [(len(floor.units), response) for response in waiting]
            waiting = []
            floor.units.append(unit)
        elif unit.end is not None and held.end is not None and unit.end <= held.end:
            if stated[0] or (stated[0] is None and len(unit.text) <= MAX_RESPONSE_CHARS):
                floor.responses.append((len(floor.units), unit))
            else:
                floor.talked_over += 1
        elif all(stated) or (
            set(stated) == {None}
            and may_be_response(unit, held, unit.speaker in listeners and len(waiting) < 2)
        ):
            waiting.append(unit)
        else:
            _pass_floor(floors, waiting, unit)
            waiting = []
    if waiting:
        floors[-1].responses += [(len(floors[-1].units), response) for response in waiting]
    return floors


def _pass_floor(floors: list[Floor], waiting: list[Unit], unit: Unit) -> None:
    """`unit` takes the floor. The new speaker's own はい just before it opens the new turn."""
    floor = floors[-1]
    held = floor.units[-1]
    opening: list[Unit] = []
    for earlier in waiting:
        overlaps = earlier.start is not None and held.end is not None and earlier.start < held.end
        if earlier.speaker == unit.speaker and not overlaps and not earlier.given_class:
            opening.append(earlier)
        else:
            floor.responses.append((len(floor.units), earlier))
    floors.append(Floor([*opening, unit]))
