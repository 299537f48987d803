"""What a new version of a segment adds, when an earlier one has already gone to the agent."""

from dataclasses import replace

from kikite.text import normalise
from kikite.text.spelling import words_after
from kikite.text.tokens import Token, tokenise
from kikite.tracking.segments import Segment
from kikite.tracking.speech import SpeechLog

_CONTEXT_CHARS = 20
#: Read on across one of these, the dictionary finds words that are not there: で, すすみ.
_SENTENCE_ENDS = ("です", "ます")
_BOUND = ("助詞", "助動詞", "接尾辞")


def with_changes(segment: Segment, speech: SpeechLog) -> Segment:
    """`segment`, with what is new in it: all of it, unless that is plainly a further phrase."""
    rest = _beyond(segment.delivered, segment)
    if rest == "":
        words = "" if segment.answered else segment.written
        return replace(segment, words=words, new_words="", late=False, corrects=False)
    spoke = _spoke_after(segment.delivered_end, segment, speech)
    if rest and spoke and not segment.answered and opens_phrase(segment.delivered, rest):
        return replace(segment, new_words=rest, late=False, corrects=False)
    return replace(segment, late=bool(segment.answered) or not spoke, corrects=not spoke)


def _beyond(opening: str, segment: Segment) -> str | None:
    rest = words_after(opening, segment.written)
    if (
        rest is None
        and not segment.final
        and normalise(opening).startswith(normalise(segment.written))
    ):
        # An interim result that steps back has not yet said anything else.
        return ""
    return rest


def _spoke_after(time: float, segment: Segment, speech: SpeechLog) -> bool:
    if segment.heard:
        return bool(speech.between(time, segment.end))
    # With no sound to go by, only an interim result's growth tells of more speech.
    return not segment.final and len(segment.written) > len(segment.delivered)


def opens_phrase(before: str, after: str) -> bool:
    """Whether `after` starts with a word that could open an utterance, and not with an ending."""
    ended = normalise(before[-_CONTEXT_CHARS:]).endswith(_SENTENCE_ENDS)
    first = word_after("" if ended else before, after)
    return bool(first and first.pos[0] not in _BOUND and (ended or first.pos[1] != "非自立可能"))


def word_after(before: str, after: str) -> Token | None:
    """The word that `after` starts with; None if one runs on from `before`."""
    before, after = normalise(before[-_CONTEXT_CHARS:]), normalise(after[:_CONTEXT_CHARS])
    return next((word for word in tokenise(before + after) if word.start == len(before)), None)
