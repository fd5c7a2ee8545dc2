"""Train the detector with Ultralytics' model and loss, and export it for ONNX Runtime.

Ultralytics' own trainer wants a folder of pictures, and scenes here are painted as they are needed.
"""

from __future__ import annotations

import os
from contextlib import ExitStack
from functools import partial
from math import pi
from pathlib import Path
from typing import Any

from referee.assets import MODELS
from referee.lab.detector.examples import RECIPE, examples
from referee.lab.detector.scenes import Sources
from referee.lab.fitting import DEVICE, Pool, export, fit
from referee.lab.plan import Plan
from referee.lab.quantise import quantise

# Ultralytics posts analytics and installs packages unless it finds these when it is imported.
os.environ["YOLO_OFFLINE"] = "1"
os.environ["YOLO_AUTOINSTALL"] = "false"

import onnx
import torch
from onnx import numpy_helper
from torch.utils._pytree import tree_map_only
from ultralytics.cfg import get_cfg
from ultralytics.nn.modules import Conv
from ultralytics.nn.tasks import OBBModel

LEARNING_RATE = 0.0006  # For a batch of one scene. It grows with the fourth root of the batch.
SHOWINGS = 8  # How often a scene is learnt from, flipped and turned, on average.
STEPS_IN_POOL = 400
FILTER_RMS = 0.15  # Weight decay holds a filter at about this size. A smaller one would learn too fast.


def train(sources: Sources, plan: Plan, start: Path | None = None) -> Path:
    """Return the model to play with. It begins from the plan's checkpoint, or else from `start`, or from nothing."""
    torch.manual_seed(plan.seed)
    model = OBBModel(str(MODELS / "cards.yaml"), verbose=False)
    model.args = get_cfg(overrides={"cls": 1.0})  # With one class, telling cards from clutter is the hard part.
    samples, new = examples(sources, plan.seed + 1, 64, 0)["scenes"], plan.batch // SHOWINGS
    if start:
        _recover(model, start, torch.from_numpy(samples).permute(0, 3, 1, 2) / 255)
    pool = Pool(STEPS_IN_POOL * new)

    def loss(painted: Any) -> Any:
        pool.add(painted["scenes"], painted["boxes"])
        batch = _batch(*_reflected(*pool.draw(plan.batch)))
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=plan.half):
            found = model(batch["img"])
        return model.loss(batch, tree_map_only(torch.Tensor, torch.Tensor.float, found))[0].sum() / plan.batch

    fit(model, partial(examples, sources, plan.seed, new), loss, LEARNING_RATE * plan.batch**0.25, plan)
    exported, head = plan.run / "cards-float.onnx", model.fuse(verbose=False).model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    axes = {"picture": {2: "height", 3: "width"}, "boxes": {2: "cells"}}
    export(model, torch.zeros(1, 3, RECIPE.side_px, RECIPE.side_px), exported, "boxes", axes)

    def gives_pixels_or_angles(node: str) -> bool:
        return node.startswith(f"/model.{head.i}/") and "/conv/" not in node and "/act" not in node

    quantise(exported, plan.run / "cards.onnx", samples, gives_pixels_or_angles)
    return plan.run / "cards.onnx"


def _recover(model: Any, exported: Path, pictures: Any) -> None:
    """Give `model` the weights of an exported one, in which each normalisation is folded into its convolution.

    The normalisations are set from `pictures`, so that the model starts by giving the same answers.
    """
    weights = {w.name: torch.tensor(numpy_helper.to_array(w)) for w in onnx.load(exported).graph.initializer}
    model.load_state_dict(weights, strict=False)

    def unfold(block: Any, inputs: Any) -> None:
        gain = FILTER_RMS / block.conv.weight.square().mean((1, 2, 3)).sqrt().clamp(min=1e-8)
        block.conv.weight *= gain[:, None, None, None]
        variance, mean = torch.var_mean(block.conv(inputs[0]), (0, 2, 3))
        block.bn.running_mean[:], block.bn.running_var[:] = mean, variance
        block.bn.weight[:] = (variance + block.bn.eps).sqrt() / gain
        block.bn.bias[:] = biases[block] + mean / gain

    biases = {block: weights[f"{name}.conv.bias"] for name, block in model.named_modules() if isinstance(block, Conv)}
    with ExitStack() as hooks, torch.no_grad():
        for block in biases:
            hooks.enter_context(block.register_forward_pre_hook(unfold))
        model.eval()(pictures)
    model.train()


def _reflected(scenes: Any, boxes: Any) -> tuple[Any, Any]:
    """One of the eight ways to flip and turn a square."""
    x, y, length, width, angle = boxes.unbind(2)
    transposed, across, down = (torch.rand(3) < 0.5).tolist()
    if transposed:
        scenes, x, y, angle = scenes.transpose(1, 2), y, x, pi / 2 - angle
    if across:
        scenes, x, angle = scenes.flip(2), RECIPE.side_px - 1 - x, -angle
    if down:
        scenes, y, angle = scenes.flip(1), RECIPE.side_px - 1 - y, -angle
    return scenes.contiguous(), torch.stack([x, y, length, width, angle], 2)


def _batch(scenes: Any, boxes: Any) -> dict[str, Any]:
    """As Ultralytics' loss takes it: lengths from 0 to 1, and angles in the range that its head predicts."""
    scene, row = boxes[..., 2].nonzero(as_tuple=True)
    boxes = boxes[scene, row]
    return {
        "img": scenes.permute(0, 3, 1, 2) / 255,
        "batch_idx": scene,
        "cls": torch.zeros_like(scene),
        "bboxes": torch.cat([boxes[:, :4] / RECIPE.side_px, (boxes[:, 4:] + pi / 4) % pi - pi / 4], 1),
    }
