"""How well Whisper hears the response clips, beside Kokoro's voices saying the same forms.

    python -m benchmarks.response_clips --whisper openai/whisper-small --kokoro VOICES

Needs `pyopenjtalk-plus`. VOICES is the folder `voices` of the npm package `kokoro-js`.
"""

import json
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyopenjtalk
import soxr
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from kikite import clips
from kikite.asr import Recogniser
from kikite.audio import RATE
from kikite.audio.features import power_and_pitch
from kikite.runtime import open_session
from kikite.text import normalise
from kikite.text.responses import FORMS
from recipes.ears.phonemes import pronounce
from recipes.voice import RATE as KOKORO_RATE
from recipes.voice import trimmed

Voice = dict[str, NDArray[np.float32]]

_KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
_AIZUCHI = ("はい", "ええ", "ああ", "うん", "うんうん")
_LOG_F0 = 3


def kokoro_voices(folder: Path) -> Iterator[tuple[str, Voice]]:
    tokenizer = json.loads(Path(hf_hub_download(_KOKORO, "tokenizer.json")).read_bytes())
    session = open_session(Path(hf_hub_download(_KOKORO, "onnx/model.onnx")))

    def say(form: str, styles: NDArray[np.float32]) -> NDArray[np.float32]:
        symbols = [*(symbol for symbol, _ in pronounce(form)), "."]
        ids = [0, *(tokenizer["model"]["vocab"][each] for each in symbols), 0]
        inputs = {"input_ids": [ids], "style": styles[[len(symbols) - 1]], "speed": [1.0]}
        return soxr.resample(trimmed(session.run(None, inputs)[0].ravel()), KOKORO_RATE, RATE)

    for path in sorted(folder.glob("j*.bin")):
        styles = np.fromfile(path, np.float32).reshape(-1, 256)
        yield path.stem, {form: say(form, styles) for form in FORMS}


def sounds(text: str) -> list[str]:
    """Phonemes without their lengths, so that ええ, えー and え are the same."""
    phonemes = pyopenjtalk.g2p(normalise(text) or "、").replace("cl", "").lower().split()
    return [phoneme for phoneme, _ in groupby(phonemes)]


def rises(samples: NDArray[np.float32]) -> bool:
    """With a rising pitch, an aizuchi becomes a question."""
    first, _, last = np.array_split(power_and_pitch(samples)[:, _LOG_F0], 3)
    return bool(np.median(last) > np.median(first))


def describe(name: str, voice: Voice, recogniser: Recogniser) -> None:
    heard = {form: recogniser.text(np.pad(voice[form], RATE // 2)) for form in FORMS}
    wrong = {form: text for form, text in heard.items() if sounds(text) != sounds(form)}
    print(
        f"{name}: {len(FORMS) - len(wrong)} of {len(FORMS)} forms heard. Of {len(_AIZUCHI)} "
        f"aizuchi, {sum(form not in wrong for form in _AIZUCHI)} heard and "
        f"{sum(rises(voice[form]) for form in _AIZUCHI)} rising; they last "
        f"{np.mean([len(voice[form]) for form in _AIZUCHI]) / RATE:.2f} s. Misheard: {wrong}"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--whisper", default="small")
    parser.add_argument("--kokoro", type=Path, metavar="VOICES")
    arguments = parser.parse_args()
    recogniser = Recogniser(arguments.whisper)
    describe("Bundled", {form: clips.clip(form) for form in FORMS}, recogniser)
    if arguments.kokoro:
        for name, voice in kokoro_voices(arguments.kokoro):
            describe(name, voice, recogniser)


if __name__ == "__main__":
    main()
