"""All that a seed settles about a call before it starts."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from benchmarks.calls.script import EXCHANGES, Exchange
from benchmarks.calls.styles import STYLES, Style

LAGS_S = (0.0, 0.2, 0.5, 0.9, 1.5, 3.0, 5.0)
#: What now and then goes wrong with a result: it is held up; a final never comes, or comes twice;
#: an empty one comes in a silence; or words that have no final are corrected after all.
Trouble = Literal["stalls", "drops", "resends", "blanks", "rewrites"]
PROFILES = ("chat", "interview", "listening")


@dataclass(frozen=True)
class Conditions:
    seed: int
    recogniser: str
    lag_s: float
    #: What results give as `until`: nothing, the end of their last word, or the audio read so far.
    until: Literal["none", "words", "audio"]
    #: The silence after which the recogniser ends a segment.
    endpoint_s: float
    spaces: bool
    punctuation: bool
    invents: bool
    #: False for words alone.
    voice: bool
    #: How late the voice detector reports both ends of a sound.
    detector_s: float
    echoes: bool
    profile: str
    morae_per_s: float
    #: Whether the agent speaks after a turn with no words.
    answers_silence: bool
    exchanges: tuple[Exchange, ...]
    trouble: Trouble | None

    @property
    def style(self) -> Style:
        return STYLES[self.recogniser]

    def random(self, purpose: str) -> Random:
        """A series of its own for each party, so that one's draws don't shift another's."""
        return Random(f"{self.seed} {purpose}")


def draw_conditions(seed: int, trouble: Trouble | None = None) -> Conditions:
    """Consecutive seeds go through every pair of recogniser and lag."""
    random = Random(seed)
    by_prompt = {exchange.prompt: exchange for exchange in random.sample(EXCHANGES, 5)}
    return Conditions(
        seed=seed,
        recogniser=list(STYLES)[seed % len(STYLES)],
        lag_s=LAGS_S[seed // len(STYLES) % len(LAGS_S)],
        until=random.choice(("none", "none", "words", "audio")),
        endpoint_s=random.choice((0.1, 0.2, 0.3, 0.5)),
        spaces=random.random() < 0.25,
        punctuation=random.random() < 0.5,
        invents=random.random() < 0.25,
        voice=random.random() < 0.85,
        detector_s=random.choice((0.0, 0.0, 0.1, 0.2)),
        echoes=random.random() < 0.2,
        profile=random.choice(PROFILES),
        morae_per_s=round(random.uniform(5.0, 10.0), 1),
        answers_silence=random.random() < 0.5,
        exchanges=tuple(by_prompt.values()),
        trouble=trouble,
    )
