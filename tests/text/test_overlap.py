import pytest

from kikite.text import normalise
from kikite.text.overlap import interruption_probability


def yields(text, final=True):
    return interruption_probability(normalise(text), final) >= 0.5


@pytest.mark.parametrize(
    "text",
    [
        *("うん", "ウンウン", "はーーい", "うーん", "そう、うん", "そーなんだぁ", "成程"),
        *("え、ほんとですか", "それは大変でしたね", "すっごーい", "せやなあ", "あはははは"),
        *("暖かそうですね", "いいですね", "えーと", "uh-huh", "そうですね" * 5, "うん" * 2000),
    ],
    ids=lambda text: text[:12],
)
def test_a_backchannel_never_stops_the_agent(text):
    assert not yields(text)
    assert not any(yields(text[:end], final=False) for end in range(min(len(text), 30)))


@pytest.mark.parametrize(
    "text",
    [
        *("でも", "うん、でも", "ちょっと待", "待", "いや", "いいえ", "ううん", "ウウン", "違"),
        *("そうじゃない", "そうですけど", "そうですが", "もう一回", "いいですか", "うるさいな"),
        *("そうですね、ただ", "なるほど、じゃあ"),
        *("あのですね", "えっとですねえ", "それはですね", "なんかですね"),
        *("すみません", "あのね", "ねえ、ちょっと", "はい、来週の", "うん" * 2000 + "でも"),
    ],
    ids=lambda text: text[:12],
)
def test_an_interruption_stops_it_before_the_text_is_final(text):
    assert yields(text, final=False)
    assert yields(text)


@pytest.mark.parametrize(
    "text", ["え？", "ん？", "は？", "あのー", "いいです", "寒い", "なに", "やっぱりいいです"]
)
def test_some_text_is_an_interruption_only_if_nothing_follows(text):
    assert not yields(text, final=False)
    assert yields(text)


@pytest.mark.parametrize("text", ["ですね", "あー、ですね", "ええですね"])
def test_a_bare_copula_agrees(text):
    assert not yields(text)


def test_no_words_are_no_interruption():
    assert not yields("")
