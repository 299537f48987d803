"""How the words and the ears are joined: a weighted sum of their log odds."""

from dataclasses import dataclass
from math import exp, log

from kikite.folder import ClassWeights
from kikite.scores import SUREST, Scores, log_odds, probability_of, scores_of


@dataclass(frozen=True)
class Blend:
    """The weights where the words cover all the speech. As they cover less, the ears take over."""

    words: float
    ears: float
    bias: float = 0.0

    def mix(self, by_words: float, by_ear: float, covered: float) -> float:
        both = self.words * by_words + self.ears * by_ear + self.bias
        return covered * both + (1 - covered) * by_ear

    def probability(self, by_words: float, by_ear: float, covered: float) -> float:
        return probability_of(self.mix(log_odds(by_words), log_odds(by_ear), covered))


@dataclass(frozen=True)
class Fusion:
    timing: Blend
    trp: Blend
    take: Blend

    def fuse(
        self, by_words: Scores, by_ear: Scores, covered: float, class_weights: ClassWeights
    ) -> Scores:
        pairs = zip(_timing_odds(by_words), _timing_odds(by_ear), strict=True)
        odds = [*(exp(self.timing.mix(words, ear, covered)) for words, ear in pairs), 1.0]
        return scores_of(
            [each / sum(odds) for each in odds],
            self.trp.probability(by_words.trp, by_ear.trp, covered),
            self.take.probability(by_words.take, by_ear.take, covered),
            class_weights,
        )


def _timing_odds(scores: Scores) -> list[float]:
    """The log odds of each kind of response against none."""
    none = max(scores.none, SUREST)
    return [log(max(each, SUREST) / none) for each in (scores.aizuchi, scores.response)]
