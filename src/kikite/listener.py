"""One conversation: audio, words and the agent's turns in, events out."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from kikite.audio import RATE
from kikite.audio.voice import Samples, VoiceStream
from kikite.errors import KikiteError
from kikite.events import Event, SetAside
from kikite.listener_options import ListenerOptions, amount, check_flag
from kikite.policy.opinions import Opinions
from kikite.policy.profiles import HOLD_S
from kikite.policy.scheduling import Review, Scheduler
from kikite.policy.turn_taking import held_for_s
from kikite.scores import PauseOpinion, Scorer, Scores
from kikite.text.expectation import read_expectation
from kikite.text.responses import Register, Responder
from kikite.text.spelling import without_spaces
from kikite.tracking import TICK_S
from kikite.tracking.activity import SLOWEST_DETECTOR_S, VoiceActivity
from kikite.tracking.segments import Result, normalised_end
from kikite.tracking.tracker import Tracker


class RecordingState(Protocol):
    """The file that a listener is recording to."""

    path: Path

    @property
    def lost(self) -> str | None:
        """Why the rest of the call is not in the file; None while all of it is."""

    def finish(self) -> None:
        """Record no more, and leave the listener open. The file is whole a moment later."""

    def wait(self, timeout_s: float | None = None) -> bool:
        """After `finish` or `close`: whether the file was closed within that time."""


class Listener:
    """Decides when the agent speaks. Get one from `Model.listener`, for one thread at a time.

    Each call returns the events that fell due during it. A call that raises changes nothing.
    `voice` stands in for the built-in voice detector, as when a benchmark replays its frames.
    """

    #: None unless it was made with `record`.
    recording: RecordingState | None = None

    def __init__(
        self,
        model: Scorer,
        sample_rate: int | None = RATE,
        profile: str = "chat",
        register: Register = "polite",
        frequency: float = 1.0,
        patience: float = 1.0,
        timeout_s: float | None = None,
        voice: VoiceStream | None = None,
        early: bool = False,
        urgent: Iterable[str] = (),
        hold_s: float = HOLD_S,
        review: Review | None = None,
    ) -> None:
        self._model = model
        self._tracker = Tracker()
        self._responder = Responder(register, lambda text: model.read_intent(text, ""))
        self._adopt(
            ListenerOptions(
                profile, register, frequency, patience, timeout_s, early, urgent, hold_s, review
            ),
            0.0,
        )
        self.sample_rate = sample_rate
        if voice is None and sample_rate is not None:
            keep_s = model.audio_s + SLOWEST_DETECTOR_S if model.audio_s else 0.0
            voice = VoiceStream(sample_rate, keep_s)
        self._voice = voice
        self._activity = VoiceActivity(self._tracker, voice, model.audio_s)
        self._closed = False
        self._silent_clock_s = 0.0

    @property
    def time(self) -> float:
        """Stream time: all the seconds of audio pushed and advanced."""
        return round(self._voice.time if self._voice else self._silent_clock_s, 6)

    @property
    def speaking(self) -> bool:
        """Whether the user is speaking. Always False with words alone."""
        return self._tracker.speaking

    @property
    def turn_open(self) -> bool:
        """Whether the user has said something, more than a cough, that no `take_turn` has had."""
        return self._tracker.heard.substantial_at <= self.time

    @property
    def text(self) -> str:
        """The user's turn so far, normalised. Of a long turn, only the end."""
        return self._tracker.heard.text

    @property
    def transcript(self) -> str:
        """The user's turn so far, as the recogniser wrote it."""
        return self._tracker.transcript

    @property
    def new_words(self) -> str:
        """The part of `transcript` that no `take_turn` has carried."""
        return self._tracker.new_words

    @property
    def awaiting_words(self) -> bool:
        """Whether there is speech whose final result may still come."""
        return self._tracker.awaits_words(self.time)

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        """The latest segments that are in no turn, each with its reason."""
        return self._tracker.set_aside

    @property
    def scores(self) -> Scores | None:
        """The model's scores for `text`; None while there is none."""
        return self._opinions.of_words(self._tracker.heard)

    @property
    def pause(self) -> PauseOpinion | None:
        """What the ears and the words make of the user's present pause; None if there is none."""
        return self._opinions.apart(self._tracker.heard, self.time)

    @property
    def holding(self) -> bool:
        """Whether the user has asked for time, or is thinking aloud. An idle prompt should wait."""
        return held_for_s(self._tracker.heard, self._opinions, self._pace) > 0

    @property
    def longest_wait_s(self) -> float:
        """No silence after the user's last sound or words goes unanswered for longer.

        It grows while they are `holding`.
        """
        heard, pace = self._tracker.heard, self._pace
        learnt_s = pace.most_s if pace.learnt else 0.0
        return max(pace.limit_s(heard.lag_s), learnt_s, held_for_s(heard, self._opinions, pace))

    def configure(self, **options: Any) -> list[Event]:
        """Change any option of `Model.listener` but `sample_rate`. The turn so far is kept."""
        self._check_open()
        self._adopt(self._options.changed(**options), self.time)
        return self._run_until(self.time)

    def push_audio(self, samples: Samples) -> list[Event]:
        """Hear mono float32 or int16 samples, or PCM16 bytes, of any length. Moves the clock."""
        self._check_open()
        if self._voice is None:
            raise KikiteError("This listener takes no audio: it was made with sample_rate=None.")
        began = self._voice.time
        frames = self._voice.push(samples)
        if len(samples):
            self._activity.begin_audio(round(began, 6))
        events = []
        for frame in frames:
            time = round(frame.time, 6)
            # Speech at the very moment of a deadline comes first.
            events += self._run_until(time - TICK_S / 2)
            self._activity.hear_frame(frame, time)
        return events + self._run_until(self.time)

    def push_text(self, text: str, final: bool = False, until: float | None = None) -> list[Event]:
        """Hear the recogniser's current segment, which replaces its last interim one.

        `final` commits it. `until` is the stream time that the text covers, where known.
        """
        self._check_open()
        _check_text(text)
        until = None if until is None else amount("until", until)
        self._tracker.check_room(text)
        now = self.time
        written, unheard_s = without_spaces(text), self._activity.unheard_s(now)
        result = Result(written, normalised_end(written), bool(final), until, now, unheard_s)
        self._tracker.hear_text(result)
        self._activity.hear_words(now)
        return self._run_until(now)

    def await_words(self, until: float) -> list[Event]:
        """Say that a final result with this `until` will come, so that no turn is taken before."""
        self._check_open()
        self._tracker.await_words(amount("until", until), self.time)
        return self._run_until(self.time)

    def push_voice(self, speaking: bool) -> list[Event]:
        """Say whether the user is speaking. From now on the built-in detector is not used."""
        self._check_open()
        check_flag("speaking", speaking)
        self._activity.hear_caller(bool(speaking), self.time)
        return self._run_until(self.time)

    def push_agent(self, speaking: bool, text: str = "", expect: str | None = None) -> list[Event]:
        """Say that the agent starts or stops a turn, and what it says.

        `expect` says what the turn asks for, such as "phone" or "digits:4"; without it, that is
        inferred from `text`.

        This is not for listening responses, which the listener already knows of.
        """
        self._check_open()
        check_flag("speaking", speaking)
        _check_text(text)
        before, expected = self._tracker.heard, read_expectation(expect)
        self._tracker.hear_agent(bool(speaking), text, self.time, expected)
        agent = self._tracker.heard.agent
        if agent.start != before.agent.start:
            self._responder.hear(before.text)
        if agent.end != before.agent.end and not speaking:
            self._responder.hear(agent.context)
            # The model remembers the question, so the reply's first pause needn't wait for it.
            self._model.read_intent("", agent.context)
        return self._run_until(self.time)

    def end_turn(self) -> list[Event]:
        """Take the turn now, as when the user presses a button to send it."""
        self._check_open()
        return self._scheduler.end_turn(self.time, "requested")

    def clear_turn(self) -> list[Event]:
        """Discard the turn, and any words that are still to come for its speech."""
        self._check_open()
        self._tracker.clear_turn(self.time)
        return self._run_until(self.time)

    def advance(self, seconds: float) -> list[Event]:
        """Let time pass with no audio."""
        self._check_open()
        seconds = amount("seconds", seconds)
        amount("Stream time", self.time + seconds)
        if self._voice is None:
            self._silent_clock_s += seconds
        else:
            self._voice.skip(seconds)
        return self._run_until(self.time)

    def close(self) -> list[Event]:
        """End the stream, and settle what is pending. Closing again does nothing."""
        if self._closed:
            return []
        self._closed = True
        self._activity.close(self.time)
        return self._scheduler.close(self.time)

    def _adopt(self, options: ListenerOptions, now: float) -> None:
        self._model.check_profile(options.profile)
        self._options, self._pace = options, options.pace(self._model)
        self._opinions = Opinions(self._model, options.profile)
        self._responder.register = options.register
        self._tracker.reconsider(tuple(options.urgent), now)
        self._scheduler = Scheduler(
            self._tracker, self._opinions, self._responder, self._pace, self._reviewer(options)
        )

    def _reviewer(self, options: ListenerOptions) -> Review | None:
        return options.review

    def _run_until(self, time: float) -> list[Event]:
        events = []
        if self._activity.stalls_at <= time:
            events = self._decide_until(self._activity.stalls_at)
            self._activity.stall()
        return events + self._decide_until(time)

    def _decide_until(self, time: float) -> list[Event]:
        """Follows each change in what has been heard."""
        return self._scheduler.run_until(time)

    def _check_open(self) -> None:
        if self._closed:
            raise KikiteError("This listener is closed. Make a new one with model.listener().")


def _check_text(text: str) -> None:
    if not isinstance(text, str):
        raise KikiteError(f"Text must be a str, not {type(text).__name__}.")
