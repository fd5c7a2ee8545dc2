"""The one place where ONNX models are opened."""

from __future__ import annotations

from pathlib import Path

import onnxruntime

from referee.errors import RefereeError


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that runs on one thread of the CPU and reports nothing to Microsoft."""
    if isinstance(model, Path) and not model.is_file():
        raise RefereeError(f"The model {model} is missing. Install the referee again.")
    onnxruntime.disable_telemetry_events()  # on Windows, ORT_DISABLE_TELEMETRY is ignored
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a second thread costs more CPU than it saves, and the other core is busy
    options.enable_mem_pattern = False  # it would keep a plan for every size of input
    weights = model.read_bytes() if isinstance(model, Path) else model
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
