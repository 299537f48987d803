"""What users say, through the bundled model."""

from itertools import pairwise

import pytest
from engine.talk import Talk

STORY = [
    "去年の秋に妹と京都に行ったんですけど",
    "朝からずっと雨が降っていて",
    "傘も持っていなかったので",
    "近くのお寺で雨宿りをしたんですね",
    "そうしたら住職さんが出てきて",
    "お茶を出してくださったんですけど",
    "それがとてもおいしくて",
    "つい長居をしてしまったんですよ",
]


@pytest.mark.parametrize(
    "text", ["えーと", "あのー", "うーんと", "なんか", "私はその", "それがえっと"]
)
def test_a_filler_gets_no_event(bundled, text):
    assert Talk(bundled).say(text).wait(0.8).events == []


@pytest.mark.parametrize("text", ["私は", "昨日の夜に", "うちの息子が", "駅前の", "その書類を"])
def test_a_fragment_keeps_the_turn(bundled, text):
    assert not Talk(bundled).say(text).wait(0.8).turns


CLAUSES = ["昨日病院に行ったんですけど", "それでね", "朝から雨が降っていたので", "駅に着いたら"]


@pytest.mark.parametrize("clause", CLAUSES)
def test_a_clause_that_goes_on_keeps_the_turn(bundled, clause):
    assert not Talk(bundled).say(clause).wait(0.6).voice(True).wait(1).turns


@pytest.mark.parametrize("profile", ["chat", "interview", "listening"])
@pytest.mark.parametrize("clause", CLAUSES)
def test_a_clause_that_nothing_follows_is_answered_once(bundled, clause, profile):
    talk = Talk(bundled, profile=profile).say(clause).wait(60)
    assert 0.6 < talk.waited <= talk.listener.longest_wait_s


def test_most_clauses_of_a_story_get_a_response(bundled):
    answered = [bool(Talk(bundled, profile="listening").say(c).wait(0.6).responses) for c in STORY]
    assert sum(answered) >= 6


@pytest.mark.parametrize(
    ("question", "groups"),
    [
        ("お電話番号をお願いします", ["090", "1234", "5678です"]),
        ("お電話番号は？", ["ゼロサン", "ニーヨンロクハチ", "イチサンゴーナナです"]),
        ("カード番号をどうぞ", ["4980", "1111", "2222", "3333です"]),
        ("会員番号を教えてください", ["27", "41", "96です"]),
        ("", ["郵便番号は一五〇の", "〇〇四二です"]),
        ("ご住所をお願いします", ["東京都", "世田谷区", "桜新町", "二丁目", "3の14です"]),
        ("お届け先はどちらですか", ["大阪府", "堺市", "北区", "中百舌鳥町", "5丁目6番地です"]),
    ],
)
def test_groups_of_a_number_or_an_address_are_one_turn(bundled, question, groups):
    talk = Talk(bundled).agent(True, question).wait(2).agent(False).wait(0.5)
    for group in groups[:-1]:
        talk.say(group).wait(0.7)
    assert not talk.turns
    assert talk.say(groups[-1]).wait(3).waited < 0.8


@pytest.mark.parametrize(
    "text",
    [
        "明日の天気はどうですか",
        "予約をお願いします",
        "駅までの道を教えてください",
        "今何時",
        "電気消して",
        "それどこで買ったの",
        "これなんぼなん",
        "明日は雨降るんやろか",
        "もう一回言ってくれへん",
    ],
)
def test_a_question_or_request_is_answered_promptly(bundled, text):
    talk = Talk(bundled).say(text).wait(10)
    assert talk.kinds == ["take_turn"]
    assert talk.waited < 0.8


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("こちらでよろしいですか", "はい"),
        ("お薬は飲みましたか？", "うん"),
        ("お変わりありませんか", "いいえ"),
        ("お飲み物は何にしますか？", "コーヒー"),
        ("何曜日がいいですか", "金曜日"),
        ("ご出身は？", "長野"),
        ("何名様ですか", "3人"),
    ],
)
def test_a_short_answer_is_a_whole_turn(bundled, question, answer):
    talk = Talk(bundled).agent(True, question).wait(2).agent(False).wait(0.4).say(answer).wait(10)
    assert talk.kinds == ["take_turn"]
    assert talk.waited < 0.8


@pytest.mark.parametrize("times", [1, 5])
@pytest.mark.parametrize("text", ["うんうん", "そうですね", "はいはい", "なるほど", "へえー"])
def test_backchannels_never_stop_the_agent(bundled, text, times):
    talk = Talk(bundled).agent(True, "まず材料を量って、それから混ぜます。")
    for _ in range(times):
        talk.wait(0.7).say(text)
    assert talk.wait(1).agent(False).wait(10).kinds == ["user_backchannel"] * times


@pytest.mark.parametrize(
    "text",
    ["うん、でも", "ちょっと待って", "いや、いらないです", "違います", "ううん", "もう一回言って"],
)
def test_an_interruption_stops_the_agent_at_once(bundled, text):
    talk = Talk(bundled).agent(True, "では、こちらのプランをご案内します。").wait(1).say(text)
    assert talk.kinds == ["yield_turn"]
    assert len(talk.agent(False).wait(10).turns) == 1


def told(model, clauses, **options):
    talk = Talk(model, profile="listening", **options)
    for clause in clauses:
        talk.say(clause).wait(0.6)
    return talk


def test_a_long_story_gets_varied_responses_at_a_human_pace(bundled):
    talk = told(bundled, STORY * 4)
    assert not talk.turns
    assert 8 <= len(talk.responses) / talk.listener.time * 60 <= 25
    assert all(b.time - a.time >= 2 and a.text != b.text for a, b in pairwise(talk.responses))
    assert len({event.text for event in talk.responses}) >= 4


def test_frequency_sets_how_often_it_responds(bundled):
    counts = [len(told(bundled, STORY * 3, frequency=f).responses) for f in (0, 0.3, 1)]
    assert 0 == counts[0] < counts[1] < counts[2]


def test_each_register_has_its_own_forms(bundled):
    polite, casual = (
        {event.text for event in told(bundled, STORY * 3, register=register).responses}
        for register in ("polite", "casual")
    )
    assert "はい" in polite - casual
    assert "うん" in casual - polite


@pytest.mark.parametrize("register", ["polite", "casual"])
@pytest.mark.parametrize("news", ["去年主人が亡くなって", "先月母が倒れて入院したんです"])
def test_sad_news_gets_nothing_cheerful(bundled, news, register):
    talk = told(bundled, [news, *STORY[:4]], register=register)
    assert talk.responses
    assert not [e for e in talk.responses if e.text.startswith(("へ", "すご", "いい", "わ", "ほ"))]


@pytest.mark.parametrize(
    "spelling",
    ["パンを買いました。", "パン を 買い まし た", "パンを買いました...", "ﾊﾟﾝを買いました"],
)
@pytest.mark.parametrize("final", [True, False])
def test_spelling_does_not_change_the_decision(bundled, spelling, final):
    def events(text):
        return Talk(bundled).sound(1.2).text(text, final).wait(5).events

    assert events(spelling) == events("パンを買いました") != []
