"""The hearing network in torch: Whisper's encoder, and a small head that marks where calls begin."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from referee.hearing.model import OUTPUTS, WINDOW_STEPS
from referee.hearing.spectrogram import BANDS

_FEATURES_A_HEAD = 64
_HEAD_CHANNELS = 96
_DILATIONS = (1, 2, 4, 8, 12)  # Together they reach 1.08 s each way, which is the length of a drawn-out call.
_RARE_LOG_ODDS = -3.0  # Few steps are onsets, and starting there saves the head from learning so.


def new_network(encoder: Mapping[str, Any]) -> Any:
    """It starts from `encoder`, which is weights with Whisper's names. The parts keep those names."""
    pretrained = {name.removeprefix("model.encoder."): weights for name, weights in encoder.items()}
    if "embed_positions.weight" in pretrained:
        pretrained["positions"] = pretrained["embed_positions.weight"][: 2 * WINDOW_STEPS]
    layers = sum(name.startswith("layers.") and name.endswith("fc1.weight") for name in pretrained)
    network = _Network(len(pretrained["conv1.weight"]), layers)
    network.load_state_dict({name: pretrained.get(name, fresh) for name, fresh in network.state_dict().items()})
    for part in (network.conv1, network.conv2, network.layers[0]):
        part.requires_grad_(False)  # They learnt from real voices, and most of ours are synthetic.
    return network


class _Network(nn.Module):  # type: ignore[misc]
    def __init__(self, features: int, layers: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(BANDS, features, 3, padding=1)
        self.conv2 = nn.Conv1d(features, features, 3, stride=2, padding=1)
        self.register_buffer("positions", torch.zeros(2 * WINDOW_STEPS, features))
        self.layers = nn.Sequential(*(_Layer(features) for _ in range(layers)))
        self.head = _Head(features)

    def forward(self, mel: Any) -> Any:
        """(batch, BANDS, frames) to (batch, WINDOW_STEPS, OUTPUTS)."""
        frames = functional.gelu(self.conv2(functional.gelu(self.conv1(mel)))).transpose(1, 2) + self.positions
        # Merging frames in pairs halves the cost of the later layers, in training and in play.
        steps = self.layers[0](frames).unflatten(1, (-1, 2)).mean(dim=2)
        return self.head(self.layers[1:](steps))


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, features: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(features)
        self.self_attn = nn.ModuleDict(
            {f"{part}_proj": nn.Linear(features, features, bias=part != "k") for part in ("q", "k", "v", "out")}
        )
        self.final_layer_norm = nn.LayerNorm(features)
        self.fc1 = nn.Linear(features, 4 * features)
        self.fc2 = nn.Linear(4 * features, features)

    def forward(self, frames: Any) -> Any:
        normed = self.self_attn_layer_norm(frames)
        projected = (self.self_attn[f"{part}_proj"](normed) for part in "qkv")
        q, k, v = (each.unflatten(-1, (-1, _FEATURES_A_HEAD)).transpose(1, 2) for each in projected)
        # For so few frames, this trains faster on a CPU than torch's fused attention does.
        attended = (q @ k.transpose(-1, -2) / _FEATURES_A_HEAD**0.5).softmax(-1) @ v
        frames = frames + self.self_attn["out_proj"](attended.transpose(1, 2).flatten(2))
        return frames + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(frames))))


class _Head(nn.Module):  # type: ignore[misc]
    def __init__(self, features: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(features)  # A few of Whisper's features are far larger than the rest.
        self.narrow = nn.Conv1d(features, _HEAD_CHANNELS, 1)
        self.blocks = nn.ModuleList(
            nn.Conv1d(_HEAD_CHANNELS, _HEAD_CHANNELS, 3, padding=dilation, dilation=dilation) for dilation in _DILATIONS
        )
        self.out = nn.Conv1d(_HEAD_CHANNELS, len(OUTPUTS), 1)
        self.out.bias.data = torch.tensor([_RARE_LOG_ODDS, 0, _RARE_LOG_ODDS])

    def forward(self, steps: Any) -> Any:
        hidden = self.narrow(self.norm(functional.layer_norm(steps, [self.norm.num_features]).transpose(1, 2)))
        for block in self.blocks:
            hidden = hidden + block(functional.gelu(hidden))
        return self.out(functional.gelu(hidden)).transpose(1, 2)
