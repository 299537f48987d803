"""While the agent talks: is the user only listening, or asking for the floor?

Backchannels are a nearly closed class and interruptions an open one. So a small grammar describes
the first, and whatever it cannot read is the second. It reads a character at a time, and so can
also tell when an unfinished text may yet become a backchannel.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache

from kikite.text import backchannel_words as words
from kikite.text.fillers import ends_in_filler, is_filler
from kikite.text.script import to_hiragana
from kikite.text.tokens import Token, tokenise

# Nominal levels of confidence, not fitted to data.
_BACKCHANNEL = 0.05
_TOO_EARLY = 0.35
_FRAGMENT = 0.7
_INTERRUPTION = 0.95

# These read as backchannels, or as the start of one, once lengthening is allowed for.
_LOOKALIKE = re.compile(
    "(?<![うおこそとのほもよろごぞどょふ])う[ぅー]?[うぅ]ん|んーん|(?:わかった|分かった){2}"
    "|(?<![っし])ただ|(?<![そほ]う)じゃあ"
)
# These do too, and could still grow into one.
_CALL_OR_REFUSAL = re.compile("(?:ね[えー]?){2,}|あっ?そうだ|.{0,4}やっぱり?いい(?:です)?")
#: Lengthening makes other words of some of these: ふーん shows interest, and えーっ surprise.
_CONTINUERS = re.compile(
    "(?:(?:う[うぅー]*ん|ん|は[あぁー]*い|ふ[んむ]|おう)[ーっ]*|え[えぇー]+"
    "|m+ ?h?m*|uh ?huh|o(?:kay|k)|(?:al|all )?right(?: ?o)?|y(?:eah|ep|up|es)|aye| )++"
)
_LONGEST_EXCLAMATION = 3
_OBJECTION = re.compile("(?:いや|(?<!は)いえ|じゃない|です[がか]|ちょ|[待違嫌何止])$")
_PRAISE = re.compile(
    "(?:いい|良い|すてきな|素敵な|すごい|素晴らしい)[一-鿿ァ-ー]{1,6}(?=です|だ|や|ね|$)"
)
_LONGEST_REMARK = 40
_ADJECTIVE_MARK = "\ue000"
_COMPLAINTS = frozenset(words.COMPLAINTS.split())
_VOWELS = dict(zip("AIUEO", ("あぁ", "いぃ", "うぅ", "えぇい", "おぉうぅ"), strict=True))
_FULL_SIZE = str.maketrans("ぁぃぅぇぉ", "あいうえお")


class _After(Enum):
    """What was read last."""

    SOUND = auto()
    COMMENT = auto()
    ASKABLE = auto()
    LEAD = auto()
    ADJECTIVE = auto()


#: What was read last, and the part of the next word that has been read since.
_State = tuple[_After, str]
_COMPLETE = {(after, "") for after in (_After.SOUND, _After.COMMENT, _After.ASKABLE)}
_ANYWHERE = {
    words.SOUNDS: _After.SOUND,
    words.COMMENTS: _After.COMMENT,
    words.ASKABLE: _After.ASKABLE,
    words.LEADS: _After.LEAD,
    _ADJECTIVE_MARK: _After.ADJECTIVE,
}
#: The grammar: which words may come next, and where they lead.
_FOLLOWERS = {
    _After.SOUND: {**_ANYWHERE, words.PARTICLES: _After.SOUND},
    _After.LEAD: _ANYWHERE,
    _After.COMMENT: {**_ANYWHERE, words.ENDINGS: _After.COMMENT},
    _After.ASKABLE: {
        **_ANYWHERE,
        words.ENDINGS: _After.ASKABLE,
        words.QUESTION_ENDINGS: _After.COMMENT,
    },
    _After.ADJECTIVE: {words.ENDINGS: _After.ADJECTIVE, words.REMARK_ENDINGS: _After.COMMENT},
}


def interruption_probability(text: str, final: bool) -> float:
    """0.5 or more if normalised `text`, said over the agent, should stop it.

    Until it is `final`, text that may still become a backchannel stays under 0.5.
    """
    sounds = to_hiragana(text)
    calls = final and _CALL_OR_REFUSAL.fullmatch(sounds)
    if calls or _LOOKALIKE.search(sounds) or _opens_politely(sounds):
        return _INTERRUPTION
    states = _read(sounds)
    if not states & _COMPLETE and len(text) <= _LONGEST_REMARK:
        states |= _read(_with_adjectives_marked(text))
    if states & _COMPLETE:
        return _BACKCHANNEL
    if _OBJECTION.search(sounds):
        return _INTERRUPTION
    if not final and (states or len(text) == 1 or _may_become_adjective(text)):
        return _TOO_EARLY
    return _FRAGMENT if states else _INTERRUPTION


@lru_cache(maxsize=4096)
def is_backchannel(text: str) -> bool:
    """Whether normalised `text`, as a whole utterance, only shows that its speaker is listening."""
    return bool(text) and interruption_probability(text, final=True) < 0.5


def is_continuer(text: str) -> bool:
    """Whether normalised `text` is a backchannel that says no more than "go on": うん, はい."""
    sounds = to_hiragana(text)
    return _CONTINUERS.fullmatch(sounds) is not None and not _LOOKALIKE.search(sounds)


def is_exclamation(text: str) -> bool:
    """Whether normalised `text` is a lone sound, such as えっ or ううん, that opens no sentence."""
    return (
        0 < len(text) <= _LONGEST_EXCLAMATION
        and any(not begun for _, begun in _read(to_hiragana(text)))
        and next(tokenise(text)).pos[0] == "感動詞"
        and not ends_in_filler(text)
    )


def _opens_politely(sounds: str) -> bool:
    """Alone ですね agrees, but after a filler or a lead it holds the floor: あのですね."""
    opening, copula, rest = sounds.partition("ですね")
    # A bare vowel may be the start of the agreement: あー、ですね.
    leads = opening in _index(words.LEADS)[0] or (is_filler(opening) and opening[1:].strip("ー"))
    return bool(copula and leads and not rest.strip("えぇー"))


def _read(sounds: str) -> set[_State]:
    """Every way to read `sounds` as a backchannel or the start of one."""
    states: set[_State] = {(_After.SOUND, "")}
    vowel = ""
    for sound in sounds.replace(" ", ""):
        lengthens = sound == "ー" or sound in vowel
        written = sound.translate(_FULL_SIZE)
        # Inside a word, a long vowel may be spelled in any of its ways: そう, そー, そお.
        spellings = {written, *("ー" + vowel if lengthens else "")}
        advanced = {
            each
            for state in states
            for spelling in (spellings if state[1] else written)
            for each in _step(state, spelling)
        }
        states = advanced | states if lengthens or sound == "っ" else advanced
        if not states:
            break
        if sound != "ー":
            vowel = _VOWELS.get(unicodedata.name(sound, " ")[-1], "")
    return states


def _step(state: _State, sound: str) -> Iterator[_State]:
    after, begun = state[0], state[1] + sound
    for listed, leads_to in _FOLLOWERS[after].items():
        whole, beginnings = _index(listed)
        if begun in whole:
            yield leads_to, ""
        if begun in beginnings:
            yield after, begun


@cache
def _index(listed: str) -> tuple[set[str], set[str]]:
    whole = set(listed.split())
    return whole, {word[:end] for word in whole for end in range(1, len(word))}


def _may_become_adjective(text: str) -> bool:
    return len(text) <= _LONGEST_REMARK and bool(_read(_with_adjectives_marked(text + "い")))


def _with_adjectives_marked(text: str) -> str:
    """Adjectives are too many to list, so one mark stands for all that can praise or pity."""
    pieces: list[str] = []
    for word in tokenise(_PRAISE.sub("いい", text)):
        if word.pos[:2] == ("接尾辞", "形状詞的"):
            pieces[-1:] = _ADJECTIVE_MARK
        else:
            pieces.append(_ADJECTIVE_MARK if _can_remark(word) else word.text)
    return to_hiragana("".join(pieces))


def _can_remark(word: Token) -> bool:
    adjective = word.pos[0] in ("形容詞", "形状詞") or word.pos[2].endswith("形状詞可能")
    return adjective and word.pos[1] != "助動詞語幹" and word.lemma not in _COMPLAINTS
