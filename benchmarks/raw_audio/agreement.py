"""Transcripts and their labels, against what was assembled."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.raw_audio.assembly import TrueUnit
from kikite import corpora
from kikite.corpora.raw.pairing import CHANNEL_NAMES
from kikite.text import normalise

#: How far an IPU's end may be from the true one, and a response's boundary from its onset.
_END_S, _ONSET_S = 0.15, 1.0
_RESPONSES = ("aizuchi", "response")


def agreement(
    conversations: Sequence[corpora.Conversation], truths: Mapping[str, Sequence[TrueUnit]]
) -> dict[str, object]:
    """Precision and recall, then counts. A conversation that was refused counts as all missed."""
    by_name = {each.name: each for each in conversations}
    tally: Counter[str] = Counter()
    for name, truth in truths.items():
        conversation = by_name.get(name, corpora.Conversation(name, ()))
        turns = corpora.label([conversation]).turns
        for side, speaker in enumerate(CHANNEL_NAMES):
            own = [unit for unit in truth if unit.side == side]
            heard = [unit for unit in truth if unit.side != side and unit.kind in _RESPONSES]
            _count_speech([u for u in conversation.utterances if u.speaker == speaker], own, tally)
            own_turns = [turn for turn in turns if turn.speaker == speaker]
            # Nobody speaks after the last IPU, so it has no label.
            _count_ends(own_turns, [unit for unit in own if unit is not truth[-1]], tally)
            _count_endings(own_turns, own, tally)
            _count_responses(own_turns, heard, tally)

    def share(part: str, whole: str) -> float:
        return round(tally[part] / max(1, tally[whole]), 3)

    kinds = ("speech", "shift", "hold", "response")
    return {
        **{k: (share(f"right {k}", f"found {k}"), share(f"right {k}", f"true {k}")) for k in kinds},
        "response_class": share("right class", "right response"),
        "trp": share("right trp", "matched trp"),
        "sentence_endings": share("right ending", "true ending"),
        "character_errors": share("edits", "characters"),
        "counts": {kind: tally[f"true {kind}"] for kind in kinds[1:]},
    }


def _count_speech(
    said: Sequence[corpora.Utterance], truth: Sequence[TrueUnit], tally: Counter[str]
) -> None:
    found, true = (
        {tick for each in spans for tick in range(round(100 * each.start), round(100 * each.end))}
        for spans in (said, truth)
    )
    tally.update({"found speech": len(found), "true speech": len(true)})
    tally["right speech"] += len(found & true)
    written, spoken = (normalise("".join(each.text for each in own)) for own in (said, truth))
    tally.update({"edits": _edit_distance(written, spoken), "characters": len(spoken)})


def _count_ends(
    turns: Sequence[corpora.Turn], truth: Sequence[TrueUnit], tally: Counter[str]
) -> None:
    for kind, shift in (("shift", True), ("hold", False)):
        found = [ipu.end for turn in turns for ipu in turn.ipus if ipu.point.shift is shift]
        true = [unit.end for unit in truth if unit.kind == kind]
        tally.update({f"found {kind}": len(found), f"true {kind}": len(true)})
        tally[f"right {kind}"] += sum(any(abs(a - b) <= _END_S for b in found) for a in true)


def _count_endings(
    turns: Sequence[corpora.Turn], truth: Sequence[TrueUnit], tally: Counter[str]
) -> None:
    """Whether a sentence's end, and no other pause, is a TRP, and has its last two characters."""
    spoken = [unit for unit in truth if unit.kind not in _RESPONSES]
    heard = [(ipu, turn.heard(ipu.point)) for turn in turns for ipu in turn.ipus]
    sentence = ""
    for unit, following in zip(spoken, [*spoken[1:], None], strict=False):
        sentence = unit.text or sentence
        ends = following is None or bool(following.text)
        tally["true ending"] += ends
        for ipu, text in heard:
            if abs(ipu.end - unit.end) <= _END_S:
                tally.update({"matched trp": 1, "right trp": int(ipu.point.trp == ends)})
                tally["right ending"] += ends and text.endswith(normalise(sentence)[-2:])


def _count_responses(
    turns: Sequence[corpora.Turn], truth: Sequence[TrueUnit], tally: Counter[str]
) -> None:
    found = [point for turn in turns for point in turn.points if point.timing in _RESPONSES]
    tally.update({"found response": len(found), "true response": len(truth)})
    for unit in truth:
        nearest = min(found, key=lambda point: abs(point.time - unit.start), default=None)
        if nearest and abs(nearest.time - unit.start) <= _ONSET_S:
            found.remove(nearest)
            tally.update({"right response": 1, "right class": int(nearest.timing == unit.kind)})


def _edit_distance(one: str, other: str) -> int:
    steps, letters = np.arange(len(other) + 1), np.array(list(other))
    row = steps
    for count, letter in enumerate(one, 1):
        best = np.minimum(row[1:] + 1, row[:-1] + (letters != letter))
        row = np.minimum.accumulate(np.concatenate([[count], best]) - steps) + steps
    return int(row[-1])
