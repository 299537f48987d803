"""Adapting a model's ears to recorded conversations."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kikite.corpora.labelling.labelled_turns import Point, Turn
from kikite.evaluation.leakage import record_learnt
from kikite.evaluation.pause_sounds import is_hearable, sounds_for_ears
from kikite.folder import CARD, ClassWeights, Part
from kikite.model.ears import TRP_COLUMN, Ears, open_ears
from kikite.model.fusion import Fusion
from kikite.model.network import open_network
from kikite.scores import LABELS, Query, log_odds
from kikite.training.ear_head import fit_blend, fit_head


@dataclass(frozen=True)
class EarOutcome:
    train_pauses: int
    dev_pauses: int
    dev_loss_before: float
    dev_loss: float


@dataclass(frozen=True)
class _HeardPause:
    turn: Turn
    point: Point
    embedding: NDArray[np.float32]

    @property
    def take(self) -> bool | None:
        return self.point.shift if self.point.trp else None


def adapt_ears(
    source: Path,
    out: Path,
    splits: tuple[Sequence[Turn], Sequence[Turn]],
    turn_part: Part,
    profile: str,
    class_weights: ClassWeights | None,
) -> EarOutcome | None:
    """Write to `out` the ears in `source`, with their head and fusion fitted to (train, dev).

    Their timing outputs are fitted too if there are `class_weights` for them. The network stays
    as it is, as a few hours of a few voices would teach it those voices. None, and nothing is
    written, if either split has no recorded pause.
    """
    ears = _with_profile(open_ears(source), profile)
    train, dev = (list(_heard_pauses(ears, turns)) for turns in splits)
    if not train or not dev:
        return None
    timed = class_weights is not None
    examples = [_examples(ears, each, profile, timed) for each in (train, dev)]
    head, before, after = fit_head(ears.head, *examples)
    if class_weights and after < before:
        ears = replace(ears, settings=replace(ears.settings, class_weights=class_weights))
    ears = replace(ears, head=head)
    fusion = _fit_fusion(ears, dev, turn_part, profile)
    card = (
        f"The ears described below, with their head fitted to {len(train):,} recorded pauses under "
        f"the profile `{profile}`, and their fusion with the words to {len(dev):,} more. The terms "
        "of that data apply to them.\n\n### Adapted from\n\n"
    )
    shutil.copytree(source, out, copy_function=shutil.copyfile)
    ears = replace(ears, settings=replace(ears.settings, fusion=fusion))
    ears.save_beside_network(out, card + (source / CARD).read_text(encoding="utf-8"))
    record_learnt(out, splits[0], source)
    return EarOutcome(len(train), len(dev), before, after)


def _with_profile(ears: Ears, profile: str) -> Ears:
    if profile in ears.settings.profiles:
        return ears
    head = np.column_stack((ears.head, ears.head[:, ears.settings.take_column(profile)]))
    settings = replace(ears.settings, profiles=(*ears.settings.profiles, profile))
    return replace(ears, head=head, settings=settings)


def _heard_pauses(ears: Ears, turns: Sequence[Turn]) -> Iterator[_HeardPause]:
    ends = (
        ((turn, ipu.point), turn.audio, ipu.end)
        for turn in turns
        for ipu in turn.ipus
        if turn.audio and is_hearable(turn, ipu.point)
    )
    for (turn, point), sound in sounds_for_ears(ends, ears.audio_s):
        yield _HeardPause(turn, point, ears.embed(sound))


def _examples(
    ears: Ears, pauses: Sequence[_HeardPause], profile: str, timed: bool
) -> tuple[NDArray, NDArray]:
    targets = np.full((len(pauses), ears.head.shape[1]), np.nan)
    for row, pause in zip(targets, pauses, strict=True):
        if timed and pause.point.timing:
            row[:TRP_COLUMN] = [label == pause.point.timing for label in LABELS]
        row[[TRP_COLUMN, ears.settings.take_column(profile)]] = pause.point.trp, pause.take
    return np.stack([pause.embedding for pause in pauses]), targets


def _fit_fusion(ears: Ears, dev: Sequence[_HeardPause], turn_part: Part, profile: str) -> Fusion:
    queries = [Query(each.turn.heard(each.point), each.turn.context, profile) for each in dev]
    by_words = open_network(turn_part.kind, turn_part.folder).predict(queries)[:, TRP_COLUMN:]
    by_ear = [ears.read(each.embedding, profile, ears.settings.class_weights) for each in dev]
    outputs: dict[str, Callable[[_HeardPause], bool | None]] = {
        "trp": lambda pause: pause.point.trp,
        "take": lambda pause: pause.take,
    }
    blends = {}
    for (name, label), read in zip(outputs.items(), by_words.T.tolist(), strict=True):
        pairs = zip(read, by_ear, strict=True)
        evidence = [(log_odds(words), log_odds(getattr(ear, name))) for words, ear in pairs]
        labels = [label(pause) for pause in dev]
        known = [each is not None for each in labels]
        start = getattr(ears.settings.fusion, name)
        blends[name] = fit_blend(start, evidence, [bool(each) for each in labels], known)
    return replace(ears.settings.fusion, **blends)
