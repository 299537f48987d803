"""Real audio, however it is divided, and the listener's contract with its caller."""

import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np
import pytest
from engine.talk import RESPONSES, Talk, scripted
from hypothesis import given, settings
from hypothesis import strategies as st

from kikite import KikiteError
from kikite.audio import files
from kikite.replay import AgentTurn, replay
from kikite.word import Word

RATE = 16000
WORDS = [Word("昨日は雨だったけど", 0.5, 1.76), Word("家で本を読みました", 2.4, 3.64)]
SILENCE = np.zeros(3 * RATE, np.float32)


def blocks(samples, sizes):
    start = 0
    for size in cycle(sizes):
        if start >= len(samples):
            return
        yield samples[start : start + size]
        start += size


def heard(samples, rate=RATE, sizes=(4000,), model=None):
    listener = (model or scripted()).listener(sample_rate=rate)
    return replay(listener, WORDS, blocks(samples[: int(4.5 * rate)], sizes), lag_s=0.1).events


def test_audio_and_words_give_an_aizuchi_and_then_a_prompt_turn(speech):
    aizuchi, turn = heard(speech)
    assert (aizuchi.kind, turn.kind) == ("aizuchi", "take_turn")
    assert 1.9 < aizuchi.time < 2.4
    assert 3.75 < turn.time < 4.0


@pytest.mark.parametrize("sizes", [(0, 1, 7), (160,), (512,), (10**6,)])
def test_chunk_size_changes_nothing(speech, sizes):
    assert heard(speech, sizes=sizes) == heard(speech)


@pytest.mark.parametrize("gain", [1, 0.03])
@pytest.mark.parametrize("rate", [8000, 44100, 48000])
def test_rate_and_loudness_change_little(recording, speech, rate, gain):
    events = heard(files.read(recording, rate) * gain, rate)
    expected = heard(speech)
    assert [event.kind for event in events] == [event.kind for event in expected]
    assert [e.time for e in events] == pytest.approx([e.time for e in expected], abs=0.1)


def test_int16_and_bytes_are_the_same_audio(speech):
    pcm = (speech * 32767).astype(np.int16)
    assert Talk(scripted()).audio(pcm).wait(5).events != []
    assert Talk(scripted()).audio(pcm.tobytes()).events == Talk(scripted()).audio(pcm).events


def test_a_short_yes_after_a_long_silence_is_heard(speech):
    talk = Talk(scripted({"はい": (0, 0, 1, 0.99, 0.9)})).audio(np.tile(SILENCE, 10))
    talk.audio(speech[5 * RATE : int(5.35 * RATE)]).text("はい").audio(SILENCE)
    assert [event.time for event in talk.events] == [pytest.approx(30.45, abs=0.1)]


@pytest.fixture
def with_background(speech, demo):
    """The speech 3 s into talk that is 20 dB quieter, and goes on for 20 s."""
    talk = files.read(demo / "story.ogg")[: 20 * RATE]
    mixed = talk * speech[8000:28000].std() / talk.std() / 10
    mixed[3 * RATE : 7 * RATE] += speech[: 4 * RATE]
    return mixed


def test_talk_in_the_background_does_not_hold_the_turn(with_background):
    talk = Talk(scripted()).interim("").audio(with_background[: int(7.2 * RATE)])
    talk.text("".join(word.text for word in WORDS)).audio(with_background[int(7.2 * RATE) :])
    assert [turn.time for turn in talk.turns] == [pytest.approx(7.3, abs=0.2)]


def test_words_of_a_voice_that_was_taken_for_the_background_are_kept(with_background):
    talk = Talk(scripted()).audio(with_background[: 7 * RATE]).text(WORDS[1].text)
    talk.audio(with_background[7 * RATE :]).text("もう一度言ってください").wait(9)
    assert talk.answers[-1].endswith("もう一度言ってください")


def test_words_over_silent_audio_give_no_event():
    talk = Talk(scripted()).audio(SILENCE).text("ご視聴ありがとうございました").audio(SILENCE)
    assert talk.close().events == []


def test_words_pushed_before_all_the_audio_wait_for_it(speech):
    talk = Talk(scripted()).text("".join(word.text for word in WORDS)).audio(speech[:70000])
    assert [event.time for event in talk.turns] == [pytest.approx(3.9, abs=0.1)]


@pytest.mark.parametrize("own_detector", [False, True])
def test_audio_that_stops_in_mid_word_is_settled(speech, own_detector):
    talk = Talk(scripted()).voice(True) if own_detector else Talk(scripted())
    talk.audio(speech[:RATE]).interim("昨日は")
    assert talk.listener.speaking
    assert talk.wait(talk.listener.longest_wait_s).kinds == ["take_turn"]


def test_the_callers_detector_replaces_the_built_in_one(speech):
    assert Talk(scripted()).voice(False).audio(speech).wait(9).events == []


def test_a_network_that_listens_gets_audio_up_to_the_pause(speech):
    def last_audio(sizes):
        model = scripted(audio_s=1.0)
        heard(speech, sizes=sizes, model=model)
        return model.turn.queries[-1].audio

    audio = last_audio((160,))
    assert len(audio) == RATE
    assert np.abs(audio[-RATE // 10 :]).max() > 0.01
    assert np.array_equal(audio, last_audio((10**6,)))


def test_the_audio_of_one_pause_is_not_used_once_speech_resumes(speech):
    model = scripted(audio_s=1.0)
    talk = Talk(model).audio(speech[: 3 * RATE]).interim("昨日は雨だったけど家で")
    assert talk.listener.scores
    assert model.turn.queries[-1].audio is None


def test_replay_plays_the_agents_turns_and_keeps_the_scores():
    words = [*WORDS, Word("うん", 5.0, 5.2)]
    played = replay(
        scripted().listener(), words, agent_turns=[AgentTurn(4.2, 7)], lag_s=0.2, with_scores=True
    )
    assert [event.kind for event in played.events] == ["aizuchi", "take_turn", "user_backchannel"]
    assert [moment.time for moment in played.moments] == pytest.approx([1.96, 3.84])
    assert played.moments[1].scores.trp > 0.9


def test_listeners_on_many_threads_equal_their_solo_runs(bundled, speech):
    def run(index):
        listener = bundled.listener(profile=bundled.profiles[index % 3])
        return replay(listener, WORDS, blocks(speech, (320,)), lag_s=index / 20).events

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(8))) == [run(index) for index in range(8)]


def test_a_long_conversation_takes_no_more_memory(bundled):
    talk = Talk(bundled)

    def used_after(exchanges):
        for count in range(exchanges):
            talk.say(f"{count}日に行ったんですけど").wait(0.6).say("休みでした").wait(3)
            talk.agent(True, f"{count}日ですね").say("うん").wait(1).agent(False).events.clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    used_after(1)
    tracemalloc.start()
    try:
        # The same words again, since the model keeps a bounded cache of those it has met.
        before = used_after(150)
        assert used_after(150) - before < 20_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("call", "arguments", "cause"),
    [
        ("push_audio", [np.full(600, np.nan, np.float32)], "NaN"),
        ("push_audio", [np.zeros((600, 2), np.float32)], "stereo"),
        ("push_audio", [b"\0\0\0"], "half a sample"),
        ("advance", [-1], "negative"),
        ("advance", [float("nan")], "finite"),
        ("advance", ["1"], "number"),
        ("push_text", ["別の話", True, -1], "until"),
        ("push_text", [None], "str"),
        ("push_voice", ["no"], "True or False"),
        ("push_agent", [True, None], "str"),
    ],
)
def test_bad_input_names_its_cause_and_does_no_harm(speech, call, arguments, cause):
    harmed, clean = (Talk(scripted()).audio(speech[:RATE]).interim("昨日は") for _ in range(2))
    with pytest.raises(KikiteError, match=cause):
        getattr(harmed.listener, call)(*arguments)
    assert harmed.audio(speech[RATE:]).close().events == clean.audio(speech[RATE:]).close().events


@pytest.mark.parametrize(
    "options",
    [{"profile": "x"}, {"register": "x"}, {"frequency": -1}, {"patience": 0}, {"sample_rate": 1}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(KikiteError, match=next(iter(options)).replace("_", " ")):
        scripted().listener(**options)


def test_calls_that_cannot_work_say_why():
    listener = scripted().listener(sample_rate=None)
    with pytest.raises(KikiteError, match="sample_rate"):
        listener.push_audio(SILENCE)
    listener.close()
    with pytest.raises(KikiteError, match="closed"):
        listener.advance(1)


def test_a_huge_advance_returns_the_exact_deadline():
    assert (
        Talk(scripted()).say("私は").wait(1e300).events
        == Talk(scripted()).say("私は").wait(9).events
    )


TEXTS = st.sampled_from(
    ["", "うん", "はい", "えーと", "行きました", "行きましたけど", "待って", "？"]
)
CALLS = st.one_of(
    st.tuples(st.just("text"), TEXTS, st.booleans(), st.none() | st.integers(0, 9)),
    st.tuples(st.just("voice"), st.booleans()),
    st.tuples(st.just("agent"), st.booleans(), TEXTS),
    st.tuples(st.just("wait"), st.integers(0, 30).map(lambda tenths: tenths / 10)),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(CALLS, max_size=30))
def test_any_calls_give_ordered_events_that_suit_who_has_the_floor(calls):
    talk, stepped, agent_speaking = Talk(scripted()), Talk(scripted()), False
    for name, *arguments in calls:
        seen, began = len(talk.events), talk.listener.time
        getattr(talk, name)(*arguments)
        for part in [[arguments[0] / 7]] * 7 if name == "wait" else [arguments]:
            getattr(stepped, name)(*part)
        agent_speaking = arguments[0] if name == "agent" else agent_speaking
        for event in talk.events[seen:]:
            assert began <= event.time <= talk.listener.time
            assert (event.kind in ("yield_turn", "user_backchannel")) == agent_speaking
            assert bool(event.text) == (event.kind in RESPONSES)
            assert event.reason
            assert 0 <= event.probability <= 1
    assert talk.events == stepped.events
    talk.voice(False).agent(False).wait(talk.listener.longest_wait_s + 0.7)
    assert talk.listener.close() == []
