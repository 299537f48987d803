"""The intent network: one small LSTM over the agent's words, and one over the speaker's."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from zipfile import BadZipFile
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kikite.errors import KikiteError
from kikite.folder import BUNDLED
from kikite.text.intent import ASKS, Ask, Intent
from kikite.text.script import to_hiragana
from kikite.text.spelling import with_digits
from kikite.text.tokens import tokenise

VECTORS_FILE, PROMPT_FILE, SPEECH_FILE = "vectors.npz", "prompt.onnx", "speech.onnx"
PROMPT_CHARS, SPEECH_CHARS = 64, 48
#: A word is the sum of three rows: for its form, its grammar, and then its meaning.
FORM_ROWS, GRAMMAR_ROWS = 4099, 769
UNKNOWN_ROW = FORM_ROWS + GRAMMAR_ROWS

_LONGEST_NUMBER = 17
_KEPT_WORDS, _KEPT_PROMPTS = 4096, 64


def word_key(word: str) -> int:
    return crc32(word.encode(errors="replace"))


class Vocabulary:
    """Words to rows of vectors. `keys` are sorted `word_key`s, and `meanings` their rows."""

    def __init__(self, keys: NDArray[np.uint32], meanings: NDArray[np.uint16]) -> None:
        self.keys, self.meanings = keys, meanings
        self._word_rows = lru_cache(_KEPT_WORDS)(self._look_up)

    def rows(self, text: str, chars: int) -> list[tuple[int, int, int]]:
        """Three for each word at the end of normalised `text`, then three for its length."""
        rows = [self._word_rows(*word[1:]) for word in tokenise(text[-chars:])]
        return [*rows, self._word_rows(f"<{min(len(text), 128).bit_length()}>", "", ("",))]

    def _look_up(self, text: str, lemma: str, pos: tuple[str, ...]) -> tuple[int, int, int]:
        form, meaning = to_hiragana(text), UNKNOWN_ROW
        if (digits := with_digits(text)).isdecimal():
            form = f"#{min(len(digits), _LONGEST_NUMBER)}{'0' * (digits[0] == '0')}"
        elif lemma:
            # A compound that has no vector of its own means much the same as its last part.
            starts = range(max(len(lemma) - 1, 1) if pos[1] == "普通名詞" else 1)
            meaning = self._meaning(lemma[start:] for start in starts)
            # A noun's spelling would be learned by heart, where its meaning carries over.
            if pos[0] == "名詞" and len(text) > 1:
                form = "<latin>" if text.isascii() else f"~{form[-1]}"
        grammar = FORM_ROWS + word_key("".join(pos)) % GRAMMAR_ROWS
        return word_key(form) % FORM_ROWS, grammar, meaning

    def _meaning(self, words: Iterable[str]) -> int:
        """That of the first that is known."""
        for key in map(word_key, words):
            place = min(int(self.keys.searchsorted(np.uint32(key))), len(self.keys) - 1)
            if self.keys[place] == key:
                return int(self.meanings[place])
        return UNKNOWN_ROW


class IntentReader:
    """Safe on any thread. Its texts are normalised."""

    def __init__(self, folder: Path) -> None:
        from kikite.runtime import open_session

        try:
            with np.load(folder / VECTORS_FILE) as stored:
                self._codes, self._scales = stored["codes"], stored["scales"].astype(np.float32)
                self._vocabulary = Vocabulary(stored["keys"], stored["meanings"])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise KikiteError(f"{folder / VECTORS_FILE} is missing or damaged.") from error
        self._prompts = open_session(folder / PROMPT_FILE)
        self._speech = open_session(folder / SPEECH_FILE)
        # One turn of the agent's serves every pause of the reply.
        self._prompt: Callable[[str], tuple[NDArray[np.float32], Ask]]
        self._prompt = lru_cache(_KEPT_PROMPTS)(self._read_prompt)

    def read(self, text: str, context: str = "") -> Intent:
        """What `text` does, after the agent said `context`."""
        prompt, ask = self._prompt(context)
        inputs = {"words": self._vectors(text, SPEECH_CHARS), "prompt": prompt}
        whole, direct, hold, thinking, urgent, glad, grave = self._speech.run(None, inputs)[0][
            0
        ].tolist()
        return Intent(whole, direct, hold, thinking, urgent, glad, grave, ask)

    def _read_prompt(self, context: str) -> tuple[NDArray[np.float32], Ask]:
        prompt, asks = self._prompts.run(None, {"words": self._vectors(context, PROMPT_CHARS)})
        return prompt, ASKS[int(asks.argmax())] if context else "none"

    def _vectors(self, text: str, chars: int) -> NDArray[np.float32]:
        rows = np.array(self._vocabulary.rows(text, chars))
        vectors: NDArray[np.float32] = self._scales[rows][:, None] @ self._codes[rows]
        return vectors


@cache
def bundled_reader() -> IntentReader:
    return IntentReader(BUNDLED / "intent")
