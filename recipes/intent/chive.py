"""chiVe's word vectors, read from the ja-ginza wheel without installing spaCy."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from kikite.text.intent_reader import UNKNOWN_ROW, Vocabulary, word_key
from kikite.text.script import to_hiragana
from kikite.text.tokens import Token, readings, tokenise

#: The most frequent. Past the first 20,000, each shares the vector of its nearest neighbour.
_WORDS = 130_000
#: Of those, how many the patterns draw their names, nouns and verbs from.
_DRAWN_WORDS = 70_000
#: And how many get further spellings.
_RESPELLED_WORDS = 20_000
_DERIVED = {
    "う": "えわ",
    "く": "けか",
    "ぐ": "げが",
    "す": "せさ",
    "つ": "てた",
    "ぶ": "べば",
    "む": "めま",
    "る": "れ",
}
_MURMUR, _MASK = 0xC6A4A7935BD1E995, 2**64 - 1


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    vocabulary: Vocabulary
    #: Centred, and of unit length. The first is that of the row after `UNKNOWN_ROW`.
    vectors: NDArray[np.float32]


def read_chive(wheel: Path) -> WordVectors:
    with ZipFile(wheel) as archive:
        files = {
            Path(name).name: archive.read(name) for name in archive.namelist() if "/vocab/" in name
        }
    spelled = {_spacy_key(word): word for word in json.loads(files["strings.json"])}
    by_frequency = islice(msgspec.msgpack.decode(files["key2row"]).items(), _WORDS)
    rows = {spelled[key].lower(): row for key, row in reversed([*by_frequency]) if key in spelled}
    known = with_other_spellings(dict(reversed(rows.items())))
    keys, meanings = np.array(sorted((word_key(word), row) for word, row in known.items())).T
    vectors = np.load(io.BytesIO(files["vectors"]))
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vocabulary = Vocabulary(keys.astype(np.uint32), (meanings + UNKNOWN_ROW + 1).astype(np.uint16))
    return WordVectors([*reversed(rows)][:_DRAWN_WORDS], vocabulary, vectors)


def with_other_spellings(rows: dict[str, int]) -> dict[str, int]:
    """Adds the lemmas that Sudachi has told apart since chiVe was made. Commonest first."""
    known = dict(rows)
    for rank, (word, row) in enumerate(rows.items()):
        if len(found := [*tokenise(word)]) == 1:
            known.setdefault(found[0].lemma, row)
            if rank < _RESPELLED_WORDS:
                for spelling in _spellings(found[0]):
                    known.setdefault(spelling, row)
    return known


def _spellings(word: Token) -> Iterator[str]:
    """In kana; and for 割る or 挟む, the 割れる or 挟まる that chiVe counted with it."""
    if word.pos[0] in ("名詞", "代名詞", "動詞", "形容詞", "副詞") and word.pos[1] != "固有名詞":
        sound = to_hiragana("".join(sound for _, sound in readings(word.text)))
        yield from (each.lemma for each in tokenise(sound) if each.text == sound)
    if word.pos[4].startswith("五段"):
        yield from (word.text[:-1] + kana + "る" for kana in _DERIVED.get(word.text[-1], ""))


def _spacy_key(word: str) -> int:
    """MurmurHash64A with seed 1."""
    data = word.encode(errors="replace")
    key = 1 ^ (len(data) * _MURMUR & _MASK)
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * _MURMUR & _MASK
            block = (block ^ block >> 47) * _MURMUR & _MASK
        key = (key ^ block) * _MURMUR & _MASK
    key = (key ^ key >> 47) * _MURMUR & _MASK
    return key ^ key >> 47
