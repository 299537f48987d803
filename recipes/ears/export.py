"""The trained network as an ONNX file with 8-bit weights."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from kikite.audio.spectrum import BINS
from recipes.ears.network import EarNetwork


def export_network(network: EarNetwork, path: Path) -> None:
    example = torch.ones(1, network.rows, BINS)
    program = torch.onnx.export(
        network.eval(), (example,), input_names=["power"], output_names=["embedding"], verbose=False
    )
    model = program.model_proto
    for node in model.graph.node:
        # They name the source files on the machine that trained it.
        del node.metadata_props[:]
    # Power spans too many orders of magnitude for eight bits.
    mel = [node.name for node in model.graph.node if "power" in node.input]
    logging.getLogger().setLevel(logging.ERROR)
    with TemporaryDirectory() as scratch:
        full = Path(scratch) / "full.onnx"
        del model.graph.value_info[:]
        onnx.save(model, full)
        quantize_dynamic(
            full,
            path,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            # Without VNNI, x86 sums of full 8-bit products saturate.
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=mel,
        )
