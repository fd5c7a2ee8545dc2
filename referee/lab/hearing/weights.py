"""Where the network's weights come from, and how they are written for play."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file

from referee.hearing.model import STEP, WINDOW_STEPS, Network, Size, load_speech_model
from referee.hearing.spectrogram import spectrogram
from referee.lab.hearing.calibration import calibration
from referee.lab.hearing.hub import hub_file
from referee.lab.hearing.scenes import Scene

WHISPERS = {
    Size.SMALL: ("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
    Size.LARGE: ("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
}


def whispers(size: Size) -> Any:
    repository, revision = WHISPERS[size]
    return load_file(hub_file(repository, "model.safetensors", revision))


def read(path: Path) -> dict[str, Any]:
    """The weights in a file. The 8-bit ones have lost their names, and are known by the step that uses them."""
    Network(path)  # This refuses a file that is no such network.
    graph = onnx.load(path).graph
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    layers = Counter[str]()
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            matrix, part = node.input[1].removesuffix("_quantized"), node.name.split("/")[-2].split(".")[-1]
            name = f"layers.{layers[part]}.{'self_attn.' if part.endswith('_proj') else ''}{part}.weight"
            stored[name] = (stored[f"{matrix}_quantized"] * stored[f"{matrix}_scale"]).T
            layers[part] += 1
    return {name: torch.tensor(values) for name, values in stored.items()}


def write_calibrated(network: Any, size: Size, held_out: Iterable[Scene], folder: Path) -> None:
    """The 8-bit network is measured on `held_out`, and the calibration is folded into its last layer."""
    target, last = folder / size.file_name, network.head.out
    _write(network, target)
    slopes, offsets = (last.bias.new_tensor(each) for each in calibration(load_speech_model(folder), size, held_out))
    with torch.no_grad():
        last.weight *= slopes[:, None, None]
        last.bias.copy_(last.bias * slopes + offsets)
    _write(network, target)


def _write(network: Any, target: Path) -> None:
    example = torch.from_numpy(spectrogram(np.zeros(WINDOW_STEPS * STEP, np.float32))[None])
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder, "full.onnx")
        torch.onnx.export(network.eval(), (example,), str(full), input_names=["mel"], opset_version=17, dynamo=False)
        quantize_dynamic(full, target, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
