"""The ears that ship: a narrower copy of the trained ones, with under half the arithmetic.

It hears degraded sound, and learns what its teacher makes of the clean sound, layer by layer.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kikite.audio import RATE
from kikite.model.ears import TRP_COLUMN
from recipes.ears.augmentation import Augmenter
from recipes.ears.examples import AFTER_S, ENDED, TARGETS, EarExample
from recipes.ears.fine_tuning import Teacher, drawn, optimise
from recipes.ears.network import ROWS, WIDTH

#: It takes each of the last 16 steps, and every other one before them.
_ROWS, _STEPS = 240, (40, 28, 20, 16)
_PLACES = torch.cat((torch.arange(1 - _ROWS // 2, -16, 2), torch.arange(-16, 0)))
_BATCH = (6, 12, 14)
_RATES = (1e-4, 2e-4)
_CUT_SHARE = 0.25
_LOGIT_WEIGHTS = torch.tensor(
    [0.3 if i in (TRP_COLUMN, ENDED) else 0.1 for i in range(len(TARGETS))]
)


class Student(nn.Module):
    def __init__(self, teacher: Teacher) -> None:
        super().__init__()
        self.network, self.head = deepcopy(teacher.network), deepcopy(teacher.head)
        self.network.narrow(_ROWS, _PLACES, _STEPS)
        # The teacher's earliest span goes to the next.
        earliest, kept = self.head.weight.data.tensor_split([WIDTH], 1)
        kept[:, :WIDTH] += earliest
        self.head.weight = nn.Parameter(kept.clone())
        self.requires_grad_()

    def loss(self, teacher: Teacher, clean: Tensor, degraded: Tensor) -> Tensor:
        heard, own_heard = teacher.network.log_mel(clean), self.network.log_mel(degraded)
        with torch.autocast("cpu", torch.bfloat16, enabled=teacher.dtype == torch.bfloat16):
            with torch.no_grad():
                taught = teacher.network.all_states(heard)
            own = self.network.all_states(own_heard)
        verdict = teacher.head(teacher.network.embed(taught[-1].float())).detach()
        logits = self.head(self.network.embed(own[-1].float()))
        loss = ((logits - verdict).square() @ _LOGIT_WEIGHTS).mean()
        for states, target in zip(own[1:], taught[1:], strict=True):
            target = target[:, _PLACES[-states.shape[1] :]].float()
            loss += ((states - target).square().mean((0, 1)) / target.var(0).mean(0)).mean()
        return loss


def distil(
    teacher: Teacher,
    sources: Sequence[Sequence[EarExample]],
    steps: int,
    checkpoint: Path,
    on_progress: Callable[[float], None],
) -> Student:
    student, augment = Student(teacher), Augmenter(sources[1], ROWS)

    def loss(rng: np.random.Generator) -> Tensor:
        batch = drawn(sources, _BATCH, rng)
        batch = [_cut(each, rng) if rng.random() < _CUT_SHARE else each for each in batch]
        pairs = zip(*(augment.pair(each, rng) for each in batch), strict=True)
        return student.loss(teacher, *(torch.tensor(np.stack(each)) for each in pairs))

    rates = dict(zip((student.network, student.head), _RATES, strict=True))
    optimise(student, rates, loss, steps, checkpoint, on_progress)
    return student


def _cut(example: EarExample, rng: np.random.Generator) -> EarExample:
    """As if the speaker had stopped earlier."""
    samples = example.samples[: round(rng.uniform(0.5, 0.95) * len(example.samples))]
    fade = (np.arange(len(samples))[::-1] / (rng.uniform(0.02, 0.12) * RATE)).clip(max=1) ** 2
    faded = np.pad(samples * fade, (0, round(AFTER_S * RATE)))
    return EarExample(faded.astype(np.float16), example.targets)
