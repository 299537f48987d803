"""A script and its recording, played through a real Listener."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE, files
from kikite.audio.voice import Ipu, find_ipus
from kikite.commands.listen.inputs import Progress, Recording, Transcript
from kikite.commands.listen.pace import aloud
from kikite.commands.listen.passages import Script, choose_speaker, make_script
from kikite.errors import KikiteError
from kikite.events import Event
from kikite.listener import Listener
from kikite.pauses import PauseNote
from kikite.replay import AgentTurn, Moment, replay
from kikite.text import normalise
from kikite.text.overlap import is_backchannel
from kikite.text.questions import wants_answer

PEAKS_PER_S = 50


@dataclass(frozen=True, slots=True)
class Playback:
    """All that came of listening to one file."""

    script: Script
    events: Sequence[Event]
    moments: Sequence[Moment]
    pauses: Sequence[PauseNote]
    duration_s: float
    recording: Recording | None
    #: The recording's loudest sample in each `1 / PEAKS_PER_S` of a second.
    peaks: NDArray[np.float32]
    #: What the user should know about the result.
    notes: tuple[str, ...]

    @property
    def level(self) -> float:
        """The peak of loud speech, which a click or a knock doesn't set."""
        return max(float(np.quantile(self.peaks, 0.99)), 1e-4)


def hear(
    listener: Listener,
    transcript: Transcript | None,
    recording: Recording | None,
    progress: Progress,
    *,
    speaker: str | None = None,
    with_scores: bool = False,
) -> Playback:
    script, notes = Script(), ["With no words, the decisions rest on sound and silence alone."]
    channel = None
    if transcript:
        speaker = choose_speaker(transcript.utterances, speaker)
        channel = transcript.channel(speaker, recording.path) if recording else None
        script, notes = _time(transcript, speaker, recording, channel, progress)
    words = [replace(word, text=aloud(word.text)) for word in script.words]
    peaks = [np.zeros(0, np.float32)]
    audio = None
    if recording:
        audio = noting_peaks(files.read_blocks(recording.path, RATE, channel), peaks)
        if script.others and channel is None:
            audio = _speaker_alone(audio, script)
    last_s = max((word.end for word in words), default=0.0)
    length_s = max(last_s, recording.duration_s if recording else 0.0) or float("inf")
    result = replay(
        listener,
        words,
        audio,
        agent_turns=_agent_turns(script),
        with_scores=with_scores,
        with_pauses=with_scores,
        on_progress=lambda time: progress("Listening", min(time / length_s, 1.0)),
    )
    all_peaks = np.concatenate(peaks)
    if recording and words and words[-1].start > len(all_peaks) / PEAKS_PER_S:
        notes.append("The transcript goes on after the recording ends. Do they belong together?")
    duration_s = max([result.duration_s, *(other.end for other in script.others)])
    return Playback(
        script,
        result.events,
        result.moments,
        result.pauses,
        duration_s,
        recording,
        all_peaks,
        tuple(notes),
    )


def _time(
    transcript: Transcript,
    speaker: str,
    recording: Recording | None,
    channel: int | None,
    progress: Progress,
) -> tuple[Script, list[str]]:
    utterances, notes = transcript.utterances, list(transcript.notes)
    ipus: list[Ipu] = []
    if recording and not all(utterance.words for utterance in utterances):
        ipus = find_ipus(recording.blocks(progress, "Finding the speech", RATE, channel))
        if not ipus:
            raise KikiteError(f"There is no speech in {recording.path}.")
    if not utterances[0].timed:
        basis = "the recording's pauses" if recording else "a typical speaking pace"
        notes.append(f"The text has no times, so they are estimated from {basis}.")
    script = make_script(utterances, speaker, ipus)
    if script.others:
        notes.append(
            f"Listening to {speaker or 'the unnamed speaker'}; others stand for the agent."
        )
    return script, notes


def _agent_turns(script: Script) -> Iterator[AgentTurn]:
    """What the others say, but for their own listening responses, which are no turns."""
    asked = False
    for passage in script.passages:
        if passage.speaker == script.speaker:
            asked = wants_answer(passage.text)
        elif asked or not is_backchannel(normalise(passage.text)):
            yield AgentTurn(passage.start, passage.end, passage.text)


def noting_peaks(
    blocks: Iterable[NDArray[np.float32]], peaks: list[NDArray[np.float32]]
) -> Iterator[NDArray[np.float32]]:
    for block in blocks:
        starts = np.arange(0, len(block), RATE // PEAKS_PER_S)
        peaks.append(np.maximum.reduceat(np.abs(block), starts))
        yield block


def _speaker_alone(
    blocks: Iterable[NDArray[np.float32]], script: Script
) -> Iterator[NDArray[np.float32]]:
    """Silence the others where they speak alone, as a live agent's echo canceller would."""
    others = script.others
    audible = np.ones(round(max(other.end for other in others) * PEAKS_PER_S) + 1, bool)
    for spans, value in ((others, False), (script.words, True)):
        for span in spans:
            audible[round(span.start * PEAKS_PER_S) : round(span.end * PEAKS_PER_S)] = value
    position = 0
    for block in blocks:
        steps = (position + np.arange(len(block))) // (RATE // PEAKS_PER_S)
        yield block * audible.take(steps, mode="clip")
        position += len(block)
