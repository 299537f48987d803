"""A segment is set aside whole and on evidence. In doubt, it stays."""

import pytest
from engine.talk import Talk, call, scripted

INVENTED = "ご視聴ありがとうございました"
GOING_ON = "昨日病院に行きましたけど"
ASKS = "ご予約は金曜日の午後三時でよろしいでしょうか。"
CHOICE = "オレンジジュースとアップルジュース、どちらにしますか。"


def after_response(register):
    talk = call(frequency=1, register=register).say(GOING_ON).wait(0.4)
    return talk, talk.responses[0].text


@pytest.mark.parametrize("register", ["polite", "casual"])
@pytest.mark.parametrize("results", [["ちが", "ちがう"], ["はは"], ["ううん"], ["いえ"], ["青"]])
def test_words_that_are_only_like_the_response_are_kept(register, results):
    talk, _ = after_response(register)
    talk.sound(0.35)
    for text in results[:-1]:
        talk.interim(text)
    assert talk.text(results[-1]).wait(9).answers == [GOING_ON + results[-1]]


def test_the_response_itself_is_an_echo():
    talk, response = after_response("polite")
    assert talk.sound(0.3).text(response).wait(9).answers == [GOING_ON]
    assert talk.asides == [(response, "echo")]


@pytest.mark.parametrize("lag_s", [0.1, 0.9, 2])
@pytest.mark.parametrize(
    ("agent", "starts_s", "user"),
    [
        ("お電話番号は08055661234ですね。", 2.7, "08055661235です"),
        ("お電話番号は08055661234ですね。", 2.9, "08055661234"),
        (CHOICE, 2.9, "オレンジジュース"),
        (CHOICE, 1.4, "オレンジジュース"),
        (CHOICE, 2.4, "アップルジュース"),
    ],
)
def test_the_user_may_repeat_the_agent(agent, starts_s, user, lag_s):
    talk = call().agent(True, agent).wait(starts_s).voice(True).wait(min(3 - starts_s, 0.9))
    talk.agent(starts_s < 2).wait(0.9 - min(3 - starts_s, 0.9)).voice(False).wait(lag_s).text(user)
    assert talk.agent(False).wait(9).answers[-1] == user


@pytest.mark.parametrize(
    ("heard", "is_echo"),
    [("金曜日の午前", True), ("水曜日の午前", False), ("金曜日の午後", False)],
)
def test_a_correction_that_differs_by_one_kanji_is_no_echo(heard, is_echo):
    talk = call().agent(True, "金曜日の午前中にお届けします。").wait(0.1).sound(0.9).wait(0.2)
    talk.text(heard).wait(1).agent(False).wait(9)
    assert talk.asides == [(heard, "echo")] * is_echo
    assert (heard in talk.answers) != is_echo


@pytest.mark.parametrize("lag_s", [0, 0.3, 1, 3])
@pytest.mark.parametrize(("before_end_s", "answers"), [(0.1, 1), (0.5, 1), (0.8, 1), (2, 0)])
def test_an_early_yes_answers_the_question(before_end_s, answers, lag_s):
    talk = call().late("予約してください", lag_s=lag_s).wait(3).agent(True, ASKS).wait(1).sound(0.3)
    talk.events.clear()
    if lag_s < before_end_s:
        talk.wait(lag_s).text("はい").wait(before_end_s - lag_s).agent(False)
    else:
        talk.wait(before_end_s).agent(False).wait(lag_s - before_end_s).text("はい")
    assert "yield_turn" not in talk.kinds
    assert talk.wait(9).answers == ["はい"] * answers
    assert talk.asides == [("はい", "backchannel")] * (1 - answers)


@pytest.mark.parametrize("answer", ["はい", "いいえ", "はい、お願いします"])
@pytest.mark.parametrize("coughs", [False, True])
def test_an_answer_that_the_detector_missed_gets_a_turn(answer, coughs):
    talk = call().late("予約してください", lag_s=0.4).wait(1).agent(True, ASKS).wait(1)
    (talk.sound(0.3) if coughs else talk).wait(2).agent(False).wait(1).text(answer).wait(9)
    assert talk.answers[1:] == [answer]


def test_words_that_come_after_the_audio_stopped_are_kept(speech):
    talk = Talk(scripted()).audio(speech[:4000]).wait(4).text("出口はどこですか").wait(9)
    assert talk.answers == ["出口はどこですか"]


@pytest.mark.parametrize("agent_speaks", [True, False])
@pytest.mark.parametrize("seconds", [0.2, 0.6])
def test_words_too_long_for_their_sound_give_no_event(seconds, agent_speaks):
    talk = call().agent(agent_speaks, CHOICE).wait(1).sound(seconds).wait(0.5).text(INVENTED)
    assert talk.wait(2).agent(False).wait(9).events == []
    assert talk.asides == [(INVENTED, "no_sound")]


def test_a_short_answer_stays_though_an_invention_follows_it():
    assert call().sound(0.3).wait(0.5).text(f"はい。{INVENTED}").wait(9).answers == [
        f"はい。{INVENTED}"
    ]


def test_quick_speech_stays_though_an_invention_opens_its_result():
    words = f"{INVENTED}熱はありません"
    assert call().sound(0.8).wait(0.5).text(words).wait(9).answers == [words]


def slow_call():
    talk = call(frequency=0)
    for _ in range(2):
        talk.late("予約してください", lag_s=3).answer()
    talk.events.clear()
    return talk


def test_an_invention_is_told_by_its_lag_from_the_speech_after_it():
    talk = slow_call().sound(0.3).wait(0.8).sound(1.5).wait(0.7).text(INVENTED)
    assert talk.wait(2.3).text("二時にしてください").wait(9).answers == ["二時にしてください"]


def test_words_that_come_far_sooner_than_usual_are_not_lost():
    talk = slow_call().sound(1.5).wait(0.2).text("二時にしてください")
    assert talk.wait(9).answers == ["二時にしてください"]
    assert talk.asides == []


def test_an_invention_that_is_kept_takes_no_real_words_with_it():
    talk = call().sound(0.3).wait(0.5).sound(1.5).wait(0.2).text(INVENTED)
    assert (
        talk.wait(2).text("二時にしてください").wait(9).answers[-1].endswith("二時にしてください")
    )


def test_a_backchannel_that_opens_a_sentence_stays_with_it():
    talk = call().agent(True, CHOICE).wait(1).voice(True).wait(0.5).text("大変")
    talk.wait(0.4).voice(False).text("失礼ですが").agent(False).wait(9)
    assert talk.answers == ["大変失礼ですが"]


@pytest.mark.parametrize(("opening", "kept"), [("やっぱり", "やっぱり"), ("うん", "")])
def test_so_does_an_adverb_before_a_pause(opening, kept):
    talk = call().agent(True, CHOICE).wait(1).late(opening, "五時がいい", lag_s=0.2, pause_s=1.2)
    assert talk.agent(False).wait(9).answers == [kept + "五時がいい"]


@pytest.mark.parametrize("recogniser", [True, False])
@pytest.mark.parametrize("starts_s", [-0.3, 1])
def test_unbroken_speech_stops_the_agent_within_a_second(recogniser, starts_s):
    talk = call().late("予約してください", lag_s=1.5) if recogniser else Talk(scripted()).sound(1)
    talk.wait(3).voice(starts_s < 0).wait(0.3).agent(True, CHOICE).wait(max(starts_s, 0))
    onset = talk.voice(True).listener.time + min(starts_s, 0)
    stop = talk.wait(4).events[-1]
    assert stop.kind == "yield_turn"
    assert 0.8 < stop.time - onset < 1


def test_a_final_that_is_sent_twice_is_one():
    talk = call().say("5566").wait(0.1).text("5566").wait(9)
    assert (talk.answers, talk.asides) == (["5566"], [("5566", "repeat")])


def test_an_empty_final_takes_back_only_words_that_had_no_sound():
    assert call().sound(1).interim("解約して").text("").wait(9).answers == ["解約して"]
    assert Talk(scripted()).interim("あ").text("").asides == [("あ", "withdrawn")]


def test_a_backchannel_that_a_particle_follows_was_a_word():
    talk = Talk(scripted()).agent(True, ASKS).wait(0.5).text("はは").wait(1.1).text("が転びました")
    assert talk.agent(False).wait(9).answers == ["ははが転びました"]


def test_a_word_after_an_invention_in_one_final_is_kept():
    talk = call().wait(2).sound(0.45).wait(0.5).text(INVENTED + "二人")
    assert talk.wait(9).answers == [INVENTED + "二人"]


def test_a_quotation_that_a_final_cuts_from_its_sentence_is_no_echo():
    talk = call().agent(True, "金曜日の午後三時に、お待ちしております。").wait(0.1).voice(True)
    talk.wait(0.8).text("金曜日の午後", until=1.9).wait(1).voice(False).agent(False)
    talk.text("じゃなくて朝です", until=2.9).wait(9)
    assert talk.answers == ["金曜日の午後じゃなくて朝です"]


def test_a_yes_that_comes_too_soon_to_be_of_the_sound_over_the_agent_is_kept():
    talk = call().late("予約したいです", lag_s=1.5).answer(ASKS).wait(1.5)
    talk.agent(True, "もしもし、聞こえておりますでしょうか。").wait(0.2).sound(0.3).wait(0.1)
    assert talk.text("ええ").wait(3).agent(False).wait(9).answers[-1] == "ええ"


def test_the_first_result_of_a_slow_recogniser_is_not_put_down_to_a_later_cough():
    talk = call().agent(True, ASKS).wait(3).agent(False).wait(0.5).sound(0.25).wait(3)
    talk.agent(True, "もしもし、聞こえておりますでしょうか。").wait(1.5).sound(0.4).wait(0.1)
    assert talk.text("ええ").wait(2).agent(False).wait(9).answers[-1] == "ええ"


def test_what_a_final_adds_to_an_invention_is_kept():
    talk = call().wait(2).sound(0.2).wait(0.5).text(INVENTED).wait(1.5).text(INVENTED + "うん")
    assert talk.wait(9).answers[-1].endswith("うん")


def test_a_faint_answer_that_a_final_adds_to_an_echo_is_kept():
    talk = call().agent(True, "ご注文は以上でよろしいですか。").wait(0.1).sound(1.2)
    talk.wait(0.3).text("ご注文は以上で").wait(1).agent(False)
    talk.wait(1).text("ご注文は以上で、はい、お願いします").wait(9)
    assert talk.asides == [("ご注文は以上で", "echo")]
    assert talk.answers[-1].endswith("はい、お願いします")


def test_a_yes_that_was_put_down_to_a_cough_is_kept_though_its_final_comes_twice():
    talk = call().agent(True, ASKS).wait(1.3).sound(0.25).wait(1.1).sound(0.35).wait(0.1)
    talk.agent(False).wait(1.2).text("はい").wait(0.05).text("はい")
    assert talk.wait(9).answers == ["はい"]


def test_a_phrase_that_shares_only_its_ends_with_the_agents_is_no_echo():
    talk = call().agent(True, "お電話ありがとうございます。").wait(0.15).sound(0.9).wait(0.2)
    assert talk.text("お電話ありがとう").wait(1).agent(False).wait(3).asides
    talk.agent(True, "ありがとうございます。ご用件をどうぞ。").wait(0.2).sound(0.5).wait(0.2)
    assert talk.text("あります").wait(0.1).agent(False).wait(9).answers[-1] == "あります"


def test_finals_that_fit_their_sounds_badly_prove_no_later_one_invented():
    talk = call().sound(1.5).wait(0.3).voice(True).text(INVENTED).wait(2.3).voice(False).wait(0.4)
    talk.text("三万円です").wait(3.2).text("来週中にお願いします").wait(9)
    assert talk.answers[-1].endswith("来週中にお願いします")


def test_an_invention_leaves_a_later_sound_to_its_own_words():
    talk = call().agent(True, ASKS).wait(1).sound(0.35).wait(1.1).sound(0.2).wait(0.2).agent(False)
    talk.wait(3.5).interim(INVENTED).agent(True, "ほかにご用件がございましたらお申し付けください。")
    assert (
        talk.wait(1.3).interim(INVENTED + "ええ").wait(2).agent(False).wait(9).answers[-1] == "ええ"
    )


def test_a_late_yes_is_kept_though_an_invention_took_its_sound():
    talk = call().agent(True, ASKS).wait(2.7).agent(False).wait(1.4).sound(0.35).wait(2.9)
    talk.agent(True, "ほかにご用件がございましたらお申し付けください。").wait(0.6).text(INVENTED)
    assert talk.wait(1.5).text("はい").wait(1.6).agent(False).wait(9).answers[-1] == "はい"


def test_a_short_word_after_an_echo_is_kept_though_it_opens_like_the_agents_next():
    talk = call().agent(True, "お支払いはタッチ決済もご利用いただけます。").wait(0.15).sound(0.9)
    talk.wait(0.3).text("お支払いはたこ").wait(2).agent(False).wait(9)
    assert talk.answers == ["お支払いはたこ"]


def test_a_faint_first_yes_is_not_put_down_to_a_cough_during_the_question():
    talk = call().agent(True, ASKS).wait(0.9).sound(0.25).wait(1.6).agent(False).wait(2)
    assert talk.text("はい").wait(9).answers == ["はい"]


def test_a_faint_yes_is_not_put_down_to_a_sound_that_has_only_just_begun():
    talk = call().late("二名です", lag_s=0.45).answer(ASKS).wait(0.3)
    talk.agent(True, "承りました。お電話ありがとうございました。").wait(0.15).voice(True).wait(0.03)
    talk.text("はい").wait(0.3).voice(False).wait(2).agent(False).wait(9)
    assert talk.answers[-1].endswith("はい")


def test_the_end_of_a_sentence_is_no_echo_though_both_its_finals_come_at_once():
    talk = call().agent(True, "お電話ありがとうございます。").wait(0.15).sound(0.9).wait(1.5)
    talk.text("お電話ありがとう").agent(False).wait(3)
    talk.agent(True, "お薬は朝と夜に飲んでください。").wait(1.8).voice(True).wait(1.1).agent(False)
    talk.wait(0.1).voice(False).wait(1.5).text("もう一度言って").text("ください").wait(9)
    assert talk.answers[-1] == "もう一度言ってください"
