"""Train, dev and test, with no conversation in two, nor any speaker where the data allows."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from hashlib import sha256
from os import PathLike, fsencode
from pathlib import Path, PurePath

from kikite.corpora.conversation import Conversation
from kikite.corpora.copies import copy_groups
from kikite.errors import KikiteError
from kikite.files.decoding import read_text

PARTS = ("train", "dev", "test")
#: Of all text, in dev and again in test.
HELD_OUT_SHARE = 0.15
J_CRE3_METHOD = (
    "Split by conversation: dev and test are the third that the bundled model never saw."
)

_J_CRE3_DIALOGUES = 94
_PART_NAMES = {"valid": "dev", "validation": "dev", "val": "dev"} | {part: part for part in PARTS}
# A role or a seat is a different person in every file.
_ROLE = re.compile(
    r"(?:(?:speaker|spk|sp|ch|channel|話者)[ _-]?(?:\d{1,2}|[a-z])?|x|unknown"
    r"|user|system|sys|agent|robot|operator|customer|client|subject|interviewer|interviewee"
    r"|narrator|listener|giver|follower|host|guest|left|right|chi|mot|fat|inv|par"
    r"|話し手|語り手?|[聞聴]き手|主人|ロボット|ユーザー?|システム|オペレーター?|客|店員|被験者|面接官|司会"
    r")?(?:[ _-]?(?:utterance|発話))?"
)


@dataclass(frozen=True, slots=True)
class Splits:
    """`method` says in a sentence how they were made."""

    train: tuple[Conversation, ...]
    dev: tuple[Conversation, ...]
    test: tuple[Conversation, ...]
    method: str


def split(conversations: Iterable[Conversation], file: str | PathLike[str] | None = None) -> Splits:
    """The same conversations always give the same splits, so `evaluate` finds what `train` left.

    `file` is JSON that lists file names under train, dev and test, or a folder of train.id,
    dev.id and test.id.
    """
    conversations = list(conversations)
    is_j_cre3 = {each.format for each in conversations} == {"J-CRe3"}
    if file is None and is_j_cre3 and len(conversations) == _J_CRE3_DIALOGUES:
        return _around_bundled_model(conversations)
    originals = copy_groups(conversations)
    copies = [(index, first) for index, first in enumerate(originals) if index != first]
    told = ""
    if len(conversations) >= len(PARTS) and _is_most(max(Counter(originals).values()), originals):
        originals, copies = list(range(len(conversations))), []
        told = " Not a fair test: nearly all the conversations have the same words."
    if file is not None:
        divided = _as_listed(conversations, originals, Path(file))
    elif len(set(originals)) < len(PARTS):
        divided = _in_time([conversations[index] for index in sorted(set(originals))])
        told += _of_copies(conversations, copies, "Left out")
    else:
        divided = _by_people(conversations, originals)
        told += _of_copies(conversations, copies, "Kept with their originals")
    return replace(divided, method=divided.method + told)


def _is_most(count: int, among: Sized) -> bool:
    return count > 0.8 * len(among)


def _of_copies(
    conversations: Sequence[Conversation], copies: Sequence[tuple[int, int]], fate: str
) -> str:
    if not copies:
        return ""
    copy, original = (conversations[index].name for index in copies[0])
    return f" {fate}, as near-copies: {len(copies)}, such as {copy} of {original}."


def _by_people(conversations: Sequence[Conversation], originals: Sequence[int]) -> Splits:
    people = [_people(conversation) for conversation in conversations]
    frequent = Counter(name for names in people for name in sorted(names)).most_common(4)
    shared: list[str] = []
    # An operator, or a name such as A that every file reuses, joins them all into one group.
    for name, count in [*frequent, ("", 0)] if frequent else []:
        links = zip(originals, people, strict=True)
        groups = _connected(
            conversations, [{first, *own.difference(shared)} for first, own in links]
        )
        if len(groups) >= len(PARTS) and not _is_most(max(map(len, groups)), conversations):
            if len(shared) == len(set().union(*people)):
                break
            but = f", but for {', '.join(shared)}, who may be in several splits" if shared else ""
            return _deal(groups, f"Split by speaker{but}.")
        if count < len(conversations) / 4:
            break
        shared.append(name)
    why = "the same names are in too many of them" if frequent else "speakers are not identified"
    groups = _connected(conversations, [{first} for first in originals])
    return _deal(groups, f"Split by conversation: {why}.")


def _people(conversation: Conversation) -> set[str]:
    return set(conversation.people) or {
        name
        for name in conversation.speakers
        if not _ROLE.fullmatch(unicodedata.normalize("NFKC", name).lower())
    }


def _connected(
    conversations: Sequence[Conversation], links: Sequence[Collection[Hashable]]
) -> list[list[Conversation]]:
    """Groups of conversations that are joined by a chain of shared `links`, such as speakers."""
    took_part: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, names in enumerate(links):
        for name in names:
            took_part[name].append(index)
    groups = []
    seen: set[int] = set()
    for first in range(len(conversations)):
        group, reached = [], [first]
        while reached:
            if (index := reached.pop()) not in seen:
                seen.add(index)
                group.append(index)
                reached += [other for name in links[index] for other in took_part.pop(name, ())]
        if group:
            groups.append([conversations[index] for index in sorted(group)])
    return groups


def _deal(groups: list[list[Conversation]], method: str) -> Splits:
    """Fill test and then dev, taking groups in an order that only their names decide."""
    groups = sorted(groups, key=lambda group: sha256(fsencode(group[0].name)).digest())
    sizes = [sum(len(u.text) for each in group for u in each.utterances) for group in groups]
    target = HELD_OUT_SHARE * sum(sizes)
    left = dict(enumerate(sizes))
    held_out = []
    for still_to_fill in (2, 1):
        taken: list[int] = []
        total = 0
        for index, size in left.items():
            if total + size / 2 <= target and len(left) - len(taken) > still_to_fill:
                taken.append(index)
                total += size
        taken = taken or [min(left, key=left.__getitem__)]
        held_out.append(taken)
        for index in taken:
            del left[index]
    train, dev, test = (
        tuple(sorted((each for index in part for each in groups[index]), key=lambda c: c.name))
        for part in (left, held_out[1], held_out[0])
    )
    return Splits(train, dev, test, method)


def _around_bundled_model(j_cre3: Sequence[Conversation]) -> Splits:
    """The bundled model and chunker learnt from all but every third dialogue, by name."""
    ordered = sorted(j_cre3, key=lambda conversation: conversation.name)
    train = tuple(each for number, each in enumerate(ordered) if number % 3)
    return Splits(train, tuple(ordered[3::6]), tuple(ordered[::6]), J_CRE3_METHOD)


def _in_time(conversations: Sequence[Conversation]) -> Splits:
    parts: tuple[list[Conversation], ...] = ([], [], [])
    for conversation in conversations:
        utterances = conversation.utterances
        held_out = max(1, round(HELD_OUT_SHARE * len(utterances))) if len(utterances) > 2 else 0
        cuts = [0, len(utterances) - 2 * held_out, len(utterances) - held_out, len(utterances)]
        for part, name, start, end in zip(parts, PARTS, cuts, cuts[1:], strict=False):
            if start < end:
                piece = f"{conversation.name} ({name})"
                part.append(replace(conversation, name=piece, utterances=utterances[start:end]))
    method = (
        "Split in time, as there are fewer than three conversations: the same speakers are in "
        "every split, so figures will flatter the model."
    )
    return Splits(tuple(parts[0]), tuple(parts[1]), tuple(parts[2]), method)


def _as_listed(
    conversations: Sequence[Conversation], originals: Sequence[int], file: Path
) -> Splits:
    listed = _read_lists(file)
    parts: dict[str, list[int]] = {part: [] for part in PARTS}
    found = set()
    for index, conversation in enumerate(conversations):
        path = conversation.path or PurePath(conversation.name)
        tails = ["/".join(path.parts[-depth:]) for depth in range(len(path.parts), 0, -1)]
        recordings = (source.path.name for source in conversation.audio.values())
        for name in (conversation.name, *tails, path.stem, *recordings):
            if name in listed:
                parts[listed[name]].append(index)
                found.add(name)
                break
    if not found:
        raise KikiteError(f"{file} lists none of the conversations that were read.")
    method = f"Split as {file.name} lists."
    if unlisted := len(conversations) - sum(map(len, parts.values())):
        method += f" Left out, as it doesn't list them: {unlisted} conversations."
    if missing := sorted(listed.keys() - found):
        method += f" Listed but not found: {len(missing)}, such as {missing[0]}."
    home: dict[int, str] = {}
    leaked = {
        i for part in PARTS for i in parts[part] if home.setdefault(originals[i], part) != part
    }
    if leaked:
        method += (
            " Left out, as near-copies of a conversation in an earlier split: "
            f"{len(leaked)}, such as {conversations[min(leaked)].name}."
        )
    train, dev, test = (
        tuple(conversations[index] for index in parts[part] if index not in leaked)
        for part in PARTS
    )
    return Splits(train, dev, test, method)


def _read_lists(file: Path) -> dict[str, str]:
    """The part that each listed name belongs to."""
    if file.is_dir():
        lists = {each.stem: read_text(each).split() for each in sorted(file.glob("*.id"))}
    else:
        try:
            lists = json.loads(read_text(file))
        except (json.JSONDecodeError, RecursionError) as error:
            raise KikiteError(f"{file} is not JSON: {error}") from error
    listed: dict[str, str] = {}
    for key, names in lists.items() if isinstance(lists, dict) else ():
        if part := _PART_NAMES.get(key.lower()):
            if not isinstance(names, list):
                raise KikiteError(f"{file}: {key} must be a list of file names.")
            for name in map(str, names):
                if listed.setdefault(name, part) != part:
                    raise KikiteError(f"{file} has {name} in both {listed[name]} and {part}.")
    if not listed:
        raise KikiteError(f"{file} must list file names under train, dev and test.")
    return listed
