"""Real people's words, so that the network has met ordinary talk on every subject."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

from kikite import corpora
from kikite.errors import KikiteError
from kikite.text import bunsetsu, normalise
from recipes.bundled.plain_form import plain
from recipes.intent.examples import Example

_DIALOGUES = 500
_SPARE_DIALOGUES = {"real-persona-chat": 1500, "mrmp-chat": 900}
_SPARE_PROMPTS = 200
_HOUSEHOLD_COPIES = 3
_SENTENCE = re.compile(r"[^。！？!?\n]+[。！？!?]?")
_CALM = {"urgent": 0.0, "hold": 0.0, "thinking": 0.0}


def everyday_examples(corpus: Path, rng: random.Random) -> Iterator[Example]:
    """Sentences of RealPersonaChat, whole and cut short, each with no context."""
    for sentence in _sentences(corpus, _DIALOGUES, rng):
        phrases = bunsetsu(normalise(sentence))
        if len(phrases) < 2:
            continue
        if rng.random() < 0.7:
            phrases = [*map(plain, phrases)]
        asks = float(sentence.endswith(("？", "?")))
        yield Example("".join(phrases), "", "none", _CALM | {"whole": 0.85, "direct": asks})
        start = "".join(phrases[: rng.randrange(1, len(phrases))])
        yield Example(start, "", "none", _CALM | {"whole": 0, "direct": 0})


def unalarming_examples(
    corpora_root: Path, prompts: list[str], rng: random.Random
) -> list[Example]:
    """Many more sentences of chat, whole or cut anywhere, labelled only as not urgent."""
    texts = [
        text if rng.random() < 0.7 else text[: rng.randint(2, len(text))]
        for name, count in _SPARE_DIALOGUES.items()
        for sentence in _sentences(corpora_root / name, count, rng)
        if len(text := normalise(sentence)) > 2
    ]
    contexts = [""] * (_SPARE_PROMPTS // 4) + [*map(normalise, rng.sample(prompts, _SPARE_PROMPTS))]
    return [Example(text, rng.choice(contexts), "", {"urgent": 0}) for text in dict.fromkeys(texts)]


def _sentences(corpus: Path, dialogues: int, rng: random.Random) -> Iterator[str]:
    """The longest of each message."""
    files = sorted(corpus.glob("*/dialogues/**/*.json"))
    if len(files) < dialogues:
        raise KikiteError(f"{corpus} does not hold the {dialogues} dialogues that are needed.")
    for file in rng.sample(files, dialogues):
        for message in json.loads(file.read_text("utf-8"))["utterances"]:
            yield max(_SENTENCE.findall(message["text"]), key=len, default="")


def household_examples(corpus: Path) -> list[Example]:
    """The pauses of J-CRe3's training split: the only real turn ends that may be trained on."""
    turns = corpora.label(corpora.split(corpora.read_all(corpus).conversations).train).turns
    return _HOUSEHOLD_COPIES * [
        Example(turn.text[: point.offset], turn.context, "", {"whole": point.shift, "urgent": 0})
        for turn in turns
        for point in turn.points
        if point.shift is not None
    ]
