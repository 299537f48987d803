"""Japanese text as the symbols that Kokoro speaks. Needs `pip install pyopenjtalk-plus`."""

import pyopenjtalk

from recipes.ears.examples import PHONEMES

#: Kokoro's symbols for the phonemes that it spells differently.
_SYMBOLS = {
    "u": "ɯ", "N": "ɴ", "cl": "ʔ", "g": "ɡ", "sh": "ɕ", "j": "ʥ", "ch": "ʨ", "ts": "ʦ", "f": "ɸ",
    "y": "j", "r": "ɾ", "w": "β", "ky": "kʲ", "gy": "ɡʲ", "ny": "ɲ", "hy": "ç", "by": "bʲ",
    "py": "pʲ", "my": "mʲ", "ry": "ɾʲ",
}  # fmt: skip
_LOAN_SOUNDS = {"v": "b", "ty": "ch", "dy": "j", "kw": "k", "gw": "g", "fy": "hy"}
_BEFORE_I = {"k": "ky", "g": "gy", "n": "ny", "h": "hy", "b": "by", "m": "my", "r": "ry"}
_NASAL_BEFORE = dict.fromkeys("pbm", "m") | dict.fromkeys("kg", "ŋ") | dict.fromkeys("tdnrzcj", "n")


def pronounce(text: str) -> list[tuple[str, str]]:
    """Each of Kokoro's symbols, with the phoneme that it belongs to. Spaces part the words."""
    sounds: list[str] = []
    for word in pyopenjtalk.g2p_mapping(text + "、"):
        spoken = [each.lower() if each in "AIUEO" else each for each in word["phonemes"]]
        spoken = [_LOAN_SOUNDS.get(each, each) for each in spoken]
        if spoken := [each for each in spoken if each in PHONEMES[1:]]:
            sounds += [" ", *spoken] if sounds and sounds[-1] != "cl" else spoken
    said = []
    for index, sound in enumerate(sounds):
        before = sounds[index - 1] if index else ""
        after = next((each for each in sounds[index + 1 :] if each != " "), "")
        phoneme = before if sound == " " else sound
        said += [(symbol, phoneme) for symbol in _spell(before, sound, after)]
    return said


def _spell(before: str, sound: str, after: str) -> str:
    if sound == before and sound in "aiueo":
        return "ː"
    if sound == "u" and before in ("s", "z", "ts"):
        return "ɨ"
    if sound == "N" and after[:1] in _NASAL_BEFORE:
        return _NASAL_BEFORE[after[0]]
    if after == "i":
        sound = _BEFORE_I.get(sound, sound)
    return _SYMBOLS.get(sound, sound)
