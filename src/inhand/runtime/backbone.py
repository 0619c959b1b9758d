"""Pretrained weights that are too large to ship, fetched once by name."""

import functools
import logging
from pathlib import Path

from inhand.core.card import Download
from inhand.core.errors import InhandError, InputError
from inhand.core.extras import require_extra
from inhand.core.types import Array
from inhand.runtime.models import checksum

log = logging.getLogger(__name__)

WEIGHTS_FILE = "model.safetensors"


def describe_weights(name: str) -> Download:
    return Download(name=name, sha256=checksum(_fetch(name).read_bytes()))


def load_weights(wanted: Download | None) -> dict[str, Array]:
    if wanted is None:
        return {}
    file = fetch_checked(wanted)
    from safetensors.numpy import load_file

    return load_file(file)


@functools.cache
def fetch_checked(wanted: Download) -> Path:
    require_extra("accurate", "this model")
    file = _fetch(wanted.name)
    if checksum(file.read_bytes()) != wanted.sha256:
        raise InputError(f"{file} is not the file that this model was trained with")
    return file


def _fetch(name: str) -> Path:
    """`name` is a folder, or a model on Hugging Face. A copy in the cache needs no connection."""
    import huggingface_hub as hub

    if Path(name, WEIGHTS_FILE).is_file():
        return Path(name, WEIGHTS_FILE)
    if isinstance(cached := hub.try_to_load_from_cache(name, WEIGHTS_FILE), str):
        return Path(cached)
    log.info("Downloading %s from Hugging Face, this once", name)
    try:
        return Path(hub.hf_hub_download(name, WEIGHTS_FILE))
    except (OSError, ValueError) as error:
        raise InhandError(f"{name} cannot be downloaded; check the connection") from error
