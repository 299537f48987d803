"""Whisper tiny's encoder, narrowed to the end of the speech.

Each layer listens to all of the layer below, but works out only its own latest steps. That halves
the cost, and what was said earlier still reaches the end through attention.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import WhisperFeatureExtractor

#: Rows of the spectrum, each 10 ms. Two make a step.
ROWS = 300
STEPS = (150, 80, 48, 24)
WIDTH = 384
_SPANS = (8, 8, 8)
EMBEDDING = len(_SPANS) * WIDTH
_HEADS = 6
#: In powers of ten. The loudest sound is put where Whisper usually found it, and the
#: faintest are cut, since they tell more of the recording than of the speaker.
_PEAK, _RANGE = 1.3, 6.0


class Layer(nn.Module):
    def __init__(self, whisper: nn.Module, steps: int) -> None:
        super().__init__()
        attention = whisper.self_attn
        self.steps = steps
        self.norm, self.out = whisper.self_attn_layer_norm, attention.out_proj
        self.query, self.key, self.value = attention.q_proj, attention.k_proj, attention.v_proj
        self.mlp = nn.Sequential(whisper.final_layer_norm, whisper.fc1, nn.GELU(), whisper.fc2)

    def forward(self, states: Tensor) -> Tensor:
        normed = self.norm(states)
        projected = self.query(normed[:, -self.steps :]), self.key(normed), self.value(normed)
        query, key, value = (each.unflatten(2, (_HEADS, -1)).transpose(1, 2) for each in projected)
        attended = ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(-1) @ value
        states = states[:, -self.steps :] + self.out(attended.transpose(1, 2).flatten(2))
        return states + self.mlp(states)


class Neighbours(nn.Module):
    """Whisper's convolution as a matrix product, which is much faster in eight bits."""

    def __init__(self, convolution: nn.Conv1d) -> None:
        super().__init__()
        #: The rows that it is worked out at.
        self.rows = torch.arange(0, ROWS, convolution.stride[0])
        self.linear = nn.Linear(3 * convolution.in_channels, convolution.out_channels)
        self.linear.weight.data = convolution.weight.data.mT.flatten(1).contiguous()
        self.linear.bias = convolution.bias

    def forward(self, rows: Tensor) -> Tensor:
        threes = (self.rows[:, None] + torch.arange(3)).flatten()
        rows = functional.pad(rows, (0, 0, 1, 1)).index_select(1, threes)
        return functional.gelu(self.linear(rows.reshape(len(rows), len(self.rows), -1)))


class EarNetwork(nn.Module):
    """Power spectra in, an embedding of how the speech ended out."""

    def __init__(self, whisper: nn.Module) -> None:
        super().__init__()
        self.filters = nn.Buffer(torch.from_numpy(WhisperFeatureExtractor().mel_filters).float())
        self.positions = nn.Buffer(whisper.embed_positions.weight.data[: ROWS // 2].clone())
        self.stem = nn.Sequential(Neighbours(whisper.conv1), Neighbours(whisper.conv2))
        self.layers = nn.Sequential(*map(Layer, whisper.layers, STEPS))
        self.norm = whisper.layer_norm
        self.rows, self.spans = ROWS, _SPANS

    def narrow(self, rows: int, places: Tensor, steps: tuple[int, ...]) -> None:
        """Hear fewer `rows`, and only the steps at `places`, counted back from the end."""
        self.rows, self.spans = rows, self.spans[: steps[-1] // self.spans[0]]
        self.positions = self.positions[places]
        self.stem[0].rows, self.stem[1].rows = torch.arange(rows), rows + 2 * places
        for layer, count in zip(self.layers, steps, strict=True):
            layer.steps = count

    def log_mel(self, power: Tensor) -> Tensor:
        """The same at any gain."""
        levels = (power[:, -self.rows :] @ self.filters + 1e-12).log10()
        return ((levels - levels.amax((1, 2), keepdim=True)).clamp(min=-_RANGE) + _PEAK + 4) / 4

    def all_states(self, log_mel: Tensor) -> list[Tensor]:
        """What each layer gives. The last is normalised."""
        found = [self.stem(log_mel) + self.positions]
        for layer in self.layers:
            found.append(layer(found[-1]))
        return [*found[1:-1], self.norm(found[-1])]

    def states(self, log_mel: Tensor) -> Tensor:
        return self.all_states(log_mel)[-1]

    def embed(self, states: Tensor) -> Tensor:
        spans = states[:, -sum(self.spans) :].split(self.spans, 1)
        return torch.cat([span.mean(1) for span in spans], 1)

    def forward(self, power: Tensor) -> Tensor:
        return self.embed(self.states(self.log_mel(power)))
