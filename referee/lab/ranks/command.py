"""`referee train ranks`: train the models that read ordinary playing cards."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import typer

from referee.lab import plan


def ranks(
    run: plan.RunOption = Path("runs/ranks"),
    steps: plan.StepsOption = 16_000,
    minutes: plan.MinutesOption = None,
    batch: plan.BatchOption = 20,
    painters: plan.PaintersOption = 1,
    seed: int = 0,
    photos: plan.PhotosOption = None,
    textures: plan.TexturesOption = None,
    packs: plan.PacksOption = None,
    half: plan.HalfOption = False,
) -> None:
    """Train the rank reader on painted scenes. The packs in PACKS/held-out only calibrate and measure it."""
    from referee.lab.detector.scenes import Sources
    from referee.lab.packs.dealing import Packs

    with plan.training_extra():
        from referee.lab.ranks.train import train

    sources = Sources.read(photos, textures, packs)
    held_out = replace(sources, photos=(), packs=Packs.read(packs and packs / "held-out"))
    typer.echo(train(sources, held_out, plan.Plan(run, steps, minutes, batch, painters, seed, half)))
    typer.echo(f"Copy ranks.onnx, ranks-finder.onnx and ranks-index.onnx from {run} into models/ to play with them.")
