"""Every system under every condition, on the same silences."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.turn_end import listening, smart_turn, tradeoff
from benchmarks.turn_end.listening import Words
from benchmarks.turn_end.podcast import TalkPause, as_recording, is_found
from benchmarks.turn_end.recordings import MAX_WAIT_S, Recording, record, stops_short
from benchmarks.turn_end.tradeoff import Silences, System
from kikite.audio import RATE
from kikite.corpora.sources.common_voice import Clip, speaker_folds
from recipes.ears.augmentation import TELEPHONE_RATE

BUDGETS = (0.05, 0.1, 0.2)
PLOTTED_BUDGETS = (0.02, 0.035, 0.05, 0.075, 0.1, 0.125, 0.15, 0.2, 0.25, 0.3)
#: Up to where the shortest wait outlasts most pauses, as Smart Turn's longest delay does.
PATIENCES = (0.3, 0.4, 0.55, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7, 2.0, 2.4, 3.0, 3.6, 4.3, 5.0)
TIMER, SMART_TURN = "Silence timer", smart_turn.NAME
MAIN_WORDS = Words("true", 0.2)
LATE_S = 0.5
BY_EAR, WITH_WHISPER = "Kikite, audio alone", "Kikite, Whisper's words 200 ms late"
LISTENERS = {
    BY_EAR: Words("none"),
    WITH_WHISPER: Words("whisper", 0.2),
    "Kikite, true words 200 ms late": MAIN_WORDS,
}
LATE_LISTENERS = {
    "Kikite, Whisper's words 500 ms late": Words("whisper", LATE_S),
    "Kikite, true words 500 ms late": Words("true", LATE_S),
}
WIDEBAND, FINISHED, TELEPHONE = "16 kHz", "Finished sentences", "8 kHz µ-law"
CASCADE, HINDSIGHT = "All wait 500 ms for words", "With hindsight"
TALK = "Podcast, with hindsight"


@dataclass(frozen=True)
class Point:
    """One system at one budget. The intervals are paired with Smart Turn."""

    budget: float
    wait_s: float
    cut_offs: float
    ratio: float
    ratio_interval: list[float]
    extra_cut_offs_interval: list[float]


@dataclass(frozen=True)
class Row:
    condition: str
    system: str
    points: list[Point]


@dataclass(frozen=True)
class Comparison:
    speakers: int
    #: Ends and pauses, by condition.
    counts: dict[str, tuple[int, int]]
    rows: list[Row]
    #: The mean wait and cut-offs with no settings, by system: on the clips, then on the podcast.
    defaults: dict[str, list[tuple[float, float]]]


def compare(
    clips: Sequence[Clip], talk: Sequence[TalkPause], cache: Path
) -> tuple[Comparison, list[Recording]]:
    folds = speaker_folds(clips)
    wide = [record(clip, RATE) for clip in clips]
    narrow = [record(clip, TELEPHONE_RATE) for clip in clips]
    silences, by_phone = _silences(wide, folds), _silences(narrow, folds)
    unfinished = [stops_short(r.clip) for r in wide for _ in r.silences]
    finished = replace(silences, used=~(silences.ends & unfinished))
    peer_scores = smart_turn.probabilities(wide, cache)
    peers = _peers(peer_scores)
    listeners = {name: _listener(wide, folds, words) for name, words in LISTENERS.items()}
    systems = peers | listeners
    late = {name: _listener(wide, folds, words) for name, words in LATE_LISTENERS.items()}
    cascade = {name: replace(each, least_wait_s=LATE_S) for name, each in (peers | late).items()}
    phone_systems = _peers(smart_turn.probabilities(narrow, cache))
    phone_systems[BY_EAR] = _listener(narrow, folds, LISTENERS[BY_EAR])
    talk_scores = smart_turn.remembered((each.audio for each in talk), RATE, cache)
    in_talk, talk_listeners = _talk(talk)
    rows = [
        *_rows(WIDEBAND, systems, silences),
        *_rows(HINDSIGHT, systems, replace(silences, hindsight=True)),
        *_rows(CASCADE, cascade, silences),
        *_rows(FINISHED, {name: systems[name] for name in phone_systems}, finished),
        *_rows(TELEPHONE, phone_systems, by_phone),
        *_rows(TALK, _peers(talk_scores) | talk_listeners, in_talk),
    ]
    conditions = {WIDEBAND: silences, FINISHED: finished, TELEPHONE: by_phone, TALK: in_talk}
    read = _defaults(peer_scores, listeners | late, silences)
    talked = _defaults(talk_scores, talk_listeners, in_talk)
    comparison = Comparison(
        speakers=len(folds),
        counts={name: (int(s.ends.sum()), int(s.pauses.sum())) for name, s in conditions.items()},
        rows=rows,
        defaults={name: [each[name] for each in (read, talked) if name in each] for name in read},
    )
    return comparison, wide


def _talk(talk: Sequence[TalkPause]) -> tuple[Silences, dict[str, System]]:
    """There are too few episodes to choose settings on some and measure on others."""
    recordings, episodes = list(map(as_recording, talk)), [each.episode for each in talk]
    lengths_s = np.array([each.length_s for each in talk])
    found = np.array(list(map(is_found, recordings)))
    silences = Silences(lengths_s, np.array(episodes), np.zeros(len(talk)), found, hindsight=True)
    folds = dict.fromkeys(episodes, 0)
    names = (BY_EAR, WITH_WHISPER)
    return silences, {name: _listener(recordings, folds, LISTENERS[name]) for name in names}


def _defaults(
    peer_scores: np.ndarray, listeners: Mapping[str, System], silences: Silences
) -> dict[str, tuple[float, float]]:
    waits = {SMART_TURN: smart_turn.default_waits(peer_scores)}
    waits |= {name: each.candidates[PATIENCES.index(1.0)] for name, each in listeners.items()}
    return {name: silences.measure(each) for name, each in waits.items()}


def _silences(recordings: Sequence[Recording], folds: Mapping[str, int]) -> Silences:
    speakers = [r.clip.speaker for r in recordings for _ in r.silences]
    return Silences(
        length_s=np.array([silence.length_s for r in recordings for silence in r.silences]),
        speaker=np.array(speakers),
        fold=np.array([folds[speaker] for speaker in speakers]),
        used=np.ones(len(speakers), bool),
    )


def _peers(smart_turn_scores: np.ndarray) -> dict[str, System]:
    return {
        TIMER: tradeoff.timer(len(smart_turn_scores)),
        SMART_TURN: tradeoff.thresholded(smart_turn_scores),
    }


def _listener(recordings: Sequence[Recording], folds: Mapping[str, int], words: Words) -> System:
    def run(row: int, timeout_s: float, fold: int | None) -> np.ndarray:
        waits = []
        for recording in recordings:
            if fold in (None, folds[recording.clip.speaker]):
                *pauses, end = listening.waits(recording, words, PATIENCES[row], timeout_s)
                # An end that is never answered costs as much as any wait can.
                waits += [*pauses, min(end, MAX_WAIT_S)]
        return np.array(waits)

    print(f"Listening at {recordings[0].rate} Hz: {words}", file=sys.stderr)
    return System(np.array([run(row, MAX_WAIT_S, None) for row in range(len(PATIENCES))]), run)


def _rows(condition: str, systems: Mapping[str, System], silences: Silences) -> list[Row]:
    print(f"Cross-validating: {condition}", file=sys.stderr)
    plotted = (TIMER, SMART_TURN, BY_EAR, WITH_WHISPER) if condition == WIDEBAND else ()
    rows = [Row(condition, name, []) for name in systems]
    for budget in PLOTTED_BUDGETS if plotted else BUDGETS:
        names = systems if budget in BUDGETS else plotted
        waits = {name: tradeoff.cross_validate(systems[name], silences, budget) for name in names}
        peer = waits[SMART_TURN]
        for row in rows:
            if row.system in waits:
                wait_s, cut_offs = silences.measure(waits[row.system])
                ratio = wait_s / silences.measure(peer)[0]
                intervals = tradeoff.paired_intervals(waits[row.system], peer, silences)
                row.points.append(Point(budget, wait_s, cut_offs, ratio, *intervals))
    return rows
