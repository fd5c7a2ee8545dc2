import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file

from referee.errors import RefereeError
from referee.hearing import model as loading
from referee.hearing.convert import HUB_FILES
from referee.hearing.listener import Listener
from referee.hearing.model import FOLDER_VARIABLE, REVISION, load_speech_model
from tests.hearing.speech import chunks, speech_model, track


@pytest.fixture(scope="module")
def converted():
    return speech_model().whisper.folder


@pytest.fixture(scope="module")
def published(converted, tmp_path_factory):
    """A folder laid out as the hub's, holding a one-layer Whisper that knows nothing."""
    folder, width, vocabulary = tmp_path_factory.mktemp("Whisper é"), 384, 50_364
    shapes = {"encoder.conv1": (width, 80, 3), "encoder.conv2": (width, width, 3)}
    for side, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        layer = f"{side}.layers.0"
        shapes |= {f"{side}.layer_norm": (width,), f"{side}.embed_positions": (448, width)}
        shapes |= {f"{layer}.final_layer_norm": (width,), f"{layer}.fc1": (16, width), f"{layer}.fc2": (width, 16)}
        for attention in attentions:
            shapes[f"{layer}.{attention}_layer_norm"] = (width,)
            shapes |= {f"{layer}.{attention}.{part}_proj": (width, width) for part in ("q", "k", "v", "out")}
    shapes["decoder.embed_tokens"] = (vocabulary, width)
    tensors = {f"model.{name}.weight": np.ones(shape, np.float16) for name, shape in shapes.items()}
    tensors |= {f"model.{name}.bias": np.zeros(shape[0], np.float16) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {"d_model": width, "vocab_size": vocabulary}
    config |= {f"{side}_{count}": 1 for side in ("encoder", "decoder") for count in ("layers", "attention_heads")}
    (folder / "config.json").write_text(json.dumps(config))
    generation = {"suppress_tokens": [], "begin_suppress_tokens": [], "alignment_heads": []}
    (folder / "generation_config.json").write_text(json.dumps(generation))
    shutil.copy(converted / "tokenizer.json", folder)
    return folder


def point_at_hub(monkeypatch, port):
    endpoint = f"http://127.0.0.1:{port}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)


@pytest.fixture(autouse=True)
def cache(converted, tmp_path, monkeypatch):
    """An empty cache, on a computer whose hub refuses to connect."""
    monkeypatch.setattr(loading, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))  # the client copies from it what it can
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at_hub(monkeypatch, deaf.getsockname()[1])
        yield tmp_path / "cache"


@pytest.fixture
def hub_requests(cache, published, monkeypatch):
    """Serves `published` as the hub does, and lists the requests' headers."""
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.headers)
            self.file = published / self.path.rsplit("/", 1)[1]
            self.send_response(200)
            self.send_header("Content-Length", str(self.file.stat().st_size))
            self.send_header("ETag", hashlib.sha256(self.file.read_bytes()).hexdigest())
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.file.read_bytes())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        point_at_hub(monkeypatch, server.server_port)
        yield requests
        server.shutdown()


def refusal(*args, **kwargs):
    with pytest.raises(RefereeError) as caught:
        load_speech_model(*args, **kwargs)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_the_model_is_fetched_once_anonymously_and_again_only_if_damaged(hub_requests, cache, monkeypatch, capsys):
    monkeypatch.setenv("HF_TOKEN", "the user's own")
    folder = load_speech_model().whisper.folder
    printed = capsys.readouterr()
    assert (printed.out, "Fetching" in printed.err) == ("", True)
    assert hub_requests
    assert not any("Authorization" in headers for headers in hub_requests)
    assert [path for path in cache.iterdir() if path.is_dir()] == [folder]

    hub_requests.clear()
    load_speech_model()
    load_speech_model(download=False)
    assert hub_requests == []

    (folder / "model.bin").write_bytes((folder / "model.bin").read_bytes()[:100_000])
    load_speech_model()
    assert hub_requests


def test_nothing_is_fetched_when_downloading_is_off(hub_requests):
    assert "not on this computer" in refusal(download=False)
    assert hub_requests == []


def test_no_network_is_one_line_and_leaves_nothing_half_made(cache):
    assert "Could not fetch" in refusal()
    assert not any(path.is_dir() for path in cache.iterdir())


def test_a_cache_that_cannot_be_written(cache):
    cache.write_text("a file in the way")
    assert "Could not keep" in refusal()


def test_a_converted_folder_is_used_where_it_is(converted, cache, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(converted))
    (call,) = Listener(load_speech_model()).hear_all(chunks(track(3, (1, "on"))))
    assert call.call == "on"
    assert not cache.exists()


def test_the_hubs_layout_is_converted_once_and_left_untouched(published, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, "the argument comes first")
    weights = load_speech_model(published).whisper.folder / "model.bin"
    written = weights.stat().st_mtime_ns
    assert load_speech_model(published).whisper.folder == weights.parent
    assert weights.stat().st_mtime_ns == written
    assert sorted(path.name for path in published.iterdir()) == sorted(HUB_FILES)


def test_a_folder_that_is_missing_or_empty(tmp_path):
    assert "no readable speech model folder" in refusal(tmp_path / "nowhere")
    assert "model.safetensors" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "damaged"),
        ("config.json", "<html>", "damaged"),
        ("config.json", '{"d_model": 512}', "is not openai/whisper-tiny"),
        ("model.bin", "", "damaged"),
    ],
)
def test_a_bad_file_is_explained(published, tmp_path, cache, name, content, cause):
    folder = shutil.copytree(published, tmp_path / "model")
    (folder / name).write_text(content)
    assert cause in refusal(folder)
    assert not any(path.is_dir() for path in cache.glob("*"))
