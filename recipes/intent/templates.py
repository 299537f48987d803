"""The model-written patterns of data/calls/train, and sentences drawn from them."""

import random
import re
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from kikite.text.tokens import readings, tokenise
from recipes.intent.inflection import inflect

FOLDER = Path(__file__).parents[2] / "data" / "calls" / "train"
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\{([\w-]+)(?::(\w+))?\}")
_NAME_KINDS = {("人名", "姓"): "surname", ("人名", "名"): "given", ("地名", "一般"): "place"}
_COMMON_KINDS = {
    ("名詞", "普通名詞", "一般"): "noun",
    ("名詞", "普通名詞", "サ変可能"): "doing",
    ("動詞", "一般", "*"): "verb",
}
_COMMON_WORDS = 7000
_SPOKEN_DIGITS = (
    "〇一二三四五六七八九",
    "零一二三四五六七八九",
    "ゼロ イチ ニー サン ヨン ゴー ロク ナナ ハチ キュウ".split(),  # noqa: SIM905
    "まる いち に さん よん ご ろく なな はち きゅう".split(),  # noqa: SIM905
)
_PHONE_SHAPES = (
    ("090", 4, 4),
    ("080", 4, 4),
    ("070", 4, 4),
    ("03", 4, 4),
    ("06", 4, 4),
    ("045", 3, 4),
    ("0268", 2, 4),
)


@dataclass(frozen=True)
class Block:
    """Any of the `replies` may follow any of the `prompts`."""

    kind: str
    ask: str
    prompts: list[str]
    replies: list[str]
    #: How often it is drawn, beside the other blocks of its kind.
    weight: float


def read_blocks(files: str = "*.txt") -> Iterator[Block]:
    for path in sorted(FOLDER.glob(files)):
        for block in re.split(r"^# ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            heading, *lines = block.strip().splitlines()
            heading, _, times = heading.partition(" *")
            kind, _, ask = heading.partition(" ")
            prompts, replies = (
                [each for line in lines if line[0] == party for each in line[2:].split("|")]
                for party in "AB"
            )
            weight = len("".join(replies)) ** 0.7 * float(times or 1)
            yield Block(kind, ask, prompts, replies, weight)


def read_slots() -> dict[str, list[str]]:
    slots: dict[str, list[str]] = {}
    for path in sorted(FOLDER.glob("slots/*.txt")):
        for line in path.read_text("utf-8").splitlines():
            name, patterns = line.split(": ")
            slots.setdefault(name, []).extend(patterns.split("|"))
    return slots


class Drafter:
    """Fills in patterns. Names, nouns and verbs come from `words`, most frequent first."""

    def __init__(self, words: Iterable[str], rng: random.Random) -> None:
        self._rng = rng
        self._slots = read_slots()
        for rank, word in enumerate(words):
            found = [*tokenise(word)]
            if len(found) == 1 and not word.isascii():
                kind = _NAME_KINDS.get(found[0].pos[2:4])
                if kind := kind or (rank < _COMMON_WORDS and _COMMON_KINDS.get(found[0].pos[:3])):
                    self._slots.setdefault(kind, []).append(word)
        self._running_weights = {
            name: [*accumulate((1 + each.count(",")) ** 0.8 for each in patterns)]
            for name, patterns in self._slots.items()
        }
        self._kanji = False
        self._digits: Iterable[str] = string.digits

    def choose(self, patterns: list[str]) -> str:
        """One that holds more phrasings comes more often."""
        return self._rng.choices(patterns, [self._variety(each) ** 0.5 for each in patterns])[0]

    def draft(self, pattern: str) -> str:
        """Numbers are written in one way throughout, as by one recogniser."""
        self._kanji = self._rng.random() < 0.45
        self._digits = self._rng.choice([*_SPOKEN_DIGITS, *[string.digits] * 6])
        return self._fill(pattern)

    def _variety(self, pattern: str) -> int:
        sizes = (min(len(self._slots.get(name, "")), 30) for name, _ in _SLOT.findall(pattern))
        return 4 + pattern.count(",") + sum(sizes)

    def _fill(self, pattern: str) -> str:
        chosen = _CHOICE.sub(lambda choice: self._rng.choice(choice[1].split(",")), pattern)
        return _SLOT.sub(lambda slot: self._slot(slot[1], slot[2]), chosen)

    def _slot(self, name: str, form: str | None) -> str:
        rng = self._rng
        if name[0].isdigit():
            number = rng.randint(*map(int, name.split("-")))
            return _in_kanji(number) if self._kanji else str(number)
        if name == "digits":
            return self._spoken("".join(rng.choices(string.digits, k=int(form))))
        if name == "phone":
            opening, *sizes = rng.choice(_PHONE_SHAPES)
            groups = [self._spoken(opening), *(self._slot("digits", str(n)) for n in sizes)]
            return rng.choice(["/", "/", "の/"]).join(groups)
        if name == "letters":
            letters = rng.choice([string.ascii_lowercase, self._slots["letter"]])
            return "/".join(rng.choices(letters, k=rng.randint(2, 7)))
        text = self._fill(
            rng.choices(self._slots[name], cum_weights=self._running_weights[name])[0]
        )
        if name in ("surname", "given") and rng.random() < 0.25:
            return "".join(sound for _, sound in readings(text))
        return inflect(text, form) if form else text

    def _spoken(self, digits: str) -> str:
        return digits.translate(dict(zip(map(ord, string.digits), self._digits, strict=True)))


def _in_kanji(number: int) -> str:
    written = ""
    for power, sign in ((1000, "千"), (100, "百"), (10, "十"), (1, "")):
        if digit := number // power % 10:
            written += ("" if digit == 1 and sign else _SPOKEN_DIGITS[0][digit]) + sign
    return written
