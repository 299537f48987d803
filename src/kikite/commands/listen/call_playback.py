"""A recorded call, replayed for `kikite listen`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kikite.audio import RATE, files
from kikite.calls.call_file import CallFile
from kikite.calls.changes import ChangedDecision, changes_of, replayed_events
from kikite.calls.entries import LOSSES
from kikite.calls.rerun import Rerun, heard_audio, rerun
from kikite.calls.watching import WatchedListener
from kikite.commands.listen import pace
from kikite.commands.listen.inputs import Progress, Recording
from kikite.commands.listen.passages import Passage, Script
from kikite.commands.listen.playback import Playback, noting_peaks
from kikite.errors import KikiteError
from kikite.evaluation.call_shelf import CallModels
from kikite.events import Event
from kikite.model import Model, load
from kikite.pauses import PauseNote, PauseWatcher
from kikite.replay import Moment
from kikite.word import Word

CALLER, AGENT = "caller", "agent"
#: A WAV file holds no more at 48 kHz.
_LONGEST_SOUND_H = 12


@dataclass(frozen=True, slots=True)
class CallPlayback:
    rerun: Rerun
    changes: Sequence[ChangedDecision]
    playback: Playback


def hear_call(
    call: CallFile,
    named_model: Model | None,
    settings: Mapping[str, Any],
    progress: Progress,
    wav: Path | None = None,
) -> CallPlayback:
    """With `wav`, a place for its audio, the playback has all that a report or a mix needs."""
    own = CallModels(*filter(None, [named_model])).of(call)
    model, notes = named_model or own or load(), _Notes()
    replayed = rerun(call, model, settings, observer=notes if wav else None)
    changes, peaks, recording = changes_of(replayed), [np.zeros(0, np.float32)], None
    if wav and replayed.has_audio:
        recording = _as_recording(replayed, wav)
        for _ in noting_peaks(recording.blocks(progress, "Reading the audio", RATE), peaks):
            pass
    playback = Playback(
        _script(replayed),
        replayed_events(replayed),
        notes.moments,
        notes.pauses,
        replayed.duration_s,
        recording,
        np.concatenate(peaks),
        tuple(_verdict(replayed, changes, model is own, bool(named_model or settings))),
    )
    return CallPlayback(replayed, changes, playback)


class _Notes:
    """Keeps the scores after each change of the words, and in each pause."""

    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self.pauses: list[PauseNote] = []
        self._watcher: PauseWatcher | None = None
        self._text = ""

    def __call__(self, listener: WatchedListener, events: Sequence[Event]) -> None:
        self._watcher = self._watcher or PauseWatcher(listener)
        self.pauses += self._watcher.look(events)
        if listener.text != self._text and (scores := listener.scores):
            self.moments.append(Moment(listener.time, len(self.moments), scores))
        self._text = listener.text


def _as_recording(call: Rerun, path: Path) -> Recording:
    if call.duration_s > _LONGEST_SOUND_H * 3600:
        raise KikiteError(
            f"{call.call.path} lasts over {_LONGEST_SOUND_H} hours: too long to play."
        )
    files.write_wav(path, heard_audio(call.call), call.call.opening.sample_rate or RATE)
    return Recording.open(path)


def _script(call: Rerun) -> Script:
    said = [(CALLER, each.text, each.start, each.end) for each in call.words if each.kept]
    said += ((AGENT, each.text or "…", each.start, each.end) for each in call.agent_turns)
    passages = (
        Passage(
            who, tuple(pace.spread(pace.phrases(text), start, end, 0)) or (Word(text, start, end),)
        )
        for who, text, start, end in said
    )
    return Script(tuple(sorted(passages, key=lambda passage: passage.start)), CALLER)


def _verdict(
    call: Rerun, changes: Sequence[ChangedDecision], own_model: bool, asked: bool
) -> Iterator[str]:
    if call.lost:
        yield f"The recording stops at {call.duration_s:.1f} s: {LOSSES[call.lost]}."
    if not (own_model or asked):
        named = call.call.opening.model.folder or "another release's bundled model"
        yield f"It was recorded with {named}, which has changed or gone. Name that with --model."
    if not changes:
        yield f"The replay gives the same {len(call.recorded):,} events as the call."
        return
    yield (
        f"Decisions that differ from the call's: {len(changes):,}. The caller and the agent don't "
        "react in a replay: each shows what would have been decided then, not what would follow."
    )
    if own_model and not asked:
        yield f"The call was recorded by other code, of Kikite {call.call.opening.release}."
    if call.unreviewed:
        yield f"Responses that the call's review hook never saw: {call.unreviewed:,}."
