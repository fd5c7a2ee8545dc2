"""The training loop of the models that learn from painted scenes. It uses a GPU if there is one.

Painting a scene costs more than learning from it. So other processes paint a few new scenes for each step, and
batches are drawn from a pool of the latest.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import torch
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress

from referee.lab.muon import Muon
from referee.lab.plan import Plan

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WARM_UP_STEPS = 60
COOL_DOWN_SHARE = 0.7  # The rate holds, then falls over this last part of the run.
SAVE_EVERY_S = 120

Painted = Mapping[str, NDArray[Any]]


class Pool:
    """The latest `size` examples. An example is one row of each of several tensors."""

    def __init__(self, size: int) -> None:
        self._size, self._added = size, 0
        self._tensors: list[Any] = []

    def add(self, *tensors: Any) -> None:
        self._tensors = self._tensors or [new.new_empty((self._size, *new.shape[1:]), device=DEVICE) for new in tensors]
        places = torch.arange(self._added, self._added + len(tensors[0]), device=DEVICE) % self._size
        for kept, new in zip(self._tensors, tensors, strict=True):
            kept[places] = new.to(DEVICE, non_blocking=True)
        self._added += len(places)

    def draw(self, count: int) -> list[Any]:
        places = torch.randint(min(self._added, self._size), (count,), device=DEVICE)
        return [kept[places] for kept in self._tensors]


@dataclass(frozen=True)
class _Steps:
    paint: Callable[[int], Painted]

    def __getitem__(self, step: int) -> Painted:
        cv2.setNumThreads(0)
        return self.paint(step)


def fit(model: Any, paint: Callable[[int], Painted], loss: Callable[[Any], Any], rate: float, plan: Plan) -> None:
    """Train `model` in place, from the plan's checkpoint if there is one.

    `paint` gives the new examples for a step, and `loss` is given them as tensors.
    """
    torch.backends.cudnn.benchmark = True
    model.to(DEVICE, memory_format=torch.channels_last).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    filters = {
        before.weight
        for before, after in zip(model.modules(), list(model.modules())[1:], strict=False)
        if isinstance(after, torch.nn.BatchNorm2d)
    }
    optimisers = {
        "filters": Muon([weight for weight in weights if weight in filters], weight_decay=0.03),
        "others": torch.optim.AdamW([weight for weight in weights if weight not in filters], weight_decay=0),
    }
    parts = {"model": model, **optimisers}
    plan.run.mkdir(parents=True, exist_ok=True)
    step, spent_s = _load(plan.checkpoint, parts) if plan.checkpoint.exists() else (0, 0.0)
    painted = torch.utils.data.DataLoader(
        _Steps(paint), None, sampler=range(step, plan.steps), num_workers=plan.painters, pin_memory=DEVICE.type != "cpu"
    )
    began, saved_s = time.monotonic() - spent_s, spent_s
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("Training", total=1)
        for examples in painted:
            spent_s = time.monotonic() - began
            if (done := plan.share_done(step, spent_s)) >= 1:
                break
            step += 1
            model.zero_grad()
            (cost := loss(examples)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 10)
            for optimiser in optimisers.values():
                optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP_STEPS, 1, (1 - done) / COOL_DOWN_SHARE)
                optimiser.step()
            if step % 20 == 1:
                bar.update(task, completed=done, description=f"Step {step}, loss {cost.item():.2f}")
            if spent_s > saved_s + SAVE_EVERY_S:
                _save(plan.checkpoint, parts, step, saved_s := spent_s)
    _save(plan.checkpoint, parts, step, spent_s)
    model.to("cpu", memory_format=torch.contiguous_format).eval()


def export(model: Any, example: Any, target: Path, output: str, dynamic_axes: Mapping[str, Any]) -> None:
    partial = target.with_suffix(".part")
    torch.onnx.export(
        model,
        (example,),
        str(partial),
        input_names=["picture"],
        output_names=[output],
        dynamic_axes=dynamic_axes,
        opset_version=17,
        dynamo=False,
    )
    partial.replace(target)


def _load(checkpoint: Path, parts: dict[str, Any]) -> tuple[int, float]:
    saved = torch.load(checkpoint, DEVICE)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return saved["step"], saved["spent_s"]


def _save(checkpoint: Path, parts: dict[str, Any], step: int, spent_s: float) -> None:
    partial = checkpoint.with_suffix(".part")
    torch.save({name: part.state_dict() for name, part in parts.items()} | {"step": step, "spent_s": spent_s}, partial)
    partial.replace(checkpoint)
