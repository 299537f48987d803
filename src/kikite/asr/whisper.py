"""Local speech recognition with Whisper, through faster-whisper (the `asr` extra)."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kikite.asr.alignment_heads import mended_files
from kikite.asr.whisper_models import locate
from kikite.audio import RATE, files
from kikite.audio.utterances import MAX_UTTERANCE_S, Excerpt, utterances
from kikite.audio.voice import Ipu, as_samples
from kikite.errors import KikiteError, require_extra
from kikite.word import Word

DEFAULT_MODEL = "small"

#: Whisper was trained on windows of 30 s. Half of one takes a quarter of the time to encode.
_SHORT_WINDOW, _FULL_WINDOW = 1500, 3000
_FEATURE_RATE = 100
_MAX_TOKENS_A_SECOND = 12
#: Text that compresses better than this is a loop.
_MAX_COMPRESSION = 2.4
_LATE_END_COST = 0.3
#: Ordinary speech has about six characters a second.
_MIN_CHARS_A_SECOND = 4
_ROOM_TO_SKIP_S = 4
#: Even the smallest Whisper gives real Japanese twice this, and other languages about a tenth.
_LEAST_JAPANESE = 0.01
_LANGUAGE_SAMPLES = 10


@dataclass(frozen=True, slots=True)
class Attempt:
    """What Whisper made of one sound, at one try."""

    text: str
    #: The mean log probability of its tokens.
    confidence: float
    #: Whether it repeats itself, or ran on until it was stopped.
    runs_on: bool
    words: tuple[Word, ...] = ()


class Recogniser:
    """Japanese speech to timed words. Any thread may call it; calls are served one at a time.

    `model` is a faster-whisper size, a hub name, or a folder in faster-whisper's or transformers'
    format. Only speech reaches Whisper, so it has no silence to invent words over. With `workers`,
    that many calls are served at once, each on one core.
    """

    def __init__(self, model: str | PathLike[str] = DEFAULT_MODEL, workers: int = 0) -> None:
        require_extra("asr", "faster_whisper")
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

        folder = locate(model)
        try:
            self._whisper = WhisperModel(
                str(folder),
                device="cpu",
                compute_type="int8",
                cpu_threads=1 if workers else 0,
                num_workers=workers or 1,
                files=mended_files(folder),
            )
        except Exception as error:  # CTranslate2 and tokenizers share no narrower base.
            raise KikiteError(f"{model} is damaged, or is not a Whisper model.") from error
        if not self._whisper.model.is_multilingual:
            raise KikiteError(f"{model} knows English only. Choose a multilingual Whisper model.")
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, True, "transcribe", "ja")
        self._stopped = False

    def stop(self) -> None:
        """Make every later `attempt` raise, so that the threads that call it soon end."""
        self._stopped = True

    def text(self, samples: NDArray[np.float32]) -> str:
        """What is said in 16 kHz audio. Cheaper than `transcribe`, for a short buffer."""
        return "".join(
            self._tokenizer.decode(self._recognise(utterance.samples)[0]).replace("\ufffd", "")
            for utterance in utterances([as_samples(samples)])
        ).strip()

    def transcribe(self, samples: NDArray[np.float32]) -> list[Word]:
        """The words of 16 kHz audio, in seconds from its start."""
        return list(self._words([as_samples(samples)]))

    def transcribe_file(
        self, path: str | PathLike[str], channel: int | None = None
    ) -> Iterator[Word]:
        """The words of a recording of any length, each as soon as it is recognised."""
        return self._words(files.read_blocks(path, RATE, channel))

    def is_foreign(self, path: str | PathLike[str]) -> bool:
        """Whether a recording is plainly in another language, which Whisper would translate."""
        samples = (each.samples for each in utterances(files.read_blocks(path)))
        foreign = False
        for long in islice((each for each in samples if len(each) >= 2 * RATE), _LANGUAGE_SAMPLES):
            (chances,) = self._whisper.model.detect_language(self._encode(long, _SHORT_WINDOW))
            if dict(chances)["<|ja|>"] >= _LEAST_JAPANESE:
                return False
            foreign = True
        return foreign

    def align(self, samples: NDArray[np.float32], text: str, ipus: Sequence[Ipu]) -> list[Word]:
        """Time the known `text` of one short recording, inside its `ipus`."""
        if len(samples) > MAX_UTTERANCE_S * RATE:
            raise KikiteError(f"Only up to {MAX_UTTERANCE_S} s of audio can be aligned at once.")
        encoded = self._encode(samples, _SHORT_WINDOW)
        words = self._time(self._tokenizer.encode(text), encoded, len(samples))
        return fit_to_speech(words, ipus)

    def attempt(
        self,
        sounds: Sequence[NDArray[np.float32]],
        window_s: float,
        hint: str = "",
        no_repeats: int = 0,
        timed: bool = False,
    ) -> list[Attempt]:
        """One try at each of `sounds`, which all fit in `window_s`. Together they cost far less.

        Whisper takes `hint` for what was said before. No run of `no_repeats` tokens comes twice.
        """
        if self._stopped:
            raise CancelledError
        tokenizer, size = self._tokenizer, round(window_s * RATE)
        padded = (np.pad(_levelled(sound), (0, size - len(sound))) for sound in sounds)
        features = np.stack([self._whisper.feature_extractor(each) for each in padded])
        encoded = self._whisper.encode(features[..., : round(window_s * _FEATURE_RATE)])
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}")] if hint else []
        prompt = [*before, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        limit = _token_limit(max(map(len, sounds)))
        results = self._whisper.model.generate(
            encoded,
            [prompt] * len(sounds),
            beam_size=1,
            max_length=max(2 * limit, len(prompt) + limit),
            no_repeat_ngram_size=no_repeats,
            return_scores=True,
        )
        said = [[t for t in each.sequences_ids[0] if t < tokenizer.eot] for each in results]
        words = self._time_all(said, encoded, [*map(len, sounds)]) if timed else [[]] * len(said)
        attempts = []
        for tokens, result, own in zip(said, results, words, strict=True):
            text = tokenizer.decode(tokens).replace("\ufffd", "").strip()
            runs_on = len(tokens) >= limit - 1 or _loops(text)
            attempts.append(Attempt(text, result.scores[0], runs_on, tuple(own)))
        return attempts

    def _words(self, blocks: Iterable[NDArray[np.float32]]) -> Iterator[Word]:
        for utterance in utterances(blocks):
            yield from self._utterance_words(utterance)

    def _utterance_words(self, utterance: Excerpt) -> list[Word]:
        words = self._time(*self._recognise(utterance.samples), len(utterance.samples))
        spoken_s = sum(ipu.end - ipu.start for ipu in utterance.ipus)
        too_few = sum(len(word.text) for word in words) < _MIN_CHARS_A_SECOND * spoken_s
        if too_few and spoken_s > _ROOM_TO_SKIP_S and len(utterance.ipus) > 1:
            # Whisper may skip a whole sentence, mostly where the voice changes.
            return [word for half in utterance.halves() for word in self._utterance_words(half)]
        start = utterance.start
        moved = [Word(word.text, word.start + start, word.end + start) for word in words]
        return fit_to_speech(moved, utterance.ipus)

    def _recognise(self, samples: NDArray[np.float32]) -> tuple[list[int], Any]:
        """The tokens, and the encoder's output that they came from."""
        prompt = [*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]
        limit = _token_limit(len(samples))
        # The second try is slower, and can't loop.
        for window, no_repeats in ((_SHORT_WINDOW, 0), (_FULL_WINDOW, 4)):
            encoded = self._encode(samples, window)
            (result,) = self._whisper.model.generate(
                encoded,
                [prompt],
                beam_size=1,
                # CTranslate2 generates at most half of this.
                max_length=min(2 * limit, self._whisper.max_length),
                no_repeat_ngram_size=no_repeats,
            )
            tokens = result.sequences_ids[0]
            if len(tokens) < limit - len(prompt) and not _loops(self._tokenizer.decode(tokens)):
                break
        return [token for token in tokens if token < self._tokenizer.eot], encoded

    def _encode(self, samples: NDArray[np.float32], window: int) -> Any:
        from faster_whisper.audio import pad_or_trim

        features = self._whisper.feature_extractor(_levelled(samples))
        fits = features.shape[1] <= window - _FEATURE_RATE
        return self._whisper.encode(pad_or_trim(features, window if fits else _FULL_WINDOW))

    def _time(self, tokens: list[int], encoded: Any, sample_count: int) -> list[Word]:
        return self._time_all([tokens], encoded, [sample_count])[0] if tokens else []

    def _time_all(
        self, said: Sequence[list[int]], encoded: Any, sample_counts: Sequence[int]
    ) -> list[list[Word]]:
        rows = [count * _FEATURE_RATE // RATE for count in sample_counts]
        # Every sound of a batch needs something to align, and a lone mark makes no word.
        tokens = [each or self._tokenizer.encode("。") for each in said]
        aligned = self._whisper.find_alignment(self._tokenizer, tokens, encoded, rows)
        return [*map(_as_words, aligned)]


def _as_words(pieces: Iterable[dict[str, Any]]) -> list[Word]:
    words: list[Word] = []
    for piece in pieces:
        text = piece["word"].replace("\ufffd", "")
        if any(character.isalnum() for character in text):
            words.append(Word(text, float(piece["start"]), float(piece["end"])))
        elif words:
            words[-1] = replace(words[-1], text=words[-1].text + text)
    return words


def _levelled(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Whisper's features are not level-free, and it hears very quiet speech badly."""
    return samples * (0.5 / max(float(np.abs(samples).max(initial=0)), 1e-5))


def _token_limit(sample_count: int) -> int:
    return 12 + round(_MAX_TOKENS_A_SECOND * sample_count / RATE)


def _loops(text: str) -> bool:
    data = text.encode()
    return len(data) > _MAX_COMPRESSION * len(zlib.compress(data))


def fit_to_speech(words: Sequence[Word], ipus: Sequence[Ipu]) -> list[Word]:
    """Put each pause between two words, since Whisper's times spread words over the pauses."""
    if not words or not ipus:
        return list(words)

    ends = np.array([ipus[0].start, *(word.end for word in words)])
    counts = [0]
    for before, after in pairwise(ipus):
        # The last word before a pause ends about on time, or else somewhere in the pause.
        in_pause = ends.clip(before.end, after.start)
        misfit = np.abs(ends - in_pause) + _LATE_END_COST * (in_pause - before.end)
        counts.append(counts[-1] + int(misfit[counts[-1] :].argmin()))
    fitted = []
    for ipu, (first, stop) in zip(ipus, pairwise([*counts, len(words)]), strict=True):
        start = ipu.start
        for index in range(first, stop):
            end = ipu.end if index == stop - 1 else min(max(words[index].end, start), ipu.end)
            fitted.append(Word(words[index].text, start, end))
            start = end
    return fitted
