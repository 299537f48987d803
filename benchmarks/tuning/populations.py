"""Kinds of caller. Each has two stocks of replies: one for recorded calls, one for unseen ones."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from random import Random

from benchmarks.real_calls.hazumi import read_breaks
from benchmarks.tuning.dictation import draw_dictation
from kikite import corpora
from kikite.audio.voice import IPU_GAP_S
from kikite.text import normalise

DATA = Path(__file__).parents[2] / "data"
TIMED_CORPORA = ("j-cre3", "maptask", "koniwa")
_LONGEST_PAUSE_S = 3.0
_LONGEST_REPLY_CHARS = 120


@dataclass(frozen=True)
class Reply:
    prompt: str
    #: What is said between pauses; and the pauses, where the corpus times them.
    phrases: tuple[str, ...]
    pauses_s: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Population:
    #: For recorded calls, then for unseen ones. No reply is in both.
    stocks: tuple[Sequence[Reply], Sequence[Reply]]
    #: A style of `benchmarks.calls.styles`.
    recogniser: str = "finals"
    morae_per_s: float = 7.5
    #: Multiplies the pauses that are drawn from the timed corpora.
    slowness: float = 1.0


def corpus_pauses_s(folder: Path) -> list[float]:
    """Within turns. Each corpus gives as many, or the English one would drown the rest."""
    pauses_s: list[float] = []
    for name in TIMED_CORPORA:
        points = (ipu.point for turn in _turns(folder / name) for ipu in turn.ipus)
        own = [p.pause for p in points if not p.shift and _is_pause(p.pause)]
        pauses_s += Random(0).choices(own, k=1000)
    return pauses_s


def _is_pause(pause_s: float | None) -> bool:
    return pause_s is not None and IPU_GAP_S <= pause_s <= _LONGEST_PAUSE_S


def _turns(folder: Path) -> Sequence[corpora.Turn]:
    return corpora.label(corpora.read_all(folder).conversations).turns


def _halves(groups: Iterable[Iterable[Reply]]) -> tuple[list[Reply], list[Reply]]:
    """Each group, such as a conversation, goes whole into one half."""
    halves: tuple[list[Reply], list[Reply]] = ([], [])
    for number, group in enumerate(groups):
        halves[number % 2].extend(
            each
            for each in group
            if each.prompt and 0 < len("".join(each.phrases)) <= _LONGEST_REPLY_CHARS
        )
    recorded = set(halves[0])
    return halves[0], [each for each in halves[1] if each not in recorded]


def _reply(prompt: str, phrases: Iterable[str]) -> Reply:
    return Reply(prompt, tuple(filter(None, map(normalise, phrases))))


def _dialogues(pattern: str, pauses_at: str) -> Iterator[list[Reply]]:
    for path in sorted((DATA / "spoken").glob(pattern)):
        lines = re.sub("（.*?）", "", path.read_text("utf-8")).splitlines()
        yield [
            _reply(prompt[2:], re.split(pauses_at, line[2:]))
            for prompt, line in pairwise(lines)
            if prompt.startswith("A:") and line.startswith("B:")
        ]


def _slow(_: Path) -> Population:
    """People who talk to a care robot, and pause at every comma."""
    return Population(_halves(_dialogues("robot-*", "[、。？；]")), "finals", 5.5, 1.5)


def _dictation(_: Path) -> Population:
    """Half of the replies are numbers, dates, addresses and lists, read out slowly."""
    random = Random(0)
    others = _halves(_dialogues("phone-*", "[。？；]"))
    dictated = _halves([_reply(*draw_dictation(random))] for _ in range(2 * len(others[0])))
    return Population((others[0] + dictated[0], others[1] + dictated[1]), "dense", 6.5, 1.5)


def _chat(folder: Path) -> Population:
    """Real people's words and places of pausing, in chats with an agent."""

    def replies(path: Path) -> Iterator[Reply]:
        said = [""]
        for each in read_breaks(path):
            said.append(each.text)
            if each.ends_turn:
                yield Reply(each.prompt, tuple(b[len(a) :] for a, b in pairwise(said)))
                said = [""]

    every = list(replies(folder / "hazumi"))
    blocks = (every[start : start + 200] for start in range(0, len(every), 200))
    return Population(_halves(blocks), "finals")


def _household(folder: Path) -> Population:
    """Real people's words and their own pauses, in talk with someone who plays a robot."""

    def replies(turns: Iterable[corpora.Turn]) -> Iterator[Reply]:
        for turn in turns:
            pauses_s = tuple(ipu.point.pause for ipu in turn.ipus[:-1])
            phrases = tuple("".join(word.text for word in ipu.words) for ipu in turn.ipus)
            if all(phrases) and all(map(_is_pause, pauses_s)):
                yield Reply(turn.context, phrases, pauses_s)

    talks = groupby(_turns(folder / "j-cre3"), lambda turn: turn.conversation)
    return Population(_halves(list(replies(turns)) for _, turns in talks), "dense")


def _fluent(_: Path) -> Population:
    """They never pause within a turn, so there is no cut-off to save."""
    return Population(_halves(_dialogues("phone-*", "$")))


def _erratic(_: Path) -> Population:
    """A toss of a coin says whether a whole answer gets another, after 1.3 to 1.6 s."""
    random = Random(0)
    dialogues = [*_dialogues("phone-*", "$")]

    def tossed(reply: Reply) -> Reply:
        more = random.choice(random.choice(dialogues)).phrases * random.randrange(2)
        return Reply(reply.prompt, reply.phrases + more, (random.uniform(1.3, 1.6),))

    return Population(_halves([*map(tossed, replies)] for replies in dialogues))


#: Each takes the folder that holds the corpora.
POPULATIONS: dict[str, Callable[[Path], Population]] = {
    "slow": _slow,
    "dictation": _dictation,
    "chat": _chat,
    "household": _household,
    "fluent": _fluent,
    "erratic": _erratic,
}
