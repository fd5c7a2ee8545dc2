"""Training the network on scenes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from referee.hearing.spectrogram import spectrogram
from referee.lab.hearing.scenes import Scene

BATCH = 32
ENCODER_RATE, HEAD_RATE = 1.5e-4, 1e-3
WARM_UP_STEPS = 100
OUTPUT_WEIGHTS = (0.7, 1.0, 0.2)
SMOOTHING = (0.0, 0.002, 0.0)  # This keeps the odds of a word modest for voices unlike any in training.


def fit(network: Any, scenes: Iterator[Scene], steps: int) -> Iterator[float]:
    """Train `network`, giving the loss after each step. No scene is seen twice."""
    groups = [{"params": network.layers.parameters()}, {"params": network.head.parameters()}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    weights, smoothing = torch.tensor(OUTPUT_WEIGHTS), torch.tensor(SMOOTHING)
    for step in range(steps):
        for group, rate in zip(optimiser.param_groups, (ENCODER_RATE, HEAD_RATE), strict=True):
            group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1, 1.3 * (1 - step / steps))
        batch = list(islice(scenes, BATCH))
        mels = torch.from_numpy(np.stack([spectrogram(scene.samples) for scene in batch]))
        truths = torch.from_numpy(np.stack([scene.truths() for scene in batch]))
        wanted = truths.nan_to_num() * (1 - 2 * smoothing) + smoothing
        with torch.autocast("cpu", torch.bfloat16):
            scores = network.train()(mels)
        loss = functional.binary_cross_entropy_with_logits(
            scores.float(), wanted, weight=truths.isfinite() * weights, reduction="sum"
        )
        optimiser.zero_grad()
        (loss / BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        yield loss.item() / BATCH
