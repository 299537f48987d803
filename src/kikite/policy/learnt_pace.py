"""A pace that was learnt from calls: a factor on each wait, from the traits of its ending.

Model folders store a weight for each trait, by name. So the traits are public terms, which keep
their meaning when the rules change, and a new one needs a new model format.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import exp, log
from zlib import crc32

from kikite.policy.ending import Ending
from kikite.policy.profiles import Traits

_SUREST = 0.02
#: The length of an ordinary turn, which is where that trait is 0.
_USUAL_CHARS = 12
_USUAL_PAUSE_S = 0.6
_PROMPT_CHARS = 12
_KANA_END = re.compile("[ぁ-ん]+$")
_LARGEST_EXPONENT = 10.0


@dataclass(frozen=True, slots=True)
class TraitWeights:
    weights: Mapping[str, float]

    def __call__(self, traits: Traits) -> float:
        exponent = sum(self.weights.get(name, 0.0) * value for name, value in traits.items())
        return exp(min(exponent, _LARGEST_EXPONENT))


def learnt_wait_s(ending: Ending, reason: str, wait_s: float, by_ear: bool) -> float:
    """The rules' wait as the learnt pace changes it."""
    pace = ending.pace
    if pace.learnt is None:
        return wait_s
    factor = pace.learnt(_traits(ending, reason, wait_s / pace.patience, by_ear))
    return min(max(wait_s * factor, pace.least_s), pace.most_s)


def is_specific(trait: str) -> bool:
    """Whether it names one question or one kana ending, of which there are very many."""
    return trait.startswith(("prompt:", "ends:"))


def _traits(ending: Ending, reason: str, wait_s: float, by_ear: bool) -> Traits:
    traits = {
        "all": 1.0,
        "wait": log(wait_s),
        "shift": _evidence(ending.scores.shift),
        f"reason:{reason}": 1.0,
    }
    heard = ending.heard
    if heard.usual_pause_s:
        traits["pauses"] = log(heard.usual_pause_s / _USUAL_PAUSE_S)
    if heard.agent.context:
        # A bot asks the same questions again and again. Models get shared, so only a hash is kept.
        prompt = heard.agent.context[-_PROMPT_CHARS:].encode(errors="replace")
        traits[f"prompt:{crc32(prompt):08x}"] = 1.0
    if by_ear:
        return traits | {"by_ear": 1.0}
    traits.update(dict.fromkeys(_last_sounds(heard.text), 1.0))
    if intent := ending.read:
        traits["whole"] = _evidence(intent.whole)
        traits[f"asked:{intent.ask}"] = 1.0
        length = log(max(len(heard.text), 1) / _USUAL_CHARS)
        traits["length"] = traits[f"length:{intent.ask}"] = length
    return traits


def _last_sounds(text: str) -> Iterator[str]:
    """Particles and inflections by their kana, and anything else only by its script."""
    kana = _KANA_END.search(text[-2:])
    if kana:
        yield from (f"ends:{kana[0]}", f"ends:{kana[0][-1]}")
    else:
        yield "ends:digit" if text[-1:].isnumeric() else "ends:word"


def _evidence(probability: float) -> float:
    """Half the log odds, so that it spans about as much as the other traits."""
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return log(probability / (1 - probability)) / 2
