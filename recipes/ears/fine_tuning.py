"""The training loop: real and synthetic pauses in every batch, each with the labels it has."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kikite.files.outputs import replacing
from kikite.model.ears import FIRST_TAKE_COLUMN, TRP_COLUMN
from recipes.ears.augmentation import UNKNOWN_PHONEME, Augmenter
from recipes.ears.examples import ENDED, PHONEMES, TARGETS, EarExample
from recipes.ears.network import EMBEDDING, ROWS, STEPS, WIDTH, EarNetwork

#: Examples in a batch, from Japanese readers, other readers and synthetic voices.
BATCH = (5, 11, 16)
#: For the network and the heads. Any faster, and it forgets the real talk that Whisper heard.
_RATES = (2e-5, 5e-4)
_SMOOTHING = 0.02
_TIMING_WEIGHT, _SPELLING_WEIGHT = 0.5, 0.3
_MASKED_BANDS = 12
_SAVED_EVERY = 100


class Teacher(nn.Module):
    """The network with its heads. Naming each phoneme teaches it to hear Japanese endings."""

    def __init__(self, network: EarNetwork, dtype: torch.dtype) -> None:
        super().__init__()
        self.network, self.dtype = network, dtype
        self.head, self.phonemes = (
            nn.Linear(EMBEDDING, len(TARGETS)),
            nn.Linear(WIDTH, len(PHONEMES)),
        )
        nn.init.zeros_(self.head.weight)
        network.stem.requires_grad_(False)
        network.layers[0].requires_grad_(False)

    def forward(self, power: Tensor, targets: Tensor, phonemes: Tensor) -> Tensor:
        log_mel = self.network.log_mel(power)
        for rows in (*log_mel, *log_mel):
            width = torch.randint(_MASKED_BANDS, ())
            low = torch.randint(rows.shape[1] - _MASKED_BANDS // 2, ())
            rows[:, low : low + width] = rows.mean()
        with torch.autocast("cpu", torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            states = self.network.states(log_mel)
            logits = self.head(functional.dropout(self.network.embed(states), 0.1)).float()
            spelt = self.phonemes(states).float()
        weights, targets = (~targets.isnan()).float(), targets.nan_to_num()
        # The turn is only taken at a TRP.
        takes = weights[:, FIRST_TAKE_COLUMN:ENDED]
        takes *= targets[:, TRP_COLUMN, None] / takes.shape[1]
        turn = functional.binary_cross_entropy_with_logits(
            logits[:, TRP_COLUMN:],
            targets[:, TRP_COLUMN:] * (1 - 2 * _SMOOTHING) + _SMOOTHING,
            weights[:, TRP_COLUMN:],
            reduction="sum",
        )
        timing = -(targets[:, :TRP_COLUMN] * logits[:, :TRP_COLUMN].log_softmax(1)).sum()
        spelling = functional.cross_entropy(
            spelt.mT, phonemes[:, ::2][:, -STEPS[-1] :], ignore_index=UNKNOWN_PHONEME
        )
        return (turn + _TIMING_WEIGHT * timing) / len(power) + _SPELLING_WEIGHT * spelling


def fine_tune(
    teacher: Teacher,
    sources: Sequence[Sequence[EarExample]],
    steps: int,
    checkpoint: Path,
    on_progress: Callable[[float], None],
) -> None:
    """`sources` are in the order of `BATCH`."""
    augment = Augmenter(sources[1], ROWS)

    def loss(rng: np.random.Generator) -> Tensor:
        batch = drawn(sources, BATCH, rng)
        power, phonemes = map(np.stack, zip(*(augment(each, rng) for each in batch), strict=True))
        targets = np.stack([each.targets for each in batch])
        return teacher(torch.tensor(power), torch.tensor(targets), torch.tensor(phonemes).long())

    heads = nn.ModuleList((teacher.head, teacher.phonemes))
    rates = dict(zip((teacher.network, heads), _RATES, strict=True))
    optimise(teacher, rates, loss, steps, checkpoint, on_progress)


def drawn(
    sources: Sequence[Sequence[EarExample]], counts: Sequence[int], rng: np.random.Generator
) -> list[EarExample]:
    pairs = zip(sources, counts, strict=True)
    return [each[i] for each, count in pairs for i in rng.integers(len(each), size=count)]


def optimise(
    module: nn.Module,
    rates: dict[nn.Module, float],
    loss: Callable[[np.random.Generator], Tensor],
    steps: int,
    checkpoint: Path,
    on_progress: Callable[[float], None],
) -> None:
    """`rates` are the peak learning rates of its parts. A stopped run resumes from `checkpoint`."""
    groups = [{"params": part.parameters()} for part in rates]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, weights_only=True)
        module.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in range(done, steps):
        torch.manual_seed(step)
        fraction = (step + 0.5) / steps
        for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
            group["lr"] = rate * min(fraction / 0.05, (1 - fraction) / 0.95)
        optimiser.zero_grad()
        loss(np.random.default_rng(step)).backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
        optimiser.step()
        if (step + 1) % _SAVED_EVERY == 0 or step + 1 == steps:
            with replacing(checkpoint) as draft:
                torch.save((step + 1, module.state_dict(), optimiser.state_dict()), draft)
        on_progress(fraction)
