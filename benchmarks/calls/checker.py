"""The promises, checked against what the caller said and not against the listener's own account."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import inf
from typing import Literal, get_args

from benchmarks.calls.matching import letters, match, spellings
from benchmarks.calls.record import AgentSpeech, CallRecord, TakenTurn
from benchmarks.calls.sounds import Sound

Promise = Literal["lost", "cut", "order", "twice", "part", "respelt", "dead", "slow stop"]
#: Where the input could mean either of two things, the listener guessed wrong and lost nothing.
Guess = Literal["early", "said again"]

#: The agent must stop within this much unbroken speech, if no words can come to tell of it.
STOP_WITHIN_S = 1.0
_ROUNDING_S = 0.02
#: An `until` this close to the end of the speech is as close as a fading sound lets it be.
_FADING_S = 0.11
#: How long after a listening response the same word, with no time of its own, may be its echo.
_ECHO_S = 2.0


@dataclass(frozen=True)
class Breach:
    promise: Promise | Guess
    detail: str


def broken(record: CallRecord) -> list[Breach]:
    return [breach for breach in check(record) if breach.promise in get_args(Promise)]


def check(record: CallRecord) -> list[Breach]:
    """Broken promises, and wrong guesses."""
    return [
        *_check_words(record),
        *_check_wholeness(record),
        *_check_revisions(record),
        *_check_liveness(record),
        *_check_stopping(record),
    ]


def answered_turns(record: CallRecord) -> list[TakenTurn]:
    """The turns that stand in the agent's history at the end of the call.

    A turn replaces any that the agent has not yet begun to answer. A revised one replaces the last
    in any case.
    """
    history: list[TakenTurn] = []
    for _, group in groupby(record.turns, lambda turn: _speeches_before(record, turn.time)):
        turns = list(group)
        if history and turns[0].reason == "revised":
            history.pop()
        history.append(turns[-1])
    return history


def overlaps(record: CallRecord) -> Iterator[tuple[AgentSpeech, float, float, float]]:
    """Each speech that the caller talked over: that stretch's start and end, and the yield."""
    stretches: list[list[float]] = []
    for word in record.sounds:
        if word.source != "meant":
            continue
        if stretches and word.start <= stretches[-1][1]:
            stretches[-1][1] = word.end
        else:
            stretches.append([word.start, word.end])
    for speech in record.speeches:
        stop = next((time for time in record.yields if speech.start <= time <= speech.end), inf)
        for start, end in stretches:
            if start < min(speech.end, stop) and speech.start < end:
                yield speech, max(start, speech.start), min(end, speech.end), stop


def arrivals(record: CallRecord) -> dict[Sound, float]:
    """When each word first reached the listener whole."""
    return {word: result.time for result in reversed(record.results) for word in result.words}


def _speeches_before(record: CallRecord, time: float) -> int:
    return sum(speech.start < time or speech.end <= time for speech in record.speeches)


def _required_words(record: CallRecord) -> set[Sound]:
    conditions = record.conditions
    required = {word for word in record.sounds if word.needs_answer}
    if not conditions.voice and conditions.until == "none":
        # With no sign of when it was said, a late はい over the agent can only be a backchannel.
        required -= {
            word
            for word, time in arrivals(record).items()
            if word.source == "assent"
            and any(word.start < each.start <= time <= each.end for each in record.speeches)
        }
        required -= {
            word
            for word, time in arrivals(record).items()
            if any(said == word.text and 0 <= time - at <= _ECHO_S for at, said in record.responses)
        }
    # Nor can one that the detector first reports once the agent has begun another turn.
    required -= {
        word
        for word in required
        if word.source == "assent"
        and any(0 <= each.start - word.start <= conditions.detector_s for each in record.speeches)
    }
    if conditions.style.finals == "none":
        # The same interim text again, for a word that the detector missed, is no news at all.
        pairs = pairwise(record.results)
        unchanged = (after for before, after in pairs if before.text == after.text)
        required -= {word for result in unchanged for word in result.words if word.faint}
    if conditions.style.finals == "last" and not conditions.style.memory_s:
        for result in record.results:
            if result.final and not required.isdisjoint(result.words):
                required.update(word for word in result.words if word.source != "noise")
    return required


def _check_words(record: CallRecord) -> Iterator[Breach]:
    answered = "".join(turn.transcript for turn in answered_turns(record))
    words = [sound for sound in record.sounds if sound.text]
    found = match(answered, words, _required_words(record))
    surplus = list(found.surplus)
    for word in found.missing:
        detail = f"{word.text}, said at {word.start:.2f}"
        places = [
            (index, form)
            for index, piece in enumerate(surplus)
            for form in spellings(word)
            if form in piece
        ]
        if places:
            index, form = places[0]
            surplus[index] = surplus[index].replace(form, "", 1)
            yield Breach("order", detail)
        else:
            yield Breach("lost" if word.needs_answer else "cut", detail)
    # What is left of a word that was lost is no second answer.
    remains = "/".join(letters(f"{word.text}{word.draft}") for word in found.missing)
    # A final that opens with the last one's words is also what a caller who repeats them gives.
    repeats = record.conditions.style.repeats_finals
    yield from (
        Breach("said again" if repeats else "twice", piece)
        for piece in surplus
        if piece not in remains
    )


def _check_wholeness(record: CallRecord) -> Iterator[Breach]:
    arrived = arrivals(record)
    for turn in record.turns:
        coming = [
            word
            for word in record.sounds
            if word.source == "meant"
            and word.end + record.conditions.detector_s + _ROUNDING_S < turn.time
            and turn.time + _ROUNDING_S < arrived.get(word, inf)
        ]
        # An urgent turn doesn't wait. The other checks see that the rest gets a turn of its own.
        hurried = turn.reason == "urgent"
        if turn.transcript and coming and not hurried and _could_know(record, turn.time, coming[0]):
            kind: Promise | Guess = "part" if _was_told(record, turn.time, coming[-1]) else "early"
            yield Breach(kind, f"at {turn.time:.2f}, before {coming[0].text} arrived")


def _could_know(record: CallRecord, time: float, word: Sound) -> bool:
    """Whether anything that the listener had been given showed that the word was on its way."""
    conditions = record.conditions
    results = [result for result in record.results if result.time <= time]
    if not conditions.voice:
        # The segment is still open, and this recogniser has been seen to close its segments.
        if not any(result.final for result in results) or results[-1].final:
            return False
        begun = set(results[-1].words)
        return any(word in each.words and begun & set(each.words) for each in record.results)
    # The voice detector heard it. Either `until` falls short, or an earlier turn showed the lag.
    earlier = _speeches_before(record, word.start)
    return conditions.until != "none" or any(
        turn.transcript and _speeches_before(record, turn.time) < earlier for turn in record.turns
    )


def _was_told(record: CallRecord, time: float, word: Sound) -> bool:
    """Whether the listener knew that the word was on its way, and needed no guess.

    It heard the speech, `until` fell short of it, and the lag was no longer than any it had seen.
    """
    results = [result for result in record.results if result.time <= time]
    if not record.conditions.voice or not results or results[-1].until is None:
        return False
    lag_s = max(result.time - (result.until or 0) for result in results)
    slack_s = _FADING_S + (0.4 if results[-1].final else 0)
    return word.end - results[-1].until > slack_s and time - word.end < lag_s


def _check_revisions(record: CallRecord) -> Iterator[Breach]:
    def plain(text: str) -> str:
        text = letters(text)
        for word in record.sounds:
            if word.respelt:
                text = text.replace(*spellings(word))
        return text

    for index, turn in enumerate(record.turns):
        if turn.reason == "revised":
            before = answered_turns(replace(record, turns=record.turns[:index]))
            if (
                before
                and turn.transcript
                and plain(before[-1].transcript) == plain(turn.transcript)
            ):
                yield Breach("respelt", f"revised at {turn.time:.2f} with no change of words")


def _check_liveness(record: CallRecord) -> Iterator[Breach]:
    last_turn = record.turns[-1].time if record.turns else -inf
    last_word = max((word.start for word in _required_words(record)), default=-inf)
    if not record.finished or last_turn < last_word:
        yield Breach("dead", "the caller waited in vain, and hung up")
    elif record.speeches and record.speeches[-1].cut_off:
        yield Breach("dead", f"the agent stopped at {record.speeches[-1].end:.2f} for good")


def _check_stopping(record: CallRecord) -> Iterator[Breach]:
    conditions = record.conditions
    if not conditions.voice or conditions.echoes or conditions.style.every_s < inf:
        return
    for _, start, end, stop in overlaps(record):
        deadline = start + conditions.detector_s + STOP_WITHIN_S + _ROUNDING_S
        if deadline < min(end, stop):
            yield Breach("slow stop", f"the caller spoke over the agent from {start:.2f}")
