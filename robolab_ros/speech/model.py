"""OpenAI's Whisper models, fetched from Hugging Face and converted once for faster-whisper."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.paths import cache_dir, user_path
from robolab_ros.speech.libraries import speech_library

MODELS = ("tiny", "base", "small", "tiny.en", "base.en", "small.en")
"""The English-only model hears commands better. Without `.en`, the multilingual one may stand in for it."""
DEFAULT_MODEL = "base"
MODEL_VARIABLE = "ROBOLAB_SPEECH_MODEL"

_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def speech_model(choice: str = "auto", progress: Callable[[str], None] = lambda text: None) -> Path:
    """The model's folder. `choice` is one of MODELS, a folder in CTranslate2's format, or "auto".

    "auto" is the variable ROBOLAB_SPEECH_MODEL where set, and otherwise DEFAULT_MODEL.
    """
    if choice == "auto":
        choice = os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL
    if choice not in MODELS:
        folder = user_path(choice)
        if not all((folder / name).is_file() for name in ("model.bin", "tokenizer.json")):
            raise InputError(
                f"unknown speech model {choice!r}; give {', '.join(MODELS)}, or a faster-whisper folder with "
                "model.bin and tokenizer.json"
            )
        return folder
    if cached := cached_speech_model(choice):
        return cached
    repository, files = _download(choice, progress)
    progress(f"Converting {repository}")
    folder = _folder(repository)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _convert(files, Path(scratch, "model"))
            Path(scratch, "model").rename(folder)
    except OSError as error:
        # Another process may have finished the same work first.
        if not (folder / "model.bin").is_file():
            raise RobolabError(f"cannot store the speech model in {folder}: {error.strerror}") from error
    return folder


def cached_speech_model(name: str = DEFAULT_MODEL) -> Path | None:
    for repository in _repositories(name):
        if (_folder(repository) / "model.bin").is_file():
            return _folder(repository)
        # Earlier releases kept either model under this one name, so its content has to say which it is.
        earlier = cache_dir() / f"whisper-{name.removesuffix('.en')}-v1"
        with suppress(OSError, ValueError):
            is_english = not json.loads((earlier / "config.json").read_bytes()).get("lang_ids")
            if is_english == repository.endswith(".en") and (earlier / "model.bin").is_file():
                return earlier
    return None


def _repositories(name: str) -> list[str]:
    """The best first. A mirror may hold only the multilingual model."""
    return [f"openai/whisper-{name}{suffix}" for suffix in ([""] if name.endswith(".en") else [".en", ""])]


def _download(name: str, progress: Callable[[str], None]) -> tuple[str, dict[str, Path]]:
    hub = speech_library("huggingface_hub")
    for repository in _repositories(name):
        progress(f"Downloading {repository}")
        try:
            return repository, {file: Path(hub.hf_hub_download(repository, file)) for file in _FILES}
        except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
            reason = f"cannot fetch {repository} from Hugging Face: {error}"
            status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
            if status not in (401, 403, 404):
                break
    raise RobolabError(reason)


def _folder(repository: str) -> Path:
    return cache_dir() / f"{repository.replace('/', '--')}-v1"


def _convert(files: dict[str, Path], folder: Path) -> None:
    """CTranslate2's own converter needs PyTorch, which is ten times the size of everything else."""
    config, generation = (json.loads(files[name].read_bytes()) for name in _FILES[:2])
    weights = speech_library("safetensors.numpy").load_file(files["model.safetensors"])
    spec = speech_library("ctranslate2.specs").WhisperSpec(
        *(
            config[f"{half}_{count}"]
            for half in ("encoder", "decoder")
            for count in ("layers", "attention_heads")
        )
    )
    _Weights(weights).fill(spec)
    tokenizer = speech_library("tokenizers").Tokenizer.from_file(str(files["tokenizer.json"]))
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir()
    spec.save(str(folder))
    shutil.copyfile(files["tokenizer.json"], folder / "tokenizer.json")


class _Weights:
    def __init__(self, tensors: dict[str, Any]) -> None:
        self._tensors = {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        embedding = self._tensors["decoder.embed_tokens.weight"]
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = embedding
        for half, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._tensors[f"{half}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{half}.layer_norm")
            for number, layer in enumerate(stack.layer):
                at = f"{half}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", ("qkv",))
                if half == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", ("q", "kv"))
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")

    def _attention(self, spec: Any, at: str, fused: tuple[str, ...]) -> None:
        for linear, letters in zip(spec.linear, fused, strict=False):
            self._linear(linear, *(f"{at}.{letter}_proj" for letter in letters))
        self._linear(spec.linear[-1], f"{at}.out_proj")
        self._norm(spec.layer_norm, f"{at}_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        matrices = [self._tensors[f"{name}.weight"] for name in names]
        # The key projection has no bias.
        zeros = np.zeros(len(matrices[0]), matrices[0].dtype)
        spec.weight = np.concatenate(matrices)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", zeros) for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
