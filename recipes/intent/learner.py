"""The intent network in PyTorch, and its training."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from kikite.text.intent import ASKS
from kikite.text.intent_reader import PROMPT_CHARS, SPEECH_CHARS, UNKNOWN_ROW, Vocabulary
from recipes.intent.examples import OUTPUTS, UNMARKED_MOOD, Example

WIDTH = 64
_MIXER = 128
_BATCH = 192
_RATE, _WARM_UP = 5e-3, 0.05
_UNMARKED_WEIGHT = 0.04
_ASK_WEIGHT = 0.5
#: Of each output. Without this, the noise in `whole` drowns out the rarer emergencies.
_OUTPUT_WEIGHTS = torch.tensor([{"urgent": 2.5, "hold": 1.5}.get(name, 1.0) for name in OUTPUTS])
#: How often a word's form, grammar and meaning are hidden, so that none is leant on alone.
_HIDDEN = (0.4, 0.15, 0.05)
_NOISE = 0.25
#: How often a meaning is swapped for one of its nearest. The commonest words have no synonyms.
_SWAPPED, _NEIGHBOURS, _COMMONEST = 0.25, 8, 300
#: How many of the spare examples join the rest at each epoch but the first and last.
_HARDEST = 2500
#: How often an example gets another's prompt, and the outputs whose labels hold even so.
_MOVED = 0.25
_CONTEXT_FREE = np.isin(OUTPUTS, ("hold", "urgent", "glad", "grave"))


class Summary(nn.Module):
    """An LSTM's last state, and the greatest of all its states."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, WIDTH)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        states = self.lstm(words)[0]
        padding = (torch.arange(len(words))[:, None] >= lengths)[..., None]
        last = states[lengths - 1, torch.arange(len(lengths))]
        return torch.cat([last, (states - 2.0 * padding).max(0).values], dim=1)


class IntentNetwork(nn.Module):
    """Meanings are a learned projection of fixed vectors, so unseen words get theirs too."""

    def __init__(self, vectors: NDArray[np.float32]) -> None:
        super().__init__()
        self.vectors = nn.Buffer(functional.pad(torch.from_numpy(vectors), (0, 0, 1, 0)))
        self.neighbours = nn.Buffer(_nearest_rows(torch.from_numpy(vectors)))
        self.projection = nn.Linear(vectors.shape[1], WIDTH, bias=False)
        self.forms = nn.Parameter(torch.randn(UNKNOWN_ROW, WIDTH) * 0.02)
        nn.init.normal_(self.projection.weight, std=0.3)
        self.prompts, self.speech = Summary(), Summary()
        self.prompt = nn.Linear(2 * WIDTH, WIDTH)
        self.ask = nn.Linear(WIDTH, len(ASKS))
        self.mixer = nn.Linear(3 * WIDTH, _MIXER)
        self.head = nn.Linear(_MIXER, len(OUTPUTS))

    def table(self, rows: Tensor) -> Tensor:
        """The vectors of `rows`, which are in order."""
        forms, meanings = rows[rows < UNKNOWN_ROW], rows[rows >= UNKNOWN_ROW] - UNKNOWN_ROW
        return torch.cat([self.forms[forms], self.projection(self.vectors[meanings])])

    def forward(
        self, prompts: tuple[Tensor, Tensor], speech: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, Tensor]:
        prompt = self.prompt(self.prompts(self._embed(prompts[0]), prompts[1])).tanh()
        said = self.speech(self._embed(speech[0]) + prompt, speech[1])
        mixed = self.mixer(functional.dropout(torch.cat([said, prompt], 1), 0.1, self.training))
        return self.head(mixed.relu()), self.ask(prompt)

    def _embed(self, rows: Tensor) -> Tensor:
        if self.training:
            rows = torch.cat([rows[..., :2], self._swapped(rows[..., 2:])], dim=2)
        used, places = rows.flatten(0, 1).unique(return_inverse=True)
        table, shown = self.table(used), torch.ones(places.shape)
        if self.training:
            table = table + _NOISE * torch.randn_like(table) * (used > UNKNOWN_ROW)[:, None]
            shown = (1 - torch.tensor(_HIDDEN)).expand(places.shape).bernoulli()
        words = functional.embedding_bag(places, table, mode="sum", per_sample_weights=shown)
        return words.view(*rows.shape[:2], WIDTH)

    def _swapped(self, meanings: Tensor) -> Tensor:
        places = (meanings - UNKNOWN_ROW - 1).clamp(min=0)
        near = self.neighbours[places, torch.randint(self.neighbours.shape[1], places.shape)]
        return near.where((places > _COMMONEST) & (torch.rand(places.shape) < _SWAPPED), meanings)


def _nearest_rows(vectors: Tensor) -> Tensor:
    count = min(_NEIGHBOURS + 1, len(vectors))
    nearest = [(some @ vectors.T).topk(count).indices[:, 1:] for some in vectors.split(1000)]
    return torch.cat(nearest) + UNKNOWN_ROW + 1


@dataclass(frozen=True)
class Encoded:
    prompt: NDArray[np.int16]
    speech: NDArray[np.int16]
    ask: int
    #: NaN where there is no label.
    labels: NDArray[np.float32]
    needs_context: bool


def encode(examples: Sequence[Example], vocabulary: Vocabulary) -> list[Encoded]:
    prompts = {
        context: np.array(vocabulary.rows(context, PROMPT_CHARS), np.int16)
        for context in {each.context for each in examples}
    }
    return [
        Encoded(
            prompts[each.context],
            np.array(vocabulary.rows(each.text, SPEECH_CHARS), np.int16),
            ASKS.index(each.ask) if each.ask else -100,
            np.array([each.labels.get(name, np.nan) for name in OUTPUTS], np.float32),
            each.needs_context,
        )
        for each in examples
    ]


def train(
    network: IntentNetwork,
    examples: list[Encoded],
    epochs: int,
    on_progress: Callable[[float], None],
    spare: Sequence[Encoded] = (),
) -> None:
    """`spare` is ordinary talk, too much to train on: only what seems most urgent is used."""
    rng = random.Random(0)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for epoch in range(epochs):
        if spare and 0 < epoch < epochs - 1:
            examples = examples + _most_urgent(network, spare)
        network.train()
        dealt = [_moved(e, rng.choice(examples)) if rng.random() < _MOVED else e for e in examples]
        # Like lengths share a batch, so that little of it is padding.
        dealt.sort(
            key=lambda each: (
                (len(each.speech) + rng.uniform(0, 8)) // 8,
                len(each.prompt) + rng.uniform(0, 10),
            )
        )
        starts = rng.sample(range(0, len(examples), _BATCH), -(-len(examples) // _BATCH))
        for step, start in enumerate(starts):
            done = (epoch + (step + 0.5) / len(starts)) / epochs
            optimiser.param_groups[0]["lr"] = _RATE * min(done / _WARM_UP, 1 - done)
            optimiser.zero_grad()
            _loss(network, dealt[start : start + _BATCH]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            on_progress(done)
    network.eval()


def _moved(example: Encoded, other: Encoded) -> Encoded:
    """After any other prompt, a hold is still a hold and a cry a cry."""
    if example.needs_context or other.needs_context:
        return example
    labels = np.where(_CONTEXT_FREE, example.labels, np.nan)
    return Encoded(other.prompt, example.speech, other.ask, labels, False)


@torch.no_grad()
def _most_urgent(network: IntentNetwork, examples: Sequence[Encoded]) -> list[Encoded]:
    network.eval()
    examples = sorted(examples, key=lambda each: (len(each.speech), len(each.prompt)))
    batches = (examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH))
    logits = torch.cat([_outputs(network, batch)[0] for batch in batches])
    ranks = logits[:, OUTPUTS.index("urgent")].argsort(descending=True)
    return [examples[index] for index in ranks[:_HARDEST]]


def _outputs(network: IntentNetwork, batch: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
    return network(_padded([e.prompt for e in batch]), _padded([e.speech for e in batch]))


def _loss(network: IntentNetwork, batch: Sequence[Encoded]) -> Tensor:
    logits, asks = _outputs(network, batch)
    labels = torch.from_numpy(np.stack([each.labels for each in batch]))
    weights = torch.where(labels == UNMARKED_MOOD, _UNMARKED_WEIGHT, 1.0) * ~labels.isnan()
    loss = functional.binary_cross_entropy_with_logits(
        logits, labels.nan_to_num().clamp(min=0), weights * _OUTPUT_WEIGHTS, reduction="sum"
    )
    asked = functional.cross_entropy(asks, torch.tensor([e.ask for e in batch]), reduction="sum")
    return (loss + _ASK_WEIGHT * asked) / _BATCH


def _padded(rows: Sequence[NDArray[np.int16]]) -> tuple[Tensor, Tensor]:
    lengths = [len(each) for each in rows]
    padded = np.zeros((max(lengths), len(rows), 3), np.int64)
    for index, each in enumerate(rows):
        padded[: len(each), index] = each
    return torch.from_numpy(padded), torch.tensor(lengths)
