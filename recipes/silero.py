"""Silero VAD's 8 kHz network, for frames of one size: the same weights in fewer, plainer steps.

python -m recipes.silero silero_vad.onnx   (version 6.3, from the `silero-vad` package)
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OUT = Path(__file__).parents[1] / "src/kikite/bundled/silero/silero_8k.onnx"

_SAMPLES, _WINDOW, _HOP, _BINS, _STATE = 288, 128, 64, 65, 128
_STRIDES = (1, 2, 2, 1)
_WINDOWS = 4
_ROUNDING = 1e-4


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, op: str, *inputs: str | NDArray, outputs: tuple[str, ...] = (), **options) -> str:
        """Gives the name of the step's first output."""
        outputs = outputs or (f"step{len(self.nodes)}",)
        self.nodes.append(helper.make_node(op, [*map(self._name, inputs)], outputs, **options))
        return outputs[0]

    def _name(self, value: str | NDArray) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def specialise(original: onnx.ModelProto) -> onnx.ModelProto:
    weights, graph = _weights(original), _Graph()
    reflected = np.pad(np.arange(_SAMPLES), (0, _HOP // 2), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(reflected, _WINDOW)[::_HOP]
    basis = weights["stft.forward_basis_buffer"].reshape(2, _BINS, _WINDOW)
    x = graph.add("Gather", "band", windows.copy())
    x = graph.add("MatMul", x, basis.transpose(0, 2, 1).copy())
    x = graph.add("ReduceL2", x, axes=[0], keepdims=0)
    steps = _WINDOWS
    for layer, stride in enumerate(_STRIDES):
        kernel, bias = (weights[f"encoder.{layer}.reparam_conv.{n}"] for n in ("weight", "bias"))
        x, steps = _convolve(graph, x, steps, stride, kernel, bias)
    gates = np.concatenate([weights[f"decoder.rnn.weight_{n}"] for n in ("ih", "hh")], axis=1)
    bias = weights["decoder.rnn.bias_ih"] + weights["decoder.rnn.bias_hh"]
    hidden = _remember(graph, x, gates, bias)
    head, bias = (weights[f"decoder.decoder.2.{n}"] for n in ("weight", "bias"))
    x = graph.add("Gemm", graph.add("Relu", hidden), head[..., 0].T.copy(), bias)
    graph.add("Sigmoid", x, outputs=("probability",))
    shapes = {"band": [_SAMPLES], "state": [2, _STATE], "probability": [1, 1], "next": [2, _STATE]}
    ends = [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in shapes.items()]
    network = helper.make_graph(graph.nodes, "silero_8k", ends[:2], ends[2:], graph.constants)
    return helper.make_model(network, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def _weights(original: onnx.ModelProto) -> dict[str, NDArray]:
    branches = [each.g for node in original.graph.node for each in node.attribute]
    tensors = {each.name: each for branch in branches for each in branch.initializer}
    return {
        name.partition("8k/")[2]: numpy_helper.to_array(tensor) for name, tensor in tensors.items()
    }


def _convolve(
    graph: _Graph, x: str, steps: int, stride: int, kernel: NDArray, bias: NDArray
) -> tuple[str, int]:
    """Over so few steps, one matrix product is quicker than a convolution."""
    channels, centres = kernel.shape[1], np.arange(0, steps, stride)
    if len(centres) == 1:
        # The other taps see only padding.
        kernel = kernel[..., 1 : 1 + steps]
    else:
        x = graph.add("Pad", x, np.array([1, 0, 1, 0]))
        x = graph.add("Gather", x, centres[:, None] + np.arange(3))
    x = graph.add("Reshape", x, np.array([len(centres), -1]))
    matrix = kernel.transpose(2, 1, 0).reshape(kernel.shape[2] * channels, -1)
    return graph.add("Relu", graph.add("Gemm", x, matrix, bias)), len(centres)


def _remember(graph: _Graph, x: str, gates: NDArray, bias: NDArray) -> str:
    """One step of the LSTM. Gives its hidden state."""
    graph.add("Split", "state", outputs=("hidden", "cell"))
    x = graph.add("Gemm", graph.add("Concat", x, "hidden", axis=1), gates.T.copy(), bias)
    graph.add("Split", x, outputs=("in", "forget", "news", "out"), axis=1)
    kept = graph.add("Mul", graph.add("Sigmoid", "forget"), "cell")
    added = graph.add("Mul", graph.add("Sigmoid", "in"), graph.add("Tanh", "news"))
    cell = graph.add("Add", kept, added)
    hidden = graph.add("Mul", graph.add("Sigmoid", "out"), graph.add("Tanh", cell))
    graph.add("Concat", hidden, cell, outputs=("next",), axis=0)
    return hidden


def check(original: onnx.ModelProto, special: onnx.ModelProto) -> None:
    theirs, ours = (
        onnxruntime.InferenceSession(m.SerializeToString()) for m in (original, special)
    )
    random, state = np.random.default_rng(0), np.zeros((2, _STATE), np.float32)
    for _ in range(200):
        tone = np.sin(random.uniform(0.05, 0.5) * np.arange(_SAMPLES)) ** 3
        band = (random.uniform(0, 0.3) * tone + random.normal(0, 0.01, _SAMPLES)).astype("f")
        inputs = {"input": band[None], "state": state[:, None], "sr": np.array(8000)}
        expected, (probability, state) = (
            theirs.run(None, inputs),
            ours.run(None, {"band": band, "state": state}),
        )
        np.testing.assert_allclose(probability, expected[0], atol=_ROUNDING)
        np.testing.assert_allclose(state, expected[1][:, 0], atol=_ROUNDING, rtol=_ROUNDING)


if __name__ == "__main__":
    silero = onnx.load(sys.argv[1])
    check(silero, specialised := specialise(silero))
    onnx.save(specialised, OUT)
