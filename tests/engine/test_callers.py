"""Requests that trail off, dictation, holds and cries for help, with the bundled model."""

from dataclasses import replace

import pytest
from engine.talk import Talk, scripted

from kikite import KikiteError

PROFILES = ["chat", "interview", "listening"]
SURE = {"": (0, 0, 1, 0.99, 0.9)}


def asked(model, question, expect=None, **options):
    talk = Talk(model, **options).interim("").voice(False)
    talk.listener.push_agent(True, question, expect)
    return talk.wait(2).agent(False).wait(0.5)


def dictated(talk, groups, pause_s=0.7):
    *earlier, last = groups.split("/")
    for group in earlier:
        talk.say(group).wait(pause_s)
    return talk.say(last).wait(9)


@pytest.mark.parametrize(
    "text", ["部屋を取りたいんですが", "画面が真っ暗なんですけど", "湿布が足りなくなったもので"]
)
def test_a_request_that_trails_off_is_answered(bundled, text):
    talk = asked(bundled, "本日はどうされましたか。").say(text).wait(9)
    assert talk.kinds == ["take_turn"]
    assert talk.waited < 0.8


@pytest.mark.parametrize("text", ["午前中はちょっと", "来週はちょっと", "その値段だとちょっと"])
def test_the_chotto_of_a_refusal_is_no_filler(bundled, text):
    assert asked(bundled, "こちらでいかがでしょうか。").say(text).wait(9).waited < 0.8


@pytest.mark.parametrize("remark", ["", "設定しました。"])
def test_a_command_that_nobody_asked_for_outlasts_a_pause_unless_it_seems_finished(bundled, remark):
    unsure, sure = (
        asked(replace(scripted(scores), intents=bundled.intents), remark).say("次の曲").wait(9)
        for scores in ({}, SURE)
    )
    assert sure.waited < 0.3
    assert 0.7 < unsure.waited < 0.8


def test_the_same_ending_in_a_story_holds(bundled):
    talk = asked(bundled, "週末はどうでしたか。").say("朝から公園に行ったんですけど").wait(9)
    assert talk.waited > 0.9


@pytest.mark.parametrize(
    ("question", "groups"),
    [
        ("お名前をお願いします。", "森/一郎です"),
        ("ご住所は？", "東京都港区/六本木/三丁目/2の1です"),
        ("", "住所は横浜市/栄三丁目/5の6です"),
        ("生年月日をお願いします", "昭和25年/3月/4日"),
        ("食べられないものはありますか", "そば/くるみ/あとカニです"),
        ("メールアドレスをどうぞ", "k/e/n/アットマーク/example.com"),
    ],
)
def test_dictation_is_one_turn(bundled, question, groups):
    talk = dictated(asked(bundled, question), groups)
    assert [answer.replace(" ", "") for answer in talk.answers] == [groups.replace("/", "")]
    assert talk.waited < 1.2


@pytest.mark.parametrize(
    ("question", "expect", "groups"),
    [
        ("6桁のコードをどうぞ", None, "123/456"),
        ("郵便番号は？", None, "一五〇の/〇〇四二"),
        ("どうぞ", "digits:5", "いちに/さんよん/ごー"),
        ("", "digits:8", "2024/えーと0101"),
        ("どうぞ", "phone", "03/1234/5678"),
    ],
)
def test_digits_are_counted_whatever_the_model_says(question, expect, groups):
    for scores in (SURE, {}):
        talk = dictated(asked(scripted(scores), question, expect), groups, pause_s=1.5)
        assert talk.waited < 0.3


@pytest.mark.parametrize(
    ("expect", "groups"), [("address", "長野県/松本市/深志二丁目5番地です"), ("name", "林/恵です")]
)
def test_a_hint_stands_in_for_a_question_that_says_nothing(bundled, expect, groups):
    assert dictated(asked(bundled, "どうぞ。", expect), groups).answers == [groups.replace("/", "")]


def test_a_bare_surname_waits_for_the_given_name(bundled):
    talk = dictated(asked(bundled, "お名前をお願いします。"), "佐々木/由紀です", pause_s=0.9)
    assert talk.answers == ["佐々木由紀です"]
    assert asked(bundled, "お名前は？").say("田中").wait(9).waited <= 1


@pytest.mark.parametrize(
    ("question", "groups"),
    [("何曜日がいいですか。", "水曜日/いや木曜です"), ("何名様ですか。", "四人/やっぱり五人で")],
)
def test_a_bare_day_or_count_leaves_time_for_a_correction(bundled, question, groups):
    assert dictated(asked(bundled, question), groups).answers == [groups.replace("/", "")]


def test_a_hint_makes_an_early_yes_an_answer():
    for expect, kinds in [(None, []), ("yes_no", ["take_turn"])]:
        talk = Talk(scripted()).interim("").voice(False)
        talk.listener.push_agent(True, "確定します。", expect)
        talk.wait(1).say("はい").wait(0.1).agent(False).wait(5)
        assert [kind for kind in talk.kinds if kind != "user_backchannel"] == kinds


def test_a_hint_lasts_for_one_turn_of_the_agent():
    talk = asked(scripted(SURE), "どうぞ", "digits:4").say("1234").answer("おいくつですか")
    talk.events.clear()
    assert talk.say("42").wait(9).waited < 0.3


@pytest.mark.parametrize("expect", ["", "digit", "digits:0", "digits:x", "none", 4, ["name"]])
def test_a_bad_hint_is_refused_and_changes_nothing(expect):
    talk = Talk(scripted()).say("行きました")
    with pytest.raises(KikiteError, match="expect must be"):
        talk.listener.push_agent(True, "どうぞ", expect)
    assert talk.wait(1).answers == ["行きました"]


@pytest.mark.parametrize("text", ["少しお待ちくださいね", "控えを取ってきます"])
def test_a_hold_gets_one_yes_then_patience_and_loses_no_words(bundled, text):
    talk = asked(bundled, "会員番号をどうぞ。").say(text).wait(6).sound(0.3).wait(3)
    talk.say("えーと").wait(6)
    assert [(e.kind, e.text, e.reason) for e in talk.events] == [("aizuchi", "はい", "hold")]
    assert talk.listener.holding
    assert talk.say("5512です").wait(1).answers == [f"{text}えーと5512です"]
    assert not talk.listener.holding


@pytest.mark.parametrize(
    ("options", "limit_s"), [({}, 20), ({"hold_s": 45}, 45), ({"timeout_s": 3}, 3)]
)
def test_a_hold_ends_at_its_limit(bundled, options, limit_s):
    talk = asked(bundled, "会員番号をどうぞ。", **options).say("少しお待ちくださいね")
    assert talk.listener.longest_wait_s == limit_s
    assert talk.wait(60).waited == limit_s
    assert talk.turns[0].reason == "hold_over"


def test_holds_can_be_turned_off(bundled):
    assert asked(bundled, "番号は？", hold_s=0).say("少しお待ちください").wait(9).waited < 3


def test_thinking_aloud_gets_time_in_silence(bundled):
    talk = asked(bundled, "何日がよろしいですか。").say("うーんいつがいいかな").wait(9)
    assert talk.kinds == ["take_turn"]
    assert talk.waited == 5


def test_a_hold_over_the_agent_stops_it(bundled):
    talk = Talk(bundled).agent(True, "番号を申し上げます。").wait(1).say("ちょっと待ってください")
    assert talk.kinds == ["yield_turn"]
    assert talk.agent(False).wait(20).waited == 8


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("text", ["誰か助けて", "胸がひどく痛むの", "夫が倒れて動かない"])
def test_urgency_takes_the_turn_at_once(bundled, profile, text):
    talk = asked(bundled, "最近はどうですか。", profile=profile, patience=3).say(text).wait(9)
    assert [(event.kind, event.reason) for event in talk.events] == [("take_turn", "urgent")]
    assert talk.waited == 0.2


@pytest.mark.parametrize(
    ("text", "urgent"),
    [
        ("主人が倒れて返事しないの", True),
        ("餅が喉に詰まった", True),
        ("知らない男が家に入ってきた", True),
        ("傘立てが倒れちゃったの", False),
        ("洗面所が詰まった", False),
        ("猫が家に入ってきた", False),
    ],
)
def test_a_plain_statement_is_urgent_by_what_it_says(bundled, text, urgent):
    talk = asked(bundled, "どうしましたか。", profile="listening").say(text).wait(9)
    assert (talk.turns[0].reason == "urgent") == urgent


@pytest.mark.parametrize("text", ["去年は救急車に乗りましてね", "昔はよく兄が助けてくれたの"])
def test_a_story_about_an_emergency_is_none(bundled, text):
    assert asked(bundled, "最近はどうですか。", profile="listening").say(text).wait(9).waited > 1.2


@pytest.mark.parametrize(
    "text", ["救急車を呼んでください", "たすけてー", "息をしてないんですが", "ﾅｰｽｺｰﾙを押したい"]
)
def test_plain_cries_and_given_phrases_need_no_model(text):
    talk = Talk(scripted(), profile="listening", urgent=["ナースコール"]).say(text).wait(9)
    assert (talk.turns[0].reason, talk.waited) == ("urgent", 0.2)


def test_an_urgent_turn_that_was_taken_early_is_revised():
    talk = Talk(scripted()).voice(True).wait(1).interim("助けて", until=0.7).wait(1.5).voice(False)
    talk.wait(1).text("助けて台所で転んだの", until=2.5).wait(9)
    assert [(event.reason, event.transcript) for event in talk.turns] == [
        ("urgent", "助けて"),
        ("revised", "助けて台所で転んだの"),
    ]
    assert talk.turns[0].time <= 2.9


def test_late_words_that_first_show_the_urgency_say_so():
    talk = Talk(scripted()).interim("").sound(1).wait(3).text("救急車を呼んで").wait(1)
    assert [event.reason for event in talk.turns] == ["no_words", "urgent"]


def test_an_urgent_phrase_stops_the_agent_though_it_sounds_like_a_backchannel():
    talk = Talk(scripted(), urgent=["はいはい"]).agent(True, "では体操を始めます。").wait(1)
    assert talk.say("はいはい").kinds == ["yield_turn"]
    assert talk.agent(False).wait(0.3).turns[0].reason == "urgent"


@pytest.mark.parametrize("urgent", ["助けて", [""], ["。"], [3], 3])
def test_bad_urgent_phrases_are_refused(urgent):
    with pytest.raises(KikiteError, match="urgent"):
        scripted().listener(urgent=urgent)


@pytest.mark.parametrize(
    "prompt", ["この道をまっすぐ進んでください。", "会員番号をお願いします。", "かしこまりました。"]
)
@pytest.mark.parametrize(
    ("said", "holds"),
    [("少々お待ちください", True), ("待ってね", True), ("担当者に代わってください", False)],
)
def test_a_plain_hold_or_request_is_one_whatever_the_agent_said(bundled, prompt, said, holds):
    talk = Talk(bundled).agent(True, prompt).wait(2).agent(False).wait(1).text(said).wait(4)
    assert (not talk.turns) == holds
