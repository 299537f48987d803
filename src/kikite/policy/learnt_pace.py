"""A pace that was learnt from calls: a factor on each wait, from the traits of its ending.

Model folders store a weight for each trait, by name. So the traits are public terms, which keep
their meaning when the rules change, and a new one needs a new model format.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log

from kikite.policy.ending import Ending
from kikite.policy.profiles import Traits

_SUREST = 0.02
#: The length of an ordinary turn, which is where that trait is 0.
_USUAL_CHARS = 12
_LARGEST_EXPONENT = 10.0


@dataclass(frozen=True, slots=True)
class TraitWeights:
    weights: Mapping[str, float]

    def __call__(self, traits: Traits) -> float:
        exponent = sum(self.weights.get(name, 0.0) * value for name, value in traits.items())
        return exp(min(exponent, _LARGEST_EXPONENT))


def learnt_wait_s(ending: Ending, reason: str, wait_s: float, by_ear: bool) -> float:
    """The rules' wait as the learnt pace changes it, within the profile's shortest and longest."""
    pace = ending.pace
    if pace.learnt is None:
        return wait_s
    factor = pace.learnt(_traits(ending, reason, wait_s / pace.patience, by_ear))
    return min(max(wait_s * factor, pace.least_s), pace.limit_s())


def _traits(ending: Ending, reason: str, wait_s: float, by_ear: bool) -> Traits:
    traits = {
        "all": 1.0,
        "wait": log(wait_s),
        "shift": _evidence(ending.scores.shift),
        f"reason:{reason}": 1.0,
    }
    if by_ear:
        traits["by_ear"] = 1.0
    elif intent := ending.read:
        traits["whole"] = _evidence(intent.whole)
        traits[f"asked:{intent.ask}"] = 1.0
        traits["length"] = traits[f"length:{intent.ask}"] = log(
            max(len(ending.heard.text), 1) / _USUAL_CHARS
        )
    return traits


def _evidence(probability: float) -> float:
    """Half the log odds, so that it spans about as much as the other traits."""
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return log(probability / (1 - probability)) / 2
