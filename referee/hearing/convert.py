"""Whisper as the hub publishes it, rewritten as the 8-bit model that CTranslate2 runs.

CTranslate2's own converter needs torch and transformers, which are gigabytes; renaming the weights needs neither.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOKENIZER = "tokenizer.json"
HUB_FILES = ("config.json", "generation_config.json", TOKENIZER, "model.safetensors")
CONVERTED_FILES = ("config.json", TOKENIZER, "model.bin")

Weights = Callable[[str], NDArray[np.float32]]


def convert(source: Path, target: Path) -> None:
    """Write the model in `source` (`HUB_FILES`) into the existing folder `target`."""
    from ctranslate2.specs import WhisperSpec
    from safetensors import safe_open
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    with safe_open(source / "model.safetensors", framework="numpy") as file:

        def weights(name: str) -> NDArray[np.float32]:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)

        _fill_encoder(spec.encoder, weights)
        _fill_decoder(spec.decoder, weights)

    tokenizer = Tokenizer.from_buffer((source / TOKENIZER).read_bytes())
    # Older tokenizers leave out the timestamp tokens at the end, which are never decoded here.
    tokens = {index: token for token, index in tokenizer.get_vocab().items()}
    spec.register_vocabulary([tokens.get(index, f"<|{index}|>") for index in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = decoder.projection.weight = weights("decoder.embed_tokens.weight")
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        name = f"decoder.layers.{index}.encoder_attn"
        _fill_attention(layer.attention, weights, name, groups=("q", "kv"))


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    stack.position_encodings.encodings = weights(f"{name}.embed_positions.weight")
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        prefix = f"{name}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{prefix}.self_attn", groups=("qkv",))
        _fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{prefix}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{prefix}.fc2")


def _fill_attention(attention: Any, weights: Weights, name: str, groups: tuple[str, ...]) -> None:
    """CTranslate2 fuses each of `groups` of projections into one matrix. Whisper's keys have no bias."""
    no_bias = np.zeros_like(weights(f"{name}.q_proj.bias"))
    for linear, group in zip(attention.linear, groups, strict=False):
        linear.weight = np.concatenate([weights(f"{name}.{part}_proj.weight") for part in group])
        linear.bias = np.concatenate(
            [no_bias if part == "k" else weights(f"{name}.{part}_proj.bias") for part in group]
        )
    _fill_linear(attention.linear[-1], weights, f"{name}.out_proj")
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_linear(linear: Any, weights: Weights, name: str) -> None:
    linear.weight, linear.bias = weights(f"{name}.weight"), weights(f"{name}.bias")


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights(f"{name}.weight"), weights(f"{name}.bias")
