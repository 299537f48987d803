"""A plain-form phrase in other forms, so that each need be written only once."""

from functools import cache

from kikite.text.tokens import Token, tokenise
from recipes.bundled.plain_form import GODAN

#: By Sudachi's name for its row, a godan verb's last kana and the one before ます.
_ROWS = dict(
    zip(
        "ワカガサタナバマラ",
        zip("うくぐすつぬぶむる", "いきぎしちにびみり", strict=True),
        strict=True,
    )
)


@cache
def inflect(phrase: str, form: str) -> str:
    """`form` is te, past, polite, politepast or mashite. What has no such form stays as it is."""
    *earlier, word = tokenise(phrase)
    past = word.pos[4] == "助動詞-タ" and bool(earlier)
    if past:
        word = earlier[-1]
    head, kind = phrase[: word.start], word.pos[4]
    if form == "polite" and past:
        form = "politepast"
    if (
        form == "polite"
        and kind == "助動詞-ナイ"
        and earlier
        and (stems := _verb_stems(earlier[-1], True))
    ):
        return phrase[: earlier[-1].start] + stems[0] + "ません"
    if kind in ("形容詞", "助動詞-ナイ", "助動詞-タイ"):
        root = head + word.text.removesuffix("かっ").removesuffix("い")
        root = root[:-1] + "よ" if word.text == "いい" else root
        endings = {"past": "かった", "polite": "いです", "politepast": "かったです"}
        return root + endings.get(form, "くて")
    if kind == "助動詞-ダ":
        return head + {"past": "だった", "polite": "です", "politepast": "でした", "te": "で"}.get(
            form, "でして"
        )
    if (stems := _verb_stems(word, past)) is None:
        return phrase
    stem, te = stems
    forms = {"te": te, "past": te[:-1] + ("た" if te[-1] == "て" else "だ")}
    polite = {"polite": "ます", "politepast": "ました", "mashite": "まして"}
    return head + (forms.get(form) or stem + polite[form])


def _verb_stems(word: Token, cut: bool) -> tuple[str, str] | None:
    """What goes before ます, and the te-form. A `cut` verb has lost its ending to た or ない."""
    kind, root = word.pos[4], word.text[:-1]
    if kind.startswith("五段"):
        last, linking = _ROWS[kind[3]]
        return root + linking, root + ("って" if word.lemma in ("行く", "逝く") else GODAN[last][2])
    if kind == "*" or kind.startswith("文語") or not (cut or word.text.endswith("る")):
        return None
    stem = {"する": "し", "くる": "き", "こ": "き"}.get(word.text, word.text if cut else root)
    return stem, stem + "て"
