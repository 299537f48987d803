"""People chatting with an operated agent: each break inside a turn, and each true end."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from defusedxml import ElementTree
from sklearn.metrics import roc_auc_score

import kikite
from kikite.corpora.tags import transcribed
from kikite.policy.waiting import HOLD_OVER, URGENT
from kikite.text import normalise

_QUICK_S, _SLOW_S = 0.5, 1.0


@dataclass(frozen=True)
class Break:
    prompt: str
    text: str
    ends_turn: bool


def read_breaks(folder: Path) -> Iterator[Break]:
    """The corpus's own exchanges, so that no labelling rule of Kikite's shapes the figure."""
    for path in sorted(folder.rglob("*.eaf")):
        root = ElementTree.parse(path).getroot()
        times = {
            slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")
        }
        tiers = {
            tier.get("TIER_ID"): {
                times[each.get("TIME_SLOT_REF1")]: each[0].text or ""
                for each in tier.iter("ALIGNABLE_ANNOTATION")
            }
            for tier in root.iter("TIER")
        }
        for start, reply in tiers["user_utterance"].items():
            parts = [
                *filter(None, (normalise(transcribed("", part).text) for part in reply.split("|")))
            ]
            prompt = tiers["sys_utterance"].get(start, "")
            for count in range(1, len(parts) + 1):
                yield Break(prompt, "".join(parts[:count]), count == len(parts))


def measure(model: kikite.Model, breaks: list[Break]) -> dict[str, float]:
    ends = np.array([each.ends_turn for each in breaks])
    scores = model.score_many([each.text for each in breaks], [each.prompt for each in breaks])
    turns = [turn_after(model, each) for each in breaks]
    waits = np.array([wait_s for wait_s, _ in turns])
    return {
        "Shift AUC": roc_auc_score(ends, [each.shift for each in scores]),
        f"Breaks with a wait of {_QUICK_S} s or less": np.mean(waits[~ends] <= _QUICK_S),
        f"True ends with a wait over {_SLOW_S} s": np.mean(waits[ends] > _SLOW_S),
        "Median wait at a true end (s)": np.median(waits[ends]),
        "Mean wait at a true end (s)": np.mean(waits[ends]),
    } | false_alarms(turns)


def false_alarms(turns: list[tuple[float, str]]) -> dict[str, float]:
    """For talk in which nobody needs help, and hardly anybody asks for time."""
    return {
        f"{name} in 1,000 pauses": 1000 * np.mean([why == reason for _, why in turns])
        for name, reason in [("Urgent turns", URGENT), ("Holds and waits for thought", HOLD_OVER)]
    }


def turn_after(model: kikite.Model, pause: Break) -> tuple[float, str]:
    """Its wait and reason. The corpus doesn't time its breaks, so each silence runs on."""
    listener = model.listener(sample_rate=None, frequency=0)
    listener.push_agent(True, pause.prompt)
    listener.push_agent(False)
    listener.advance(1.0)
    listener.push_voice(True)
    listener.advance(0.2 + 0.14 * min(len(pause.text), 150))
    end = listener.time
    events = listener.push_voice(False) + listener.push_text(pause.text, final=True)
    turn = (events + listener.advance(listener.longest_wait_s + 1))[0]
    return round(turn.time - end, 6), turn.reason
