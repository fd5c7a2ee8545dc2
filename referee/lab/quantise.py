"""Turn an exported model into the 8-bit one that is played with."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from referee.media.frames import Image


class _Pictures(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Iterable[Image]) -> None:
        self._inputs = ({"picture": cv2.dnn.blobFromImage(picture, 1 / 255)} for picture in pictures)

    def get_next(self) -> object:
        return next(self._inputs, None)


def quantise(exported: Path, target: Path, pictures: Iterable[Image], stays_exact: Callable[[str], bool]) -> None:
    """`pictures` set the range of each layer. `stays_exact` picks, by name, the nodes that are left alone."""
    quantize_static(
        exported,
        target,
        _Pictures(pictures),
        per_channel=True,
        reduce_range=True,  # or sums overflow on x86 processors without VNNI
        activation_type=QuantType.QUInt8,
        nodes_to_exclude=[node.name for node in onnx.load(exported).graph.node if stays_exact(node.name)],
    )
