"""Finds a model by name or path, and checks it before any frame is decoded."""

import hashlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from inhand.core.card import MODEL_FORMAT, ModelCard
from inhand.core.errors import InputError
from inhand.core.files import replacing, write_text
from inhand.core.stored import read_versioned

CARD_FILE = "card.json"
NETWORK_FILE = "network.onnx"
SHIPPED = Path(str(files("inhand") / "models"))
NAMED = {name: SHIPPED / name for name in ("fast", "accurate", "label-free")}
NAMER = SHIPPED / "namer"


@dataclass(frozen=True)
class Model:
    folder: Path
    card: ModelCard
    network: bytes


def checksum(network: bytes) -> str:
    return hashlib.sha256(network).hexdigest()


def load_model(name: str | Path) -> Model:
    folder = NAMED.get(name, Path(name)) if isinstance(name, str) else name
    shipped = folder.parent == SHIPPED
    if not shipped and not (folder / CARD_FILE).is_file():
        raise InputError(f"{name}: no such model; use {', '.join(NAMED)} or a model's folder")
    remedy = "reinstall inhand" if shipped else "copy or train the model again"
    for file in (folder / CARD_FILE, folder / NETWORK_FILE):
        if not file.is_file():
            raise InputError(f"{file} is missing; {remedy}")
    card = read_versioned(folder / CARD_FILE, ModelCard, MODEL_FORMAT)
    network = (folder / NETWORK_FILE).read_bytes()
    if checksum(network) != card.sha256:
        raise InputError(f"{folder / NETWORK_FILE} does not match its card; {remedy}")
    return Model(folder, card, network)


def save_model(model: Model) -> None:
    with replacing(model.folder / NETWORK_FILE) as draft:
        draft.write_bytes(model.network)
    write_text(model.folder / CARD_FILE, model.card.model_dump_json(indent=1) + "\n")
