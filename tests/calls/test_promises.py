"""Seeded calls through the real listener. `python -m benchmarks.calls --show SEED` prints one."""

import pytest

import kikite
from benchmarks.calls.checker import broken, check
from benchmarks.calls.conditions import LAGS_S, draw_conditions
from benchmarks.calls.playing import RememberingModel, play
from benchmarks.calls.styles import STYLES

#: Six calls for each pair of recogniser and lag.
CALLS = [draw_conditions(seed) for seed in range(6 * len(STYLES) * len(LAGS_S))]


@pytest.fixture(scope="module")
def model():
    return RememberingModel.of(kikite.load())


@pytest.mark.parametrize("recogniser", STYLES)
def test_no_call_breaks_a_promise(model, recogniser):
    calls = [conditions for conditions in CALLS if conditions.recogniser == recogniser]
    assert {conditions.lag_s for conditions in calls} == set(LAGS_S)
    breaches = {conditions.seed: broken(play(model, conditions)[0]) for conditions in calls}
    assert {seed: found for seed, found in breaches.items() if found} == {}


RARE_CALLS = {
    "an echo is put down to the sound of a late yes": 1_216_525,
    "interim words seem to reach over the sound of a late yes": 1_408_599,
    "the first words are 5 s late, and short enough to be a faint yes": 1_406_154,
    "the caller quotes what had echoed": 1_401_229,
    "a backchannel follows a long answer, with the lag unknown": 1_413_796,
    "an echo opens like an unanswered draft": 1_407_749,
    "a final holds an echo and two groups of digits": 1_407_874,
    "interim words stop one sound short of the end": 1_005_701,
    "a late yes begins with an interim result of one letter": 1_600_402,
    "an unanswered draft sounds like the middle of the next words": 1_601_589,
    "words follow an echo closely, before any final has come": 1_602_803,
    "an early yes follows a listening response, with the lag misjudged": 1_608_351,
    "a group of digits comes twice, with the lag misjudged": 1_611_803,
    "an invention comes while a short answer awaits its words": 1_611_951,
    "a sentence grows slowly after a backchannel that had no final": 1_810_339,
    "the call's first words are put down to a noise": 1_815_561,
    "a yes comes at the usual lag, just as the next turn echoes": 1_812_437,
    "a faint yes shares a final with an invention": 2_004_150,
    "a yes ends too soon to be the echo of a listening response": 2_009_050,
    "a faint yes comes late, before any words have shown the lag": 2_015_158,
    "an early yes is put down to a noise just before it": 2_214_787,
    "a faint yes is added to a backchannel in the first turn": 2_412_648,
    "the invention that opened a waiting correction comes again": 2_413_669,
    "a faint yes is put down to a noise that finals would long have passed": 2_600_852,
    "a faint yes comes late, just as the next turn echoes": 2_615_683,
    "a faint yes comes late, just after a noise": 1_613_344,
    "an invention takes the sound of two like groups of digits": 2_802_303,
    "a faint yes is put down to the first instant of an echo": 2_808_295,
    "a yes with no sound comes just after Kikite's own": 3_001_346,
    "a yes ends before the detector notices it": 3_002_223,
    "a faint yes is put down to a noise older than any lag": 3_012_443,
    "other words take the sound of a yes, and so hide the lag": 3_219_980,
    "a late yes comes just before the next sound": 3_414_739,
    "a part that was taken for a rewrite comes again behind the first": 3_416_825,
}


@pytest.mark.parametrize("seed", RARE_CALLS.values(), ids=RARE_CALLS)
def test_no_rare_call_breaks_a_promise(model, seed):
    assert not broken(play(model, draw_conditions(seed))[0])


def test_few_calls_have_a_turn_taken_on_a_wrong_guess(model):
    calls = [conditions for conditions in CALLS if not conditions.style.repeats_finals]
    guessed_wrong = [conditions for conditions in calls if check(play(model, conditions)[0])]
    assert len(guessed_wrong) <= 0.03 * len(calls)


def test_remembered_scores_change_no_call(model):
    for conditions in CALLS[:5]:
        assert play(model, conditions)[0].turns == play(kikite.load(), conditions)[0].turns
