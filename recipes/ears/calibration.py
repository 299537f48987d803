"""From the trained heads to the shipped one, and its fusion with the words, on dev speakers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight

from kikite import Model
from kikite.audio import RATE
from kikite.corpora.sources.common_voice import Clip
from kikite.model.ears import FIRST_TAKE_COLUMN, HEARD_INTO_PAUSE_S, TRP_COLUMN, Ears
from kikite.model.fusion import Blend, Fusion
from kikite.scores import log_odds
from kikite.training.ear_head import fit_blend
from recipes.ears.examples import AFTER_S, ENDED, EarExample
from recipes.ears.script import Phrase

#: The ears learnt timing and take from the words, so they add little to them.
FIRST_FUSION = Fusion(timing=Blend(0.8, 0.2), trp=Blend(0.4, 0.9), take=Blend(1.0, 0.0))
#: How much of a TRP is the tune of an ending, and how much its sounds.
_ENDED_SHARE = 0.65
#: P(take) is learnt from synthetic voices alone, so it is drawn towards its mean.
_TAKE_SHARE = 0.5


@dataclass(frozen=True)
class DevPause:
    audio: NDArray[np.float32]
    #: The words as they were said, and as a recogniser might give them.
    texts: tuple[str, ...]
    context: str
    trp: bool
    real: bool


def read_dev(clips: Iterable[Clip]) -> Iterator[DevPause]:
    for clip in clips:
        samples = clip.audio()
        for pause in clip.pauses:
            audio = samples[: round((pause.start + HEARD_INTO_PAUSE_S) * RATE)]
            if not (pause.final and clip.sentence.endswith("、")):
                yield DevPause(audio, (pause.text, pause.heard), "", pause.final, real=True)


def synthetic_dev(pauses: Iterable[tuple[Phrase, EarExample]]) -> Iterator[DevPause]:
    for phrase, example in pauses:
        audio = example.samples[
            -example.own_samples : -round((AFTER_S - HEARD_INTO_PAUSE_S) * RATE)
        ]
        trp = phrase.mark not in "/、"
        yield DevPause(audio.astype(np.float32), (phrase.turn_so_far,), phrase.context, trp, False)


def calibrate(ears: Ears, words: Model, dev: Sequence[DevPause]) -> Ears:
    """`ears` has a column for each target. Ends and pauses, real and synthetic, count alike."""
    head = ears.head[:, :ENDED].copy()
    head[:, TRP_COLUMN] += _ENDED_SHARE * (ears.head[:, ENDED] - head[:, TRP_COLUMN])
    embeddings = np.stack([ears.embed(each.audio) for each in dev])
    truth, real = np.array([(each.trp, each.real) for each in dev]).T
    weights = compute_sample_weight("balanced", 2 * real + truth)
    scale = LogisticRegression().fit(embeddings @ head[:, [TRP_COLUMN]], truth, weights)
    head[:, TRP_COLUMN] *= scale.coef_.item()
    head[-1, TRP_COLUMN] += scale.intercept_.item()
    takes = head[:, FIRST_TAKE_COLUMN:]
    takes *= _TAKE_SHARE
    takes[-1] += (1 / _TAKE_SHARE - 1) * (embeddings[truth] @ takes).mean(0)
    by_ear = embeddings @ head[:, TRP_COLUMN]
    for name, among in (("real", real), ("synthetic", ~real)):
        print(f"Dev AUC by ear, {name}: {roc_auc_score(truth[among], by_ear[among]):.3f}")

    # The word model's own kind of script, in a tune that was drawn by lot, would flatter the words.
    rows = [
        (log_odds(words.score(text, each.context).trp), heard, each.trp, weight / len(each.texts))
        for each, heard, weight in zip(dev, by_ear, weights, strict=True)
        for text in each.texts
        if each.real
    ]
    table = np.array(rows)
    trp = fit_blend(FIRST_FUSION.trp, table[:, :2], table[:, 2], table[:, 3])
    settings = replace(ears.settings, fusion=replace(FIRST_FUSION, trp=trp))
    return replace(ears, head=head, settings=settings)
