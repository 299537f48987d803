"""A loaded model: words and sound in, scores out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE
from kikite.audio.voice import Samples, as_samples
from kikite.errors import KikiteError
from kikite.files import hub
from kikite.folder import BUNDLED, ClassWeights, PaceWeights, folder_digest, read_pace, read_parts
from kikite.listener import Listener
from kikite.listener_options import ListenerOptions
from kikite.model.ears import HEARD_INTO_PAUSE_S, Ears, open_ears
from kikite.model.fusion import Blend
from kikite.model.network import Network, open_network
from kikite.policy.profiles import HOLD_S
from kikite.policy.scheduling import Review
from kikite.scores import MAX_CHARS, Query, Scores, scores_of
from kikite.text import is_japanese, normalise
from kikite.text.intent import Intent
from kikite.text.intent_reader import IntentReader, bundled_reader
from kikite.text.responses import Register

if TYPE_CHECKING:
    from kikite.calls.entries import ModelId

BUILT_IN_PROFILES = ("chat", "interview", "listening")


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable, and shared between threads and listeners. Get one from `load`."""

    folder: Path
    timing: Network = field(repr=False)
    turn: Network = field(repr=False)
    class_weights: ClassWeights
    ears: Ears | None = field(default=None, repr=False)
    intents: IntentReader | None = field(default=None, repr=False)
    #: How much say `intents` has in P(shift), for a reply under the profile `chat`.
    intent_share: float = field(default=0.0, repr=False)
    #: What it has learnt from calls, by profile.
    paces: Mapping[str, PaceWeights] = field(default_factory=dict, repr=False)

    @property
    def profiles(self) -> tuple[str, ...]:
        """The built-in profiles, then any that this model was trained for."""
        heard = self.ears.settings.profiles if self.ears else ()
        return tuple(dict.fromkeys((*BUILT_IN_PROFILES, *self.turn.profiles, *heard)))

    @property
    def has_ears(self) -> bool:
        return self.ears is not None

    @property
    def audio_s(self) -> float:
        return max(self.turn.audio_s, self.ears.audio_s if self.ears else 0)

    def score(
        self, text: str, context: str = "", profile: str = "chat", audio: Samples | None = None
    ) -> Scores:
        """Score the speaker's turn so far. `context` is the other party's last turn.

        `audio` is 16 kHz mono of any length, ending about 100 ms after the speech. With it and no
        `text`, the score is by ear alone. Audio with no sound in it changes nothing.
        """
        self.check_profile(profile)
        text, context = _tail(text), _tail(context or "")
        samples = np.zeros(0, np.float32) if audio is None else as_samples(audio)
        # A turn part that hears audio was trained on audio that ends with the speech.
        speech = samples[: -round(HEARD_INTO_PAUSE_S * RATE)]
        query = Query(text, context, profile, speech if len(speech) else None)
        if not (self.ears and samples[-round(self.audio_s * RATE) :].any()):
            return self.score_queries([query])[0]
        by_ear = self.hear(samples, profile)
        return self.fuse(self.score_queries([query])[0], by_ear, 1.0) if text else by_ear

    def hear(self, audio: NDArray[np.float32], profile: str = "chat") -> Scores:
        """By ear alone, from samples that are already checked."""
        if not self.ears:
            raise KikiteError(f"The model in {self.folder} has no ears.")
        return self.ears.read(self.ears.embed(audio), profile, self.class_weights)

    def fuse(self, by_words: Scores, by_ear: Scores, covered: float) -> Scores:
        """Trust the words as far as they have `covered` the end of the speech, from 0 to 1."""
        if not 0 <= covered <= 1:
            raise KikiteError(f"covered must be from 0 to 1, not {covered}.")
        if not self.ears:
            return by_words
        if covered == 0:
            return by_ear
        return self.ears.settings.fusion.fuse(by_words, by_ear, covered, self.class_weights)

    def score_many(
        self, texts: Iterable[str], contexts: Iterable[str] | None = None, profile: str = "chat"
    ) -> list[Scores]:
        """The same as `score` on each text without audio, but faster."""
        if isinstance(texts, str) or isinstance(contexts, str):
            raise KikiteError("score_many takes lists of texts; use score for a single one.")
        self.check_profile(profile)
        texts = list(texts)
        contexts = [""] * len(texts) if contexts is None else list(contexts)
        if len(texts) != len(contexts):
            raise KikiteError(f"Got {len(texts)} texts but {len(contexts)} contexts.")
        pairs = zip(texts, contexts, strict=True)
        return self.score_queries(
            [Query(_tail(text), _tail(context or ""), profile) for text, context in pairs]
        )

    def score_queries(self, queries: Sequence[Query]) -> list[Scores]:
        """Score text that is already normalised, with audio for a turn part that hears it."""
        if not queries:
            return []
        timing = self.timing.predict(queries)
        turn = timing if self.turn is self.timing else self.turn.predict(queries)
        rows = zip(queries, timing[:, :3].tolist(), turn[:, 3:].tolist(), strict=True)
        return [
            scores_of(classes, *self._turn_odds(query, trp, take), self.class_weights)
            for query, classes, (trp, take) in rows
        ]

    def read_intent(self, text: str, context: str = "") -> Intent | None:
        """What normalised `text` does after `context`. None if neither is Japanese."""
        if self.intents and (is_japanese(context[-8:]) or is_japanese(text[-8:])):
            return self.intents.read(text, context)
        return None

    def _turn_odds(self, query: Query, trp: float, take: float) -> tuple[float, float]:
        """The intent part reads more of the question, so it helps to say if the reply is whole."""
        if not (self.intent_share and query.context and query.profile == "chat"):
            return trp, take
        intent = query.intent or self.read_intent(query.text, query.context)
        if intent is None:
            return trp, take
        blend = Blend(1 - self.intent_share, self.intent_share)
        shift = blend.probability(trp * take, intent.whole, covered=1)
        return max(trp, shift), shift / max(trp, shift)

    def listener(
        self,
        sample_rate: int | None = 16000,
        profile: str = "chat",
        register: Register = "polite",
        frequency: float = 1.0,
        patience: float = 1.0,
        timeout_s: float | None = None,
        early: bool = False,
        urgent: Iterable[str] = (),
        hold_s: float = HOLD_S,
        review: Review | None = None,
        record: str | PathLike[str] | None = None,
    ) -> Listener:
        """Start one conversation. `sample_rate=None` means that there will be no audio.

        `register` is "polite" or "casual". `frequency` multiplies the odds of a listening response
        (0: never). `patience` multiplies the waits, and none is longer than `timeout_s`. `early`
        adds the events `prepare` and `resume`. `urgent` adds phrases that take the turn at once.
        `hold_s` is the longest silence after "one moment". `review(event, transcript)` gives what
        to say in place of each listening response, or None to say nothing. `record` is a folder
        in which to save the call, the user's speech included.
        """
        timing = frequency, patience, timeout_s
        options = ListenerOptions(profile, register, *timing, early, urgent, hold_s, review).named()
        if record is None:
            return Listener(self, sample_rate, **options)
        from kikite.calls.recorder import RecordingListener

        return RecordingListener(self, lambda: self.identity, record, sample_rate, **options)

    @cached_property
    def identity(self) -> "ModelId":
        """By which a recorded call names its model."""
        from kikite.calls.entries import ModelId

        named = None if self.folder == BUNDLED else str(self.folder.absolute())
        return ModelId(named, folder_digest(self.folder))

    def check_profile(self, profile: str) -> None:
        if profile not in self.profiles:
            raise KikiteError(f"Unknown profile {profile!r}. Use {', '.join(self.profiles)}.")


def _tail(text: str) -> str:
    if not isinstance(text, str):
        raise KikiteError(f"Text must be a str, not {type(text).__name__}.")
    # The margin is for the spaces and marks that normalising removes.
    return normalise(text[-5 * MAX_CHARS :])[-MAX_CHARS:]


def load(source: str | PathLike[str] | None = None) -> Model:
    """Load the bundled model, a model folder, or a Hugging Face Hub model (`owner/name`)."""
    folder = locate(source)
    timing, turn, class_weights = read_parts(folder)
    networks = {part: open_network(part.kind, part.folder) for part in {timing, turn}}
    ears = open_ears(turn.ears) if turn.ears else None
    # It changes no score of a folder that has none of its own, and lets its listeners know a hold.
    own = turn.intent if folder != BUNDLED else None
    intents = IntentReader(own) if own else bundled_reader()
    parts = networks[timing], networks[turn], class_weights, ears, intents, turn.intent_share
    return Model(folder, *parts, read_pace(turn.pace).profiles)


def locate(source: str | PathLike[str] | None) -> Path:
    """The folder that `load` would read, downloaded first if `source` is a hub name."""
    if source is None:
        return BUNDLED
    path = Path(source).expanduser()
    if path.exists():
        return path
    if not (isinstance(source, str) and hub.is_hub_name(source)):
        raise KikiteError(f"There is no model folder at {path}.")
    from huggingface_hub import snapshot_download

    with hub.fetching(source, "There is no folder of that name either."):
        return Path(snapshot_download(source, allow_patterns=["*.json", "*.onnx", "*.npz", "*.md"]))
