"""Which of the turn ends in recorded calls were pauses, cut short by the agent's voice.

A silence is a turn's end, with a chance that its traits give, or else a pause of some length. Long
waits show how long pauses last, and so what short waits hid. It is a mixture cure model, fitted by
EM. It supposes no length of pause that was never seen.
"""

import numpy as np

from kikite.calls.outcomes import GOING_ON_S
from kikite.evaluation.bootstrap import Floats

_BIN_S = 0.25
LENGTHS_S = np.arange(_BIN_S / 2, 8, _BIN_S)
#: Someone who was about to speak can't give way any sooner after the agent has begun.
_REACTION_S = 0.35
#: The first rounds take every seeming end for a real one.
_FIRST_ROUNDS, _ROUNDS = 6, 30


def hidden_pauses(traits: Floats, paused_s: Floats, agent_s: Floats) -> Floats:
    """For each silence and each of `LENGTHS_S`, the chance that it was such a pause, unseen.

    Both times are from the silence's start. `paused_s` is infinite where the turn seemed over.
    """
    ended = np.isinf(paused_s)
    bins = (paused_s[~ended] / _BIN_S).astype(int).clip(0, len(LENGTHS_S) - 1)
    seen = np.bincount(bins, minlength=len(LENGTHS_S))
    # A caller may give way to the agent; one who goes on much later seems to be answering it.
    too_late = _later_than(agent_s + GOING_ON_S)
    may_yield = _later_than(agent_s + _REACTION_S) - too_late
    talked_over = (paused_s > agent_s + _REACTION_S)[~ended].sum()

    hidden = np.zeros((len(ended), len(LENGTHS_S)))
    weights, yielding = np.zeros(traits.shape[1]), 0.5
    for done in range(_FIRST_ROUNDS + _ROUNDS):
        weights += _newton_step(traits, ended - hidden.sum(axis=1), weights)
        if done < _FIRST_ROUNDS:
            continue
        over, lengths = _chances(traits, weights), seen + hidden.sum(axis=0)
        paused = np.outer(ended * (1 - over), lengths / max(lengths.sum(), 1))
        yielded = paused * yielding * may_yield
        hidden = yielded + paused * too_late
        # Given that the caller was not heard to go on.
        unheard = (over + hidden.sum(axis=1))[:, None]
        hidden, gave_way = hidden / unheard, (yielded / unheard).sum()
        yielding = (gave_way + 1) / (gave_way + talked_over + 2)
    return hidden


def _later_than(times_s: Floats) -> Floats:
    """For each time, the share of each bin that lies after it."""
    return ((LENGTHS_S - times_s[:, None]) / _BIN_S + 0.5).clip(0, 1)


def _chances(traits: Floats, weights: Floats) -> Floats:
    return 1 / (1 + np.exp(-(traits @ weights).clip(-30, 30)))


def _newton_step(traits: Floats, ends: Floats, weights: Floats) -> Floats:
    """Of a logistic regression with a ridge."""
    chances = _chances(traits, weights)
    curvature = (traits.T * chances * (1 - chances)) @ traits + np.eye(len(weights))
    slope = traits.T @ (ends - chances) - weights
    return np.asarray(np.linalg.solve(curvature, slope), np.float64)
