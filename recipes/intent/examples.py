"""Pauses with their labels: drawn from the call patterns, and read from data/spoken."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from kikite.text import ends_in_filler, normalise
from kikite.text.prompts import read_prompt
from kikite.text.spelling import join_written
from kikite.text.tokens import tokenise
from recipes.bundled import written
from recipes.bundled.notation import BUNSETSU, words
from recipes.bundled.plain_form import in_kana
from recipes.bundled.speech_like import respelled
from recipes.intent.respeaking import respoken
from recipes.intent.templates import Block, Drafter, read_blocks

OUTPUTS = ("whole", "direct", "hold", "thinking", "urgent", "glad", "grave")
Labels = dict[str, float]

_NOTHING: Labels = dict.fromkeys(OUTPUTS, 0.0)
_TOLD: Labels = {"direct": 0, "hold": 0, "thinking": 0, "urgent": 0}
_CUT_SHORT: Labels = {"whole": 0.1, "urgent": 0.1, "hold": 0}
#: For each kind of block: how many replies are drawn, and what holds at the end of one.
_KINDS: dict[str, tuple[int, Labels]] = {
    "answer": (22_000, _NOTHING | {"whole": 1, "direct": 1}),
    "request": (27_000, {**_TOLD, "whole": 1, "direct": 1, "glad": 0}),
    "chat": (10_000, {"whole": 1, "hold": 0, "thinking": 0, "urgent": 0, "grave": 0}),
    "command": (1200, _NOTHING | {"whole": 1, "direct": 1}),
    "puzzled": (900, _NOTHING | {"whole": 1, "direct": 1}),
    "hold": (15_000, _NOTHING | {"hold": 1}),
    "thinking": (4500, _NOTHING | {"thinking": 1}),
    "musing": (700, _NOTHING | {"thinking": 1}),
    "urgent": (72_000, {**_TOLD, "whole": 1, "direct": 1, "urgent": 1, "glad": 0, "grave": 1}),
    "calm": (60_000, _TOLD | {"glad": 0}),
    "recalled": (2500, _TOLD | {"glad": 0}),
    "glad": (9000, _TOLD | {"glad": 1, "grave": 0}),
    "grave": (15_000, _TOLD | {"glad": 0, "grave": 1}),
    # Words at random, so that gladness takes evidence.
    "ordinary": (7000, {"glad": 0}),
    "plain": (9000, _TOLD | {"glad": 0, "grave": 0}),
}
_STORIES = ("calm", "recalled", "glad", "grave", "plain", "ordinary", "musing")
#: Bounds on one random number. Urgent and calm words share their prompts, which then tell nothing.
_AFTER_STORY_PROMPT = {"thinking": 0, "hold": 0.3, "urgent": 0.5, "calm": 0.5}
_AFTER_OPENER = {"urgent": 0.72, "calm": 0.72}
_WHOLE_AT = {"/": 0.0, ";": 0.4, "?": 0.6}
_FRAGMENTS = {"urgent": 0.1, "calm": 0.1}
_PIECE = re.compile(r"([^/;!?]*)([/;!?]|$)")
_RESUMING = "[,,,ありました/,お待たせしました/,あった/,えーと/,はい/,いいですか/,言いますね/]"
_CARING = "[お加減,ご気分,体調,調子,お体の具合,最近,今日]は[いかがですか,どうですか,どう]"

#: Of each series of data/spoken, how many times it is used. Talk with an agent matters most.
_SERIES = {"agent": 2, "robot": 2, "phone": 1, "short": 0.6, "home": 0.6, "asks": 1, "contrast": 1}
_OTHER_SERIES = 0.25
_FULL_STOP_WHOLE = 0.4
#: Writers end a turn on けど or ね more readily than speakers, who pause there and go on.
_OPEN_ENDED_WHOLE = 0.55
_TASKS = ("phone", "home", "asks", "short")
#: data/spoken marks no holds, so these pauses teach nothing about them.
_MAY_BE_HOLD = re.compile(
    "待|っけ|かな|かしら|だろう|そうですね|そう[だや][ねな]|ますね$|[てで]みます|くるから"
)
#: Nor does it mark mood. Most of it is neither glad nor grave, which is worth a little.
UNMARKED_MOOD = -1.0


@dataclass(frozen=True)
class Example:
    """An output that has no label is not trained here, and nor is an empty `ask`."""

    text: str
    context: str
    ask: str
    labels: Labels
    #: That only the question makes these words harmless, as in a medical history.
    needs_context: bool = False


def drawn_examples(
    drafter: Drafter, story_prompts: list[str], rng: random.Random
) -> Iterator[Example]:
    writer = _CallWriter(drafter, story_prompts, rng)
    for kind, (count, labels) in _KINDS.items():
        for _ in range(count):
            block = writer.block(kind)
            context, ask = writer.prompt(block)
            for pause in _pauses(writer.reply(block), normalise(context), ask, kind, labels, rng):
                yield replace(pause, needs_context=True) if kind == "recalled" else pause


class _CallWriter:
    def __init__(self, drafter: Drafter, story_prompts: list[str], rng: random.Random) -> None:
        self._drafter, self._story_prompts, self._rng = drafter, story_prompts, rng
        self._blocks = [*read_blocks()]
        #: Its prompts are those with which a call opens.
        self._openers = next(b for b in self._blocks if b.kind == "request" and b.prompts)

    def block(self, *kinds: str) -> Block:
        blocks = [block for block in self._blocks if block.kind in kinds]
        return self._rng.choices(blocks, [block.weight for block in blocks])[0]

    def prompt(self, block: Block) -> tuple[str, str]:
        chance = self._rng.random()
        if block.kind == "request" and not block.prompts:
            # A caller may bring up a new matter at any point.
            block = self._openers if chance < 0.85 else self.block("answer")
        if not block.prompts:
            if block.kind != "thinking" and chance < 0.2:
                return "", "none"
            if chance < _AFTER_STORY_PROMPT.get(block.kind, 0.7):
                return self._rng.choice(self._story_prompts), ""
            if block.kind in (*_STORIES, "urgent") and chance > _AFTER_OPENER.get(block.kind, 0.88):
                block = self._openers
            elif block.kind in (*_STORIES, "urgent"):
                patterns = self._rng.choice([self.block("chat").prompts, [_CARING]])
                return self._drafter.draft(self._rng.choice(patterns)), ""
            else:
                block = self.block("answer")
            while block.ask == "none" and chance < 0.97:
                block = self.block("answer", "chat")
        prompt = self._drafter.draft(self._drafter.choose(block.prompts))
        if prompt and self._rng.random() < 0.15:
            prompt = self._drafter.draft("{lead}{lead}") + prompt
        return prompt, block.ask if prompt else "none"

    def reply(self, block: Block) -> str:
        """With what people put around it. No pause before a ^ is labelled."""
        chance, kind, pattern = self._rng.random(), block.kind, self._pattern(block)
        if kind == "answer" and chance < 0.1:
            pattern = f"{self._pattern(self.block('hold', 'thinking'))}^{_RESUMING}{pattern}"
        elif kind == "answer" and chance < 0.2 and block.ask not in ("yes_no", "none"):
            pattern = "[はい,あはい,ええ]/" + pattern
        elif kind == "hold" and chance < 0.15:
            pattern = f"{self._pattern(self.block('answer', 'thinking')).split('/')[0]}^{pattern}"
        elif kind == "hold" and chance < 0.4:
            pattern += "![えーと,えっと,うーん,あれ,{muse},よいしょ,すみませんね]"
        elif kind == "chat" and chance < 0.2:
            pattern = pattern.rstrip("?") + ";[はい,はい,うん,ええ]"
        elif kind in (*_STORIES, "urgent") and chance < 0.25:
            before = (
                self.block("plain") if kind in _STORIES else self.block("plain", "glad", "hold")
            )
            pattern = f"{self._pattern(before)}^{pattern}"
        if self._rng.random() < 0.18:
            pattern = "{um}^" + pattern
        return respoken(self._drafter.draft(pattern), self._rng)

    def _pattern(self, block: Block) -> str:
        # Filled in at once, so that its marks can be told from those of its slots.
        return self._drafter.draft(self._drafter.choose(block.replies))


def _pauses(
    reply: str, context: str, ask: str, kind: str, last: Labels, rng: random.Random
) -> Iterator[Example]:
    before, _, reply = reply.rpartition("^")
    text, kana = normalise(before), rng.random() < 0.06
    pieces = [(normalise(piece), mark) for piece, mark in _PIECE.findall(reply) if normalise(piece)]
    for index, (piece, mark) in enumerate(pieces):
        piece = in_kana(piece) if kana else piece
        if rng.random() < _FRAGMENTS.get(kind, 0.3) and (fragment := _fragment(piece, rng)):
            yield Example(
                text + fragment,
                context,
                ask,
                {"whole": 0, "urgent": 0} if kind != "urgent" else {"whole": 0},
            )
        if kind in _STORIES and len(piece) > 3 and rng.random() < 0.1:
            # Interim words stop anywhere.
            yield Example(
                text + piece[: rng.randrange(2, len(piece) - 1)], context, ask, _CUT_SHORT
            )
        text = join_written(text, piece)
        if mark in ("/", ";") and index < len(pieces) - 1:
            labels = {"whole": _WHOLE_AT[mark], "hold": 0, "urgent": 0}
            # An opening such as そうですね is thinking aloud.
            labels |= {"thinking": 0} if index or kind != "chat" else {}
            if rng.random() < 3 / len(pieces):
                yield Example(text, context, ask, labels)
        elif kind in _STORIES and "whole" not in last:
            yield Example(text, context, ask, last | _told(text, ask, kind))
        else:
            yield Example(
                text, context, ask, last | ({"whole": _WHOLE_AT["?"]} if mark == "?" else {})
            )


def _fragment(piece: str, rng: random.Random) -> str:
    """Its start, up to a particle that needs more."""
    *earlier, _ = tokenise(piece)
    ends = [w.start + len(w.text) for w in earlier if w.pos[1] == "格助詞" and w.text != "で"]
    return piece[: rng.choice(ends)] if ends else ""


def _told(text: str, ask: str, kind: str) -> Labels:
    """For something told. After "how can I help?", it is a request, and a clause may be all."""
    if ask == "open":
        # A listener too asks what happened, and then news is no request.
        direct = 0.9 if kind == "calm" else 0.6
        return {"whole": 0.7 if _links(text) else 0.9, "direct": direct}
    if _links(text):
        return {"whole": 0.08}
    return {"whole": _OPEN_ENDED_WHOLE if text.endswith("ね") else 0.85}


def _links(text: str) -> bool:
    return (
        re.search("(?:[てで]|けど|けども|けれど|が|から|けん)(?:ね|ねえ|さ|のう|ー)?$", text)
        is not None
    )


def spoken_examples(rng: random.Random) -> Iterator[Example]:
    for path in written.written_files(dev=False):
        series = path.stem.rpartition("-")[0]
        for dialogue in written.read_dialogues(path):
            for copy in range(int(_SERIES.get(series, _OTHER_SERIES) + rng.random())):
                turns = (respelled(dialogue, rng) if copy else dialogue).turns
                for before, marked in zip(["", *turns], turns, strict=False):
                    # Most questions in these dialogues are the agent's, and say little of callers.
                    if not marked.endswith("？") or len(turns) == 1 or rng.random() < 0.2:
                        yield from _spoken_pauses(marked, before, series in _TASKS, rng)


def unalarming_turns(rng: random.Random) -> Iterator[Example]:
    """Every training turn of data/spoken but its emergencies, whole and cut anywhere."""
    for path in written.written_files(dev=False):
        for dialogue in written.read_dialogues(path):
            for before, marked in zip(["", *dialogue.turns], dialogue.turns, strict=False):
                if len(text := words(marked)) > 2 and text not in _spoken_emergencies():
                    for end in sorted({len(text), rng.randint(2, len(text))}):
                        yield Example(text[:end], words(before), "", {"urgent": 0})


@cache
def _spoken_emergencies() -> frozenset[str]:
    """data/spoken marks none, so they are listed among the call patterns."""
    return frozenset(reply for block in read_blocks("relabelled.txt") for reply in block.replies)


def story_prompts() -> list[str]:
    """What a listener says. After an agent at a task, the same words would be a request."""
    paths = sorted([*written.FOLDER.glob("contrast-*.txt"), *written.FOLDER.glob("stories-*.txt")])
    talks = (talk for path in paths for talk in path.read_text("utf-8").split("# "))
    lines = (line for talk in talks if not talk.startswith("task") for line in talk.splitlines())
    return [line[2:] for line in lines if line.startswith("A:") and len(line) < 28]


def _spoken_pauses(
    marked: str, before: str, at_task: bool, rng: random.Random
) -> Iterator[Example]:
    context = "" if rng.random() < 0.08 else words(before)
    prompt = read_prompt(re.sub("[/+*]", "", before).replace("；", "。"))
    ask = (
        "none"
        if not context
        else ""
        if at_task
        else "yes_no"
        if prompt.yes_or_no
        else ""
        if prompt.asks
        else "none"
    )
    text, whole = "", words(marked)
    for chunk, mark, _ in BUNSETSU.findall(marked):
        text += chunk
        ends = text == whole
        # Most pauses are plainly inside a sentence, so a sample of them will do.
        if not ends and rng.random() > {"/": 0.08, "、": 0.8}.get(mark, 1):
            continue
        # Real people say less than written ones, and often stop at their first full stop.
        stops = 1.0 if ends else _FULL_STOP_WHOLE * (mark in "。？")
        if not at_task and (_links(text) or text.endswith("ね")):
            stops *= _OPEN_ENDED_WHOLE
        labels = {"whole": stops, "urgent": 0, "glad": UNMARKED_MOOD, "grave": UNMARKED_MOOD}
        if whole in _spoken_emergencies():
            del labels["urgent"]
        if text == "はい" and ask == "none" and not ends:
            # A writer's comma. Where a real pause follows it, はい to a remark is mostly all.
            del labels["whole"]
        if ends or not (
            _MAY_BE_HOLD.search(text[-14:]) or (len(text) < 9 and ends_in_filler(text))
        ):
            labels |= {"hold": 0, "thinking": 0}
        if ends and (at_task or mark == "？"):
            labels["direct"] = 1
        elif not at_task and mark != "？" and len(text) > 12:
            labels["direct"] = 0
        yield Example(text, context, ask, labels)
