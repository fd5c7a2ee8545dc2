"""`python -m referee.hearing.training OUT.npz`: train the spotter from nothing, on one core."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.progress import track

from referee.errors import RefereeError
from referee.hearing.model import load_whisper
from referee.hearing.training.corpus import speak_corpus
from referee.hearing.training.fit import Example, fit
from referee.hearing.training.scenes import Stage


def train(
    out: Annotated[Path, typer.Argument(dir_okay=False, help="Where to write the weights.")],
    scenes: Annotated[int, typer.Option(min=200)] = 6000,
    epochs: Annotated[int, typer.Option(min=1)] = 8,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the spotter on synthetic scenes."""
    whisper = load_whisper()
    typer.echo("Speaking the corpus")
    stage = Stage(speak_corpus(whisper, seed), seed)
    drawn = (stage.scene() for _ in track(range(scenes), "Drawing scenes"))
    examples = [Example(whisper.describe(scene.samples).astype(np.float16), scene.calls) for scene in drawn]
    out.parent.mkdir(parents=True, exist_ok=True)
    for epoch, (loss, weights) in enumerate(fit(examples, epochs, seed), start=1):
        typer.echo(f"Epoch {epoch}: loss {loss:.2f}")
        with out.open("wb") as file:
            np.savez(file, **weights)


if __name__ == "__main__":
    try:
        typer.run(train)
    except RefereeError as error:
        raise SystemExit(str(error)) from None
