"""The agent's own voice, coming back through the microphone.

People repeat the agent's words too, to choose or to correct. But they do so afterwards, and an echo
comes at the same time.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from kikite.text.morae import speech_s
from kikite.text.script import is_kanji, to_hiragana
from kikite.text.spelling import with_digits
from kikite.tracking.agent_speech import TAIL_S, AgentSpeech, Said
from kikite.tracking.segments import Segment
from kikite.tracking.speech import Stretch

#: From a response's event to the start of its sound, and to its words where no sound was heard.
_SOUND_DELAY_S = 0.8
DELAY_S = 2.0
_BASE_S, _CHAR_S = 0.4, 0.15

#: A shorter match is as likely to be chance (てください) or a choice. An echo is usually heard
#: from the agent's first word, and a line that has echoed will do so again.
_SURE_CHARS, _OPENING_CHARS, _ECHOING_LINE_CHARS = 12, 5, 4
_MIN_MATCHED = 0.7
#: Interim words end in a guess, so this many characters of their own prove nothing yet.
_SCRAP_CHARS = 4
#: A longer difference in the middle is a word of the user's.
_RESPELT_CHARS = 2
_COMPARED_CHARS = 120
#: Against an ordinary pace, the time that a fast and a slow synthetic voice take.
_FAST, _SLOW = 0.6, 1.2
_LINE_S = 0.3
#: What the pauses between its sentences add.
_PAUSING = 1.15


@dataclass(frozen=True, slots=True)
class _Match:
    #: Where it begins and ends in the agent's words, and how many characters are left over.
    offset: int
    end: int
    left_over: int
    #: Whether a kanji stands where the agent had another: 水曜日 for 金曜日.
    swaps_kanji: bool


def sounds_like_response(stretch: Stretch, said: Said) -> bool:
    """Whether the sound came when the response would, and was no longer."""
    on_time = -0.1 <= stretch.start - said.time <= _SOUND_DELAY_S
    return on_time and bool(said.text) and stretch.length_s <= _BASE_S + _CHAR_S * len(said.text)


def echoes_response(segment: Segment, said: Said) -> bool:
    """Whether the words are the whole response, in any script or lengthening."""
    heard, spoken = to_hiragana(segment.text), to_hiragana(said.text)
    if not spoken:
        return False
    lengthened = len(heard) == len(spoken) and all(map(_same_sound, heard, spoken))
    if not lengthened and heard.replace("ー", "") != spoken:
        return False
    if segment.heard:
        return sounds_like_response(Stretch(segment.start, segment.end), said)
    began = segment.end if segment.until is None else segment.until - speech_s(spoken)
    return said.time <= began and segment.start <= said.time + DELAY_S


def echoes_agent(segment: Segment, agent: AgentSpeech, line_echoes: bool) -> bool:
    text = segment.text
    if segment.end > agent.end + TAIL_S or len(text) < _ECHOING_LINE_CHARS:
        return False
    match = _match(text, agent.text)
    if match is None or (match.swaps_kanji and len(text) < _SURE_CHARS):
        return False
    # A stray letter is a recogniser's guess, unless the sound went on and stopped the agent. But
    # at the end of a short final it may finish a word of the user's: お手元の, かに.
    guessed = not agent.yielded and (not segment.final or len(text) >= _SURE_CHARS)
    if match.left_over > guessed:
        return False
    if len(text) < (_SURE_CHARS if match.offset else _OPENING_CHARS) and not line_echoes:
        return False
    onset_s = segment.start - agent.start
    if not segment.heard:
        onset_s = max(0.0, segment.end - agent.start - speech_s(text))
    began_s, halfway_s = (speech_s(agent.text[: match.offset + n]) for n in (0, len(text) // 2))
    ended_s = speech_s(agent.text[: match.end]) * _SLOW + _LINE_S + TAIL_S
    if segment.heard and segment.end - agent.start > _PAUSING * ended_s:
        return False
    return _FAST * began_s - _LINE_S <= onset_s <= _SLOW * halfway_s + _LINE_S


def may_become_echo(text: str, agent: AgentSpeech) -> bool:
    """Whether interim words can't yet be told from the agent's."""
    match = _match(text, agent.text)
    return text in agent.text or (match is not None and match.left_over <= _SCRAP_CHARS)


def _same_sound(heard: str, spoken: str) -> bool:
    return heard in (spoken, "ー")


def _match(text: str, agent_text: str) -> _Match | None:
    """How `text` lies in the agent's words; None if it has words or numbers of its own."""
    if len(text) > len(agent_text) + _SCRAP_CHARS:
        return None
    skipped = max(0, len(text) - _COMPARED_CHARS)
    heard, said = (to_hiragana(with_digits(each)) for each in (text[skipped:], agent_text))
    if any(number not in said for number in re.findall(r"\d+", heard)):
        return None
    blocks = SequenceMatcher(None, heard, said, autojunk=False).get_matching_blocks()
    runs = [block for block in blocks if block.size > 1]
    if not runs or runs[0].a > 1:
        return None
    end = runs[-1].a + runs[-1].size
    gaps = [(b.a - a.a - a.size, b.b - a.b - a.size) for a, b in pairwise(runs)]
    inserted = any(
        own > _RESPELT_CHARS or (own > 1 and abs(own - theirs) > 1) for own, theirs in gaps
    )
    # Nor is a short phrase an echo for sharing both ends of a long one: あり(がとうござい)ます.
    left_out = sum(max(0, theirs - own) for own, theirs in gaps)
    if inserted or left_out > len(heard) or sum(run.size for run in runs) < _MIN_MATCHED * end:
        return None
    swaps_kanji = any(
        is_kanji(heard[run.a + step : run.a + step + 1])
        and is_kanji(said[run.b + step : run.b + step + 1])
        for run in runs
        for step in (-1, run.size)
    )
    offset = max(0, runs[0].b - runs[0].a - skipped)
    return _Match(offset, runs[-1].b + runs[-1].size, len(heard) - end, swaps_kanji)
