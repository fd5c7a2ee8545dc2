"""`referee train hearing`: train the network that hears the calls."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from referee.lab.hearing.hub import hub_file
from referee.lab.hearing.options import KokoroVoicesOption, SoundOption, needing_extra

WHISPER = "openai/whisper-tiny"
WHISPER_REVISION = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"

Out = Annotated[Path, typer.Argument(dir_okay=False, help="Where to write the network, as ONNX.")]
Seed = Annotated[int, typer.Option(min=0)]


def hearing(
    out: Out,
    steps: Annotated[int, typer.Option(min=1)] = 10_000,
    seed: Seed = 0,
    sound: SoundOption = None,
    kokoro_voices: KokoroVoicesOption = None,
    start: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Safetensors to start from, instead of Whisper's.")
    ] = None,
) -> None:
    """Retrain Whisper's encoder to hear calls at a noisy table."""
    with needing_extra("train"):
        import torch
        from safetensors.torch import load_file

        from referee.lab.hearing.corpus import TAKES, speak_corpus
        from referee.lab.hearing.fit import export, fit
        from referee.lab.hearing.network import new_network
        from referee.lab.hearing.scenes import SceneMaker
        from referee.lab.hearing.splits import Split, read_real_sound
        from referee.lab.hearing.studio import Studio

        out.parent.mkdir(parents=True, exist_ok=True)
        real = read_real_sound(sound, Split.TRAINING)
        torch.manual_seed(seed)
        trained = new_network(load_file(start or hub_file(WHISPER, "model.safetensors", WHISPER_REVISION)))
        corpus = list(track(speak_corpus(Studio(kokoro_voices, seed), seed), "Speaking", sum(TAKES.values())))
        losses = list(track(fit(trained, iter(SceneMaker(corpus, real, seed)), steps), "Training", steps))[-100:]
        export(trained, out)
    typer.echo(f"Wrote {out}. The last loss was {sum(losses) / len(losses):.2f}.")
