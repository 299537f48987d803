"""However late the words come, each is answered, once, and with the rest of its turn."""

import pytest
from engine.talk import Talk, call, scripted

from kikite import KikiteError

FIRST, SECOND = "二時に予約してください", "やっぱり五時にしてください"
LAGS_S = [0.1, 0.5, 0.9, 1.5, 3, 5]


def known_call(lag_s, **options):
    """One exchange has shown the recogniser's lag."""
    talk = call(**options).late("予約を変更してください", lag_s=lag_s).answer()
    talk.events.clear()
    return talk


@pytest.mark.parametrize("profile", ["chat", "interview", "listening"])
@pytest.mark.parametrize("until", [False, True])
@pytest.mark.parametrize("lag_s", LAGS_S[1:])
def test_two_sentences_are_one_turn(lag_s, until, profile):
    talk = known_call(lag_s, profile=profile).late(FIRST, SECOND, lag_s=lag_s, until=until)
    assert talk.wait(9).answers == [FIRST + SECOND]


@pytest.mark.parametrize("lag_s", [0.5, 0.9, 1.5, 2.3])
def test_so_are_the_first_two_of_a_call(lag_s):
    assert call().late(FIRST, SECOND, lag_s=lag_s).wait(9).answers == [FIRST + SECOND]


@pytest.mark.parametrize("lag_s", LAGS_S)
def test_whole_words_are_answered_as_they_come(lag_s):
    assert known_call(lag_s).late(FIRST, lag_s=lag_s).wait(9).waited <= max(lag_s, 0.3)


def test_the_longest_wait_grows_with_the_lag_but_never_past_the_timeout():
    assert known_call(0.2).listener.longest_wait_s == 2.5
    assert known_call(4).listener.longest_wait_s > 4
    assert known_call(4, timeout_s=2).late(FIRST, lag_s=4).answers == ["", FIRST]


@pytest.mark.parametrize("lag_s", [3, 8])
@pytest.mark.parametrize("agent_starts", [False, True])
def test_words_that_come_after_the_longest_wait_get_a_turn(lag_s, agent_starts):
    talk = (
        call().sound(1.3).wait(2.6).agent(agent_starts).wait(lag_s - 2.6).text("出口はどこですか")
    )
    talk.agent(False).wait(9)
    assert talk.kinds == ["take_turn", *["yield_turn"] * agent_starts, "take_turn"]
    assert [(turn.reason, turn.transcript) for turn in talk.turns] == [
        ("no_words", ""),
        ("revised", "出口はどこですか"),
    ]


def test_words_spoken_just_before_the_agent_starts_stop_it_and_are_kept():
    talk = (
        call().late("えびです", lag_s=0.3).wait(2.5).sound(0.4).agent(True).wait(0.3).text("かに")
    )
    talk.agent(False).late("それから桃もです", lag_s=0.3).wait(9)
    assert talk.kinds == ["take_turn", "yield_turn", "take_turn"]
    assert talk.answers == ["えびです", "かにそれから桃もです"]


@pytest.mark.parametrize("pause_s", [0, 3])
def test_a_segment_that_the_agent_talks_over_stays_whole(pause_s):
    talk = call().sound(1).interim("やっぱり五時").wait(pause_s).voice(True).agent(True).wait(1)
    talk.agent(False).voice(False).text(SECOND).wait(9)
    assert talk.answers[-1] == talk.turns[-1].new_words == SECOND


def test_an_announcement_is_left_to_end_and_the_question_is_answered_after_it():
    talk = call().sound(1.2).text("空いていますか").agent(True, "録音しています。").wait(2)
    assert talk.events == []
    assert talk.agent(False).answers == ["空いていますか"]


@pytest.mark.parametrize("with_voice", [True, False])
@pytest.mark.parametrize("agent_starts", [True, False])
@pytest.mark.parametrize(
    ("interim", "final"),
    [
        ("解約したい", "解約したくないです。"),
        ("一時でお願いします", "七時でお願いします。"),
        ("3日でお願いします", "3時でお願いします"),
        ("行きます", "行けます"),
        ("1.5キロです", "15キロです"),
        ("行きました", "行きましたか"),
    ],
)
def test_a_final_that_changes_the_words_revises_the_turn(interim, final, agent_starts, with_voice):
    talk = (
        call().late("すみません", lag_s=0.1).sound(1.4)
        if with_voice
        else Talk(scripted()).text("すみません")
    )
    talk.interim(interim).wait(2.5).agent(agent_starts).wait(0.2).text(final).agent(False).wait(9)
    assert talk.kinds[-2 - agent_starts :] == [
        "take_turn",
        *["yield_turn"] * agent_starts,
        "take_turn",
    ]
    revised = talk.turns[-1]
    assert (revised.reason, revised.transcript, revised.new_words) == (
        "revised",
        "すみません" + final,
        final,
    )


@pytest.mark.parametrize(
    ("interim", "final"),
    [
        ("二百万円です", "2,000,000円です。"),
        ("三万五千円です", "¥35,000です"),
        ("二千二十八年三月十五日です", "2028/03/15です"),
        ("三時半にしてください", "3:30にして下さい"),
        ("ゼロ八ゼロです", "080です"),
        ("りんごをみっつ", "リンゴを三つ。"),
        ("えーと きょう うかがいます", "今日伺います"),
        ("wifiはありますか", "Wi-Fiはありますか？"),
        ("あしたわたしが行きます", "明日私が行きます"),
        ("五十パーセントです", "50%です"),
    ],
)
def test_a_final_that_only_respells_them_gives_no_event(interim, final):
    talk = call().sound(2).interim(interim).wait(2.5).agent(True).wait(0.2).text(final)
    assert talk.agent(False).wait(9).kinds == ["take_turn"]


def test_once_finals_follow_they_are_waited_for():
    talk = call().sound(1.4).interim(FIRST).wait(0.5).text(FIRST).answer()
    talk.sound(1.4).interim("解約しました").wait(0.9).text("解約しましたか").wait(9)
    assert talk.answers == [FIRST, "解約しましたか"]


def test_interim_words_that_have_proved_right_are_trusted():
    talk, waits = call(), []
    for _ in range(6):
        talk.events.clear()
        waits.append(talk.sound(1.5).interim(FIRST).wait(0.9).text(FIRST).answer().waited)
    assert waits[-1] == waits[0] < waits[1]


def test_interim_words_that_come_once_a_second_are_waited_for():
    talk = call().voice(True).wait(0.6).interim("予約 を").wait(1).interim("予約 を 解約 し ました")
    talk.voice(False).wait(0.9).text("予約 を 解約 し ました か 。").wait(9)
    assert talk.answers == ["予約を解約しましたか。"]


@pytest.mark.parametrize("final", [True, False])
@pytest.mark.parametrize(
    "interims",
    [
        [["来週の"], ["予約を"], ["変更"], ["でき"], ["ますか"]],
        [
            ["来週の"],
            ["来週の", "予約"],
            ["来週の予約を", "変更"],
            ["来週の予約を変更", "できますか"],
        ],
        [["らいし"], ["来週の予約"], ["来週の予約を変更できますか"]],
    ],
    ids=["deltas", "parts", "rewritten"],
)
def test_interim_words_in_any_form_give_one_whole_turn(interims, final):
    talk, whole = call().voice(True), "来週の予約を変更できますか"
    for results in interims:
        talk.wait(2 / len(interims))
        for text in results:
            talk.interim(text)
    talk.voice(False).wait(0.5)
    assert (talk.text(whole) if final else talk).wait(9).answers == [whole]


def test_a_final_that_takes_only_the_opening_of_the_interim_words():
    talk = call().sound(3).interim(FIRST + SECOND).wait(0.1).text(FIRST).wait(0.3).text(SECOND)
    assert talk.wait(9).answers == [FIRST + SECOND]


@pytest.mark.parametrize("with_voice", [True, False])
def test_finals_that_repeat_the_earlier_ones_are_answered_once(with_voice):
    talk = call() if with_voice else Talk(scripted())
    for seconds, text in [(0.9, "来週の予約を"), (1.2, "来週の予約を変更できますか")]:
        (talk.sound(seconds) if with_voice else talk.wait(seconds)).text(text).wait(0.3)
    assert talk.wait(9).answers == ["来週の予約を変更できますか"]


@pytest.mark.parametrize("with_voice", [True, False])
@pytest.mark.parametrize(
    "said", [("080", "5566", "5566"), ("12", "1234です"), ("はい", "はいお願いします")]
)
def test_words_that_are_said_again_are_all_kept(said, with_voice):
    talk = call().late(*said, lag_s=0.6) if with_voice else Talk(scripted())
    for text in () if with_voice else said:
        talk.wait(1).text(text)
    assert talk.wait(9).answers[-1] == "".join(said)


@pytest.mark.parametrize("with_voice", [True, False])
@pytest.mark.parametrize(
    "finals", [("080", "0805566", "08055661234"), ("080", "5566", "55661234")], ids=str
)
def test_a_number_is_whole_whether_or_not_finals_repeat(finals, with_voice):
    talk, said = call() if with_voice else Talk(scripted()), 0
    cumulative = finals[1].startswith(finals[0])
    for text in finals:
        seconds = 0.24 * (len(text) - said)
        (talk.sound(seconds) if with_voice else talk.wait(seconds)).wait(0.2).text(text).wait(0.4)
        said = len(text) * cumulative
    assert talk.wait(9).answers[-1] == (finals[-1] if cumulative else "".join(finals))


def test_a_long_speech_with_no_news_is_one_turn():
    story = "それで駅まで歩きました" * 20
    assert call().sound(35).wait(0.5).text(story).wait(9).answers == [story]


def test_promised_words_are_waited_for():
    talk = call().sound(1.5).text(FIRST, until=2.5).sound(0.5)
    talk.listener.await_words(3.0)
    assert talk.wait(12).text("やめて", until=3.0).wait(9).answers == [FIRST + "やめて"]
    talk.answer().sound(0.5).listener.await_words(talk.listener.time)
    assert len(talk.wait(29).turns) == 1
    assert len(talk.wait(2).turns) == 2


def test_a_turn_that_goes_on_tells_its_new_words_apart():
    talk = call().late(FIRST, lag_s=0.1).wait(1).late(SECOND, lag_s=0.1).wait(1)
    assert talk.answers == [FIRST, FIRST + SECOND]
    assert [turn.new_words for turn in talk.turns] == [FIRST, SECOND]


def test_speech_stays_out_of_what_is_logged():
    talk = call().text("ご視聴ありがとうございました").wait(1).late(FIRST, lag_s=0.1).wait(1)
    assert talk.answers == [FIRST]
    assert talk.asides == [("ご視聴ありがとうございました", "no_sound")]
    assert repr([talk.events, talk.listener.set_aside]).isascii()


def test_a_turn_that_never_ends_is_refused_before_any_of_it_is_lost():
    talk, pushed = Talk(scripted()), ""
    with pytest.raises(KikiteError, match="100,000 characters"):
        for count in range(200):
            talk.text(text := f"{count}番目の" + "話" * 1000)
            pushed += text
    assert talk.wait(9).answers == [pushed]


@pytest.mark.parametrize("final", [FIRST, "三時に予約してください。"])
def test_a_cleared_turn_stays_cleared_when_its_words_come(final):
    talk = call().sound(1.5).interim(FIRST[:6])
    talk.listener.clear_turn()
    assert talk.wait(0.5).text(final).wait(9).events == []
    assert talk.late(SECOND, lag_s=0.5).wait(9).answers == [SECOND]
    assert {reason for _, reason in talk.asides} == {"cleared"}


def test_the_last_moment_of_a_cleared_turn_is_no_new_one():
    talk = call().voice(True).wait(1.5).interim(FIRST)
    talk.listener.clear_turn()
    assert talk.wait(0.1).voice(False).wait(9).events == []


def test_a_sentence_that_joins_a_delivered_segment_is_its_only_new_words():
    talk = call().sound(0.8).interim("月曜日です").wait(2.6)
    talk.sound(1.5).interim("月曜日ですすみません水曜日でした").wait(9)
    assert [turn.new_words for turn in talk.turns] == ["月曜日です", "すみません水曜日でした"]


def test_the_caller_may_end_the_turn():
    talk = call().sound(1).text("予約の件で")
    assert talk.listener.turn_open
    (turn,) = talk.listener.end_turn()
    assert (turn.reason, turn.transcript) == ("requested", "予約の件で")
    assert not talk.listener.turn_open
    assert talk.wait(9).events == talk.listener.end_turn() == []


def test_slow_interim_words_wait_for_a_last_sound_that_until_has_passed():
    talk = call().sound(1.5).wait(0.9).interim(FIRST, until=2.5).text(FIRST, until=2.5).answer()
    end = talk.sound(1.2).listener.time
    talk.wait(0.9).interim("解約しました", until=end).wait(0.2).interim("解約しましたか", until=end)
    assert talk.wait(0.1).text("解約しましたか", until=end).wait(9).answers[1:] == [
        "解約しましたか"
    ]
