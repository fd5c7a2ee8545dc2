"""The three networks. All are plain convolutions with ReLU, which ONNX Runtime runs fastest in eight bits."""

from __future__ import annotations

from typing import Any

import torch
from torch import nn

from referee.cards.deck.indices import GLYPH_WH, SUITS, VECTOR_UNITS_PX
from referee.cards.deck.ranks import KINDS, RANKS


def _conv(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> Any:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Stage(nn.Module):  # type: ignore[misc]
    """Halves the picture, and then adds `depth` refinements to it."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.down = _conv(inputs, outputs, 2)
        self.refinements = nn.ModuleList(_conv(outputs, outputs) for _ in range(depth))

    def forward(self, features: Any) -> Any:
        features = self.down(features)
        for refine in self.refinements:
            features = features + refine(features)
        return features


class Reader(nn.Module):  # type: ignore[misc]
    """From a crop to the log-odds of each kind, and of none."""

    def __init__(self) -> None:
        super().__init__()
        stages = _conv(4, 24, 2), _Stage(24, 48, 1), _Stage(48, 96, 2), _Stage(96, 128, 2), _Stage(128, 160, 1)
        self.body = nn.Sequential(*stages, _conv(160, 256, size=1))
        self.head = nn.Linear(256, len(KINDS) + 1)

    def forward(self, picture: Any) -> Any:
        return self.head(self.body(picture).mean((2, 3)))


class GlyphReader(nn.Module):  # type: ignore[misc]
    """From an upright index to the log-odds of each rank, of none, and of each suit."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(3, 32, 2), _Stage(32, 64, 1), _Stage(64, 96, 1), _Stage(96, 128, 0))
        self.head = nn.Linear(128 * GLYPH_WH[0] * GLYPH_WH[1] // 16**2, len(RANKS) + 1 + len(SUITS))

    def forward(self, picture: Any) -> Any:
        return self.head(self.body(picture).flatten(1))


class Finder(nn.Module):  # type: ignore[misc]
    """From a picture to maps of its indices, at a quarter of its size."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_conv(3, 24, 2), _Stage(24, 64, 1))
        self.middle, self.coarse = _Stage(64, 96, 2), _Stage(96, 128, 3)
        self.to_middle, self.to_fine = _conv(128, 96, size=1), _conv(96, 64, size=1)
        self.mix_middle, self.mix_fine = _conv(96, 96), _conv(64, 64)
        self.head = nn.Conv2d(64, 1 + len(VECTOR_UNITS_PX), 1)
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias[0] = -5  # Few cells are on an index.

    def forward(self, picture: Any) -> Any:
        fine = self.fine(picture)
        middle = self.middle(fine)
        middle = self.mix_middle(middle + _doubled(self.to_middle(self.coarse(middle))))
        return self.head(self.mix_fine(fine + _doubled(self.to_fine(middle))))


def _doubled(features: Any) -> Any:
    return nn.functional.interpolate(features, scale_factor=2)
