"""The benchmark's measures can fail."""

from dataclasses import replace

from benchmarks.raw_audio.agreement import agreement
from benchmarks.raw_audio.assembly import TrueUnit
from kikite import corpora

TRUTH = [
    TrueUnit(0, 0.0, 2.0, "hold", "駅に着きました。"),
    TrueUnit(1, 2.1, 2.4, "aizuchi", "うん"),
    TrueUnit(0, 2.6, 4.0, "shift", "切符を買いました。"),
    TrueUnit(1, 4.5, 6.0, "shift", "私は家にいました。"),
]


def measured(units):
    said = (corpora.Utterance(("left", "right")[u.side], u.text, u.start, u.end) for u in units)
    return agreement([corpora.Conversation("talk", tuple(said))], {"talk": TRUTH})


def test_the_truth_agrees_with_itself():
    figures = measured(TRUTH)
    assert {figures[kind] for kind in ("speech", "shift", "hold", "response")} == {(1, 1)}
    assert (figures["character_errors"], figures["sentence_endings"], figures["trp"]) == (0, 1, 1)


def test_a_misheard_aizuchi_costs_a_hold_and_a_response():
    figures = measured([replace(u, text="天使") if u.text == "うん" else u for u in TRUTH])
    assert (figures["shift"], figures["hold"], figures["response"]) == ((0.333, 1), (0, 0), (0, 0))
    assert figures["character_errors"] == round(2 / 25, 3)
