"""From paths to labelled splits, in one call."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from os import PathLike

from kikite.corpora.conversation import INFERRED, Conversation, ReadOptions
from kikite.corpora.copies import find_copies, sketch_of
from kikite.corpora.folders import Corpus, read_all
from kikite.corpora.labelling.labelled_turns import Turn
from kikite.corpora.labelling.labels import Labels, label
from kikite.corpora.labelling.party import EVERYONE, Party
from kikite.corpora.raw import TranscriptMaker
from kikite.corpora.scripts import (
    describe_scripted,
    leave_out_scripted,
    recurring_sentences,
    scripted_lines,
    sentences_in,
)
from kikite.corpora.splits import PARTS, Splits, split
from kikite.errors import KikiteError


@dataclass(frozen=True, slots=True)
class Dataset:
    """`notes` is what the user should be told: how it was read, split and labelled."""

    train: Labels
    dev: Labels
    test: Labels
    all: Labels
    splits: Splits
    notes: tuple[str, ...]
    #: Those of the notes that bear on whether a figure from dev or test is fair.
    caveats: tuple[str, ...] = ()


def load_dataset(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    options: ReadOptions = INFERRED,
    listener: str | None = None,
    splits: str | PathLike[str] | None = None,
    parts: Collection[str] = PARTS,
    party: Party = EVERYONE,
    held_out_elsewhere: Sequence[Conversation] = (),
    maker: TranscriptMaker | None = None,
) -> Dataset:
    """Read, split and label. Splits that are not among `parts` are left without turns.

    With the part "all" and no `splits`, the data is kept whole, as the test split. Copies of the
    conversations `held_out_elsewhere` are left out.
    """
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    corpus = read_all(*paths, options=options, maker=maker)
    party.check(name for each in corpus.conversations for name in each.speakers)
    if held_out_elsewhere:
        corpus = _without(corpus, held_out_elsewhere)
    whole = "all" in parts
    if whole and splits is None:
        divided = Splits((), (), corpus.conversations, "Not split.")
    else:
        divided = split(corpus.conversations, splits)
    members = {"train": divided.train, "dev": divided.dev, "test": divided.test}
    members = {part: own if whole or part in parts else () for part, own in members.items()}
    labels = label((each for own in members.values() for each in own), listener, party)
    part_of = {each.name: part for part, own in members.items() for each in own}
    turns = {part: [t for t in labels.turns if part_of[t.conversation] == part] for part in PARTS}
    if whole:
        caveats = _warn_of_scripts(labels.turns, [each for own in members.values() for each in own])
    else:
        turns, caveats = _without_scripts(turns, members, divided.train, party)

    notes = [*corpus.notes, divided.method, *labels.notes]
    if labels.trp_source:
        notes.append(f"TRP labels come from {labels.trp_source}.")
    if labels.boundary_times:
        notes.append(f"Boundary times are {labels.boundary_times}.")
    train, dev, test = (replace(labels, turns=tuple(turns[part])) for part in PARTS)
    everything = replace(labels, turns=train.turns + dev.turns + test.turns)
    return Dataset(train, dev, test, everything, divided, (*notes, *caveats), tuple(caveats))


def _without(corpus: Corpus, held_out: Sequence[Conversation]) -> Corpus:
    own, others = ([*map(sketch_of, each)] for each in (corpus.conversations, held_out))
    copies = {index for index, _ in find_copies(own, others)}
    if not copies:
        return corpus
    kept = tuple(each for index, each in enumerate(corpus.conversations) if index not in copies)
    first = corpus.conversations[min(copies)]
    if not kept:
        raise KikiteError(
            f"{first.path or first.name} has the words of a dev or test conversation, and there "
            "is no other text. Take those conversations out of it, or use another corpus."
        )
    note = (
        f"Left out, as they have the words of a dev or test conversation: {len(copies)}, such as "
        f"{first.name}."
    )
    return Corpus(kept, (*corpus.notes, note))


def _scripted(
    turns: Sequence[Turn], conversations: Sequence[Conversation], known: set[str]
) -> list[bool]:
    lines = {each.name: scripted_lines(each, known) for each in conversations}
    return [lines[turn.conversation].cover(turn) for turn in turns]


def _without_scripts(
    turns: Mapping[str, list[Turn]],
    members: Mapping[str, Sequence[Conversation]],
    train: Sequence[Conversation],
    party: Party,
) -> tuple[dict[str, list[Turn]], list[str]]:
    kept, caveats = dict(turns), []
    known = sentences_in(train) if turns["dev"] or turns["test"] else set()
    for part in ("dev", "test"):
        scripted = _scripted(turns[part], members[part], known)
        keep, caveat = leave_out_scripted(turns[part], scripted, party, f"in train and {part}")
        kept[part] = list(compress(turns[part], keep))
        caveats += [caveat] if caveat else []
    return kept, caveats


def _warn_of_scripts(turns: Sequence[Turn], conversations: Sequence[Conversation]) -> list[str]:
    known = recurring_sentences(conversations, range(len(conversations)))
    if scripted := list(compress(turns, _scripted(turns, conversations, known))):
        return [
            f"{describe_scripted(scripted, 'across conversations')} They flatter any model that "
            "was trained on the same script. --agent NAME leaves a speaker's turns out."
        ]
    return []
