"""What a model is asked, and what it answers. The engine knows a model by this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import exp, log
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from kikite.folder import ClassWeights, PaceWeights
from kikite.text.intent import Intent

Label = Literal["aizuchi", "response", "none"]
LABELS: tuple[Label, Label, Label] = ("aizuchi", "response", "none")

#: No network looks further back, so the cost of a score doesn't grow with the turn.
MAX_CHARS = 200
#: No probability is taken to be nearer to 0 or 1.
SUREST = 1e-5


@dataclass(frozen=True, slots=True)
class Query:
    """One moment of decision. Both texts are normalised; `audio` is 16 kHz and ends there."""

    text: str
    context: str = ""
    profile: str = "chat"
    audio: NDArray[np.float32] | None = None
    #: What `read_intent` gave, if the caller has it already.
    intent: Intent | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Scores:
    """What a listener would do at a pause, going by the words, the sound or both."""

    aizuchi: float
    response: float
    none: float
    label: Label
    trp: float
    take: float

    @property
    def shift(self) -> float:
        """The probability that the turn passes to the listener here."""
        return self.trp * self.take


@dataclass(frozen=True, slots=True)
class PauseOpinion:
    """The scores for the silence that began at `start`, before they are fused."""

    start: float
    #: None without audio, or without ears.
    by_ear: Scores | None
    #: None until words reach the end of the speech.
    by_words: Scores | None


def log_odds(probability: float) -> float:
    probability = min(max(probability, SUREST), 1 - SUREST)
    return log(probability / (1 - probability))


def probability_of(log_odds: float) -> float:
    return 1 / (1 + exp(min(-log_odds, 700)))


def scores_of(
    timing: Sequence[float], trp: float, take: float, class_weights: ClassWeights
) -> Scores:
    """`timing` holds the probabilities of the three `LABELS`."""
    aizuchi, response, none = timing
    label = LABELS[max(range(3), key=lambda index: timing[index] * class_weights[index])]
    return Scores(aizuchi, response, none, label, trp, take)


class Scorer(Protocol):
    @property
    def class_weights(self) -> ClassWeights: ...

    @property
    def paces(self) -> Mapping[str, PaceWeights]:
        """What it has learnt from calls, by profile."""
        ...

    @property
    def has_ears(self) -> bool: ...

    @property
    def audio_s(self) -> float:
        """How much of the audio before a pause `hear` wants, and a query should bring."""
        ...

    def check_profile(self, profile: str) -> None: ...

    def score_queries(self, queries: Sequence[Query]) -> list[Scores]: ...

    def read_intent(self, text: str, context: str) -> Intent | None:
        """Of normalised texts. None if the model can't tell."""
        ...

    def hear(self, audio: NDArray[np.float32], profile: str) -> Scores:
        """By ear alone. `audio` is 16 kHz, and ends about 100 ms after the speech."""
        ...

    def fuse(self, by_words: Scores, by_ear: Scores, covered: float) -> Scores:
        """`covered`, from 0 to 1, is how far the words are known to cover the end of the speech."""
        ...
