"""Recognisers that send no finals, or mark everything as one, or send the same words again."""

import pytest
from engine.talk import Talk, call, scripted

BOOKING = "二時に予約してください"


def test_other_words_that_look_alike_never_replace_an_answered_draft():
    talk = call().sound(1.5).interim("郵送でお願いします").wait(3).agent(True, "承知しました。")
    talk.wait(1).sound(1.2).interim("金曜にお願いします").wait(0.2).agent(False).wait(9)
    assert talk.answers == ["郵送でお願いします", "金曜にお願いします"]
    assert talk.turns[-1].reason != "revised"


def test_a_second_yes_after_a_backchannel_is_the_answer():
    talk = Talk(scripted()).agent(True, "では、確認のメールをお送りしてもよろしいですか。")
    talk.wait(1).interim("はい").wait(2.5).agent(False).wait(0.5).interim("はい").wait(9)
    assert talk.answers == ["はい"]


def test_a_draft_that_starts_afresh_grows_in_place():
    talk = call()
    for text in ("えび", "たまご", "それから", "それから小麦", "それから小麦もです"):
        talk.sound(0.5).interim(text).wait(0.3)
    assert talk.wait(9).answers == ["えびたまごそれから小麦もです"]


def test_a_final_may_correct_the_part_of_its_segment_that_was_answered():
    talk = Talk(scripted({"したい": (0, 0, 1, 0.97, 0.6)})).interim("解約したい").wait(1.5)
    talk.agent(True, "承知しました。").wait(0.4).interim("解約したい住所だけ変えて").agent(False)
    talk.wait(0.2).text("解約したくないです住所だけ変えてください").wait(9)
    assert talk.answers == ["解約したい", "解約したくないです住所だけ変えてください"]
    assert talk.turns[-1].reason == "revised"


def test_a_backchannel_that_the_final_holds_too_is_answered_once():
    talk = call().agent(True, "本日はお電話をいただきまして、まことにありがとうございます。")
    talk.wait(1).sound(0.3).interim("ええ").wait(0.4).sound(1.2).interim("予約の件ですか")
    talk.agent(False).wait(0.2).text("ええ予約の件ですか").wait(9)
    assert talk.answers == ["ええ予約の件ですか"]


@pytest.mark.parametrize("with_voice", [True, False])
def test_a_recogniser_that_marks_all_as_final_gives_each_word_once(with_voice):
    talk = call() if with_voice else Talk(scripted())
    for said in (["番号は"], ["5566"], ["5566"], ["あ", "あそれで", "あそれで調べてください"]):
        (talk.sound(0.4 + 0.5 * len(said)) if with_voice else talk.wait(0.9)).wait(0.1)
        for text in (*said, said[-1]):
            talk.text(text).wait(0.05)
    assert talk.wait(9).answers[-1] == "番号は55665566あそれで調べてください"


def test_a_final_with_the_same_until_is_a_repeat_though_the_agent_stopped_between():
    talk = call().agent(True, "ご案内します。").wait(1).sound(0.5).text("えび", until=2.5)
    assert talk.agent(False).wait(0.4).text("えび", until=2.5).wait(9).answers == ["えび"]


def test_a_faint_yes_after_the_question_is_not_put_down_to_an_earlier_sound():
    talk = call().agent(True, "ご予約の内容は以上になりますが、こちらでよろしいですか。")
    talk.wait(0.5).sound(0.3).wait(0.1).text("うん", until=1.8).wait(3).agent(False)
    talk.wait(2.5).sound(0.2).wait(0.1).text("ええ", until=6.0)
    assert talk.wait(9).answers == ["ええ"]


def test_the_rest_of_a_sentence_is_no_echo_though_the_agent_said_the_same():
    talk = call().agent(True, "お薬は朝と夜に飲んでください。")
    talk.wait(0.1).sound(0.9).text("お薬は朝と", until=2.0).wait(0.3).voice(True).wait(0.5)
    talk.text("もう一度言って", until=2.8).wait(0.4).voice(False).agent(False)
    talk.text("ください", until=3.2).wait(9)
    assert talk.answers == ["もう一度言ってください"]


def test_late_urgent_words_are_marked_urgent_and_repeat_nothing():
    talk = call().sound(1.5).wait(0.3).sound(1.0).text(BOOKING, until=2.5).wait(2.5)
    talk.agent(True, "承知しました。").wait(0.3).text("救急車を呼んで", until=3.8).agent(False)
    talk.wait(9)
    assert talk.answers == [BOOKING, "救急車を呼んで"]
    assert talk.turns[-1].reason == "urgent"


def test_a_number_that_starts_afresh_keeps_the_group_before_it():
    talk = call()
    for group in ("080", "2121", "2121"):
        talk.voice(True)
        for count in range(1, len(group) + 1):
            talk.wait(0.25).interim(group[:count])
        talk.voice(False).wait(0.5)
    assert talk.wait(9).answers == ["08021212121"]


def test_a_word_that_follows_an_invention_at_once_is_kept():
    invented = "ご視聴ありがとうございました"
    talk = (
        call().wait(1).sound(0.25).wait(0.2).interim(invented).wait(0.3).interim(invented + "はい")
    )
    assert talk.wait(9).answers == [invented + "はい"]


def test_a_final_that_finishes_the_answered_sentence_revises_it():
    talk = Talk(scripted()).text("駅まで歩きました").wait(1).agent(True, "そうでしたか。")
    talk.wait(0.5).text("駅まで歩きましたけど疲れました").agent(False).wait(9)
    assert (talk.answers[-1], talk.turns[-1].reason) == (
        "駅まで歩きましたけど疲れました",
        "revised",
    )


def test_words_that_were_set_aside_are_not_taken_off_the_next_result():
    talk = (
        call()
        .sound(0.9)
        .text("来週の予約を")
        .wait(0.3)
        .sound(1.2)
        .text("来週の予約を変更してください")
    )
    talk.wait(3).agent(True, "金曜日の午後に変更します。").wait(0.1).sound(0.8).text("金曜日の午後")
    talk.wait(1).agent(False).wait(0.5).sound(1.7).text("金曜日の午後じゃなくて朝です").wait(9)
    assert talk.asides == [("金曜日の午後", "echo")]
    assert talk.answers[-1] == "金曜日の午後じゃなくて朝です"


def test_a_group_of_digits_that_opens_like_the_answered_one_is_whole():
    talk = Talk(scripted()).text("77").wait(2.6).agent(True, "承知しました。").wait(0.1)
    assert talk.text("7731").agent(False).wait(9).answers == ["77", "7731"]


def test_the_opening_of_an_answered_turn_said_anew_takes_nothing_from_that_turn():
    opening = "あのすみませんちょっと"
    talk = call().sound(3).interim(opening + "熱が出ました").wait(1.5).sound(1).interim("寝ました")
    talk.wait(3).agent(True, "お大事になさってください。").wait(4).interim(opening).agent(False)
    talk.wait(9)
    assert talk.answers[-2] == opening + "熱が出ました寝ました"
    assert all("熱が出ました" in each.transcript for each in talk.turns if each.reason == "revised")


def test_a_group_that_a_final_leaves_for_the_next_is_no_repeat_of_that_final():
    talk = call().late("番号は", lag_s=3.6).sound(1.3).wait(0.5).sound(1.3).wait(0.3).sound(0.8)
    talk.wait(0.2).interim("808").wait(1.3).interim("8080 808").wait(0.8).text("8080")
    assert talk.wait(1.5).text("8080 12です").wait(9).answers[-1].endswith("80808080 12です")


def test_so_is_one_whose_interim_words_had_only_just_begun():
    talk = call().sound(0.6).wait(0.55).sound(0.95).wait(0.45).sound(0.95).wait(0.35).sound(0.75)
    talk.wait(1).interim("番号は").text("番号は").wait(1.5).interim("3030").wait(1.1)
    talk.interim("303030").text("3030").wait(1.4).text("303045です")
    assert talk.wait(9).answers[-1] == "番号は3030303045です"


def test_a_final_may_put_a_backchannel_back_before_words_that_were_delivered():
    talk = Talk(scripted(), frequency=0).agent(True, "金額を伺います。").wait(2)
    talk.interim("そうですね").wait(0.2).agent(False).wait(3).interim("手数料は別ですか").wait(1.3)
    talk.interim("三万円です").text("そうですね手数料は別ですか三万円です").wait(9)
    assert talk.answers[-1] == "そうですね手数料は別ですか三万円です"


def test_answered_words_that_a_final_left_for_the_next_are_not_answered_again():
    talk = call().late("はい", lag_s=0.3).answer().voice(True).wait(0.9)
    talk.interim("来週で").wait(0.9).voice(False).wait(0.1).interim("来週でお願いします")
    talk.events += talk.wait(0.3).listener.end_turn()
    talk.voice(True).wait(0.6).text("来週で").wait(0.6).agent(True, "かしこまりました。").wait(0.4)
    talk.interim("お願いしますやっぱり今週").wait(0.2).agent(False).wait(0.8).voice(False)
    talk.text("お願いしますやっぱり今週にしてください").wait(9)
    assert talk.answers[-1] == "来週でお願いしますやっぱり今週にしてください"
    assert talk.turns[-1].reason == "revised"


def test_a_backchannel_that_opened_the_turn_is_not_added_again_by_the_final():
    talk = call().agent(True, "ご住所をお願いします。").wait(1.4).sound(0.5).wait(0.3).voice(True)
    talk.wait(0.25).interim("なるほど", until=3).wait(0.5).voice(False).wait(0.4)
    talk.interim("書き留めてください", until=4).wait(0.1).agent(False).wait(0.4)
    assert talk.answers == ["なるほど書き留めてください"]
    assert talk.text("なるほど書き留めてください。", until=4.4).wait(9).answers[1:] == []


def test_other_words_that_only_end_alike_never_replace_an_answered_draft():
    talk = call().sound(1.6).wait(0.5).interim("宅配でお願いします").wait(1.2)
    talk.agent(True, "かしこまりました。ご住所を伺います。").wait(1.9).interim(
        "高評価をお願いします"
    )
    talk.wait(2).agent(False).wait(9)
    assert talk.answers[0] == "宅配でお願いします"
    assert all("宅配" in turn.transcript for turn in talk.turns if turn.reason == "revised")
