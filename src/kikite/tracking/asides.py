"""The evidence that it takes to set a segment aside. In doubt, the words stay."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf

from kikite.text.morae import speech_s
from kikite.text.overlap import interruption_probability
from kikite.text.questions import has_question_mark
from kikite.text.spelling import is_number
from kikite.text.tokens import tokenise
from kikite.tracking import TICK_S
from kikite.tracking.agent_speech import AgentSpeech
from kikite.tracking.lag import FASTEST
from kikite.tracking.revisions import opens_phrase
from kikite.tracking.segments import MISSED_CHARS, Result, Segment, normalised_end
from kikite.tracking.speech import Stretch, sound_s

#: Nobody speaks faster. Digits and Latin letters count as half.
_MOST_CHARS_A_SECOND = 14
#: While a question waits for its answer, even this much is taken for speech that was missed.
_MISSED_ANSWER_CHARS = 8
#: A longer sound is speech, whose quiet parts the detector may have missed.
_NOISE_S = 0.7
_PARTS_APART_S = 1.0
_RESENT_S, AT_ONCE_S = 2.0, 0.1
#: Words that are said twice take this many times the least time for saying them once.
_TWICE = 2.4
_STREAMED = 2
_PUZZLED_CHARS = 2
_SENTENCE_END = re.compile("[。？！?!]")


def has_no_sound(text: str, heard_s: float, asked: bool) -> bool:
    """Whether that much sound is too little to hold normalised `text`."""
    chars = len(text) - sum(map(str.isascii, text)) / 2
    if heard_s >= _NOISE_S or (asked and chars <= _MISSED_ANSWER_CHARS):
        return False
    return chars > MISSED_CHARS + _MOST_CHARS_A_SECOND * heard_s


def may_be_partly_said(written: str, sounds: Sequence[Stretch], asked: bool) -> bool:
    """Whether words too long for their `sounds` may still hold a real one: はい。ご視聴…"""
    if not (sounds or asked):
        return False
    last = sounds[-1] if sounds else Stretch(0.0, 0.0)
    sentences = _sentences(written)
    ends = [sentences[0], sentences[-1]] if len(sentences) > 1 else []
    if any(not has_no_sound(text, last.length_s, asked=False) for text in ends):
        return True
    in_two_parts = len(sounds) > 1 and last.start - sounds[-2].end < _PARTS_APART_S
    return in_two_parts or _NOISE_S <= last.length_s < inf


def _sentences(written: str) -> list[str]:
    """Normalised. With no marks, one ends where a new phrase follows an auxiliary."""
    sentences = []
    for text in filter(None, map(normalised_end, _SENTENCE_END.split(written))):
        ends = (word.start + len(word.text) for word in tokenise(text) if word.pos[0] == "助動詞")
        cuts = [0, *(end for end in ends if opens_phrase(text[:end], text[end:])), len(text)]
        sentences += [text[start:end] for start, end in pairwise(cuts)]
    return sentences


def is_sent_again(
    result: Result, previous: Segment, sounds: Sequence[Stretch], agent_stopped: bool
) -> bool:
    """Whether a result with the last final's words is that result, and not the words said again.

    `sounds` are all that could be behind the two. `agent_stopped`: it did so between them.
    """
    since_s, least_s = result.time - previous.sent_at, FASTEST * speech_s(result.text)
    if result.until is not None and previous.until is not None:
        further_s = result.until - previous.until
        if further_s <= TICK_S or further_s >= least_s:
            return further_s <= TICK_S
    if agent_stopped:
        return 0 < since_s < least_s and not is_number(result.text)
    spoke_again = len(sounds) > 1
    if is_number(result.text):
        # The groups of a number are often alike, and may come all at once.
        if previous.versions > _STREAMED and since_s <= AT_ONCE_S:
            # Another group would have come bit by bit, as that one did.
            return True
        room_s = result.unheard_s + sound_s(sounds)
        return not spoke_again and room_s < _TWICE * least_s and since_s <= _RESENT_S
    if spoke_again or result.unheard_s:
        return since_s < max(least_s, AT_ONCE_S)
    return since_s <= _RESENT_S


def interruption(written: str, final: bool) -> float:
    """0.5 or more if the words, said over the agent, ask for the floor."""
    text = normalised_end(written)
    probability = interruption_probability(text, final)
    # はい？ asks for a repeat, but そうなんですか？ only shows interest.
    if final and len(text) <= _PUZZLED_CHARS and has_question_mark(written):
        return max(probability, 0.7)
    return probability


def may_assent(words: Result | Segment) -> bool:
    """Whether it is a word like はい, which answers or only listens by where it falls."""
    return len(words.text) <= MISSED_CHARS and interruption(words.written, final=True) < 0.5


def is_backchannel(written: str, start: float, last: Stretch, agent: AgentSpeech) -> bool:
    """Whether words that began at `start` and ended in `last` only show that the user listens.

    Once the agent has stopped for them, they need an answer whatever they are.
    """
    over_agent = agent.start <= start and last.start < agent.end
    if not over_agent or agent.yielded or (not agent.speaking and agent.is_answered_at(last.end)):
        return False
    return interruption(written, final=True) < 0.5
