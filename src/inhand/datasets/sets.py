"""Opens a labelled set of any kind."""

from collections import Counter
from pathlib import Path

from pydantic import ValidationError

from inhand.core.errors import InputError
from inhand.core.limits import read_json
from inhand.datasets.coco import read_coco
from inhand.datasets.folders import read_egohos, read_mask_folders
from inhand.datasets.samples import PictureFinder, Sample
from inhand.datasets.visor import read_visor

DEFAULT_LISTING = "portable.txt"
# The key that gives each format away.
ANNOTATION_READERS = {"video_annotations": read_visor, "annotations": read_coco}


def read_set(path: Path, listing: str | Path | None = None) -> dict[str, Sample]:
    """The samples that a listing names: by default portable.txt, or all if there is none."""
    found = _read_all(path)
    stems = Counter(sample.picture.stem for sample in found)
    samples = {
        sample.picture.stem if stems[sample.picture.stem] == 1 else str(sample.picture): sample
        for sample in found
    }
    if listing is None and not (path / DEFAULT_LISTING).exists():
        return samples
    file = path / (listing or DEFAULT_LISTING)
    return _listed(samples, file if file.exists() else Path(listing or file))


def training_part(path: Path) -> Path:
    """A folder's train split, if it has one, so that its other splits stay unseen."""
    return path / "train" if (path / "train").is_dir() else path


def measuring_part(path: Path) -> Path:
    for name in ("dev", "test"):
        if (path / "train").is_dir() and (path / name).is_dir():
            return path / name
    raise InputError(f"{path}: a folder with train/, and dev/ or test/, is needed")


def read_sequences(folder: Path) -> dict[str, str]:
    """The sequence of each picture, from VISOR's labels.json or EGTEA's boxes.json."""
    visor, egtea = folder / "labels.json", folder / "boxes.json"
    if not (folder / "objects").is_dir():
        return {}
    try:
        if visor.exists():
            return {name: row["subsequence"] for name, row in read_json(visor).items()}
        if egtea.exists():
            return {Path(row["image"]).stem: row["video"] for row in read_json(egtea)}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        path = visor if visor.exists() else egtea
        raise InputError(f"{path}: does not give each picture's sequence") from error
    return {}


def _read_all(path: Path) -> list[Sample]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if (path / "objects").is_dir() or (path / "masks").is_dir():
        return read_mask_folders(path)
    if (path / "label").is_dir():
        return read_egohos(path)
    if samples := _read_annotations(path):
        return samples
    raise InputError(
        f"{path}: no labels found; a set has images/ and objects/, EgoHOS's image/ and label/, "
        "or COCO or VISOR annotations in JSON"
    )


def _read_annotations(path: Path) -> list[Sample]:
    files = sorted(path.rglob("[!.]*.json")) if path.is_dir() else [path]
    if len({"train" in str(file.relative_to(path)) for file in files}) > 1:
        files = [file for file in files if "train" in str(file.relative_to(path))]
    # COCO and VISOR keep their pictures beside a folder named annotations.
    folder = path.absolute() if path.is_dir() else path.absolute().parent
    above = [part.parent for part in (folder, folder.parent) if part.name.lower() == "annotations"]
    pictures = PictureFinder(above[0] if above else folder)
    samples = []
    for file in files:
        try:
            content = read_json(file)
            keys = [
                key for key in ANNOTATION_READERS if isinstance(content, dict) and key in content
            ]
            samples += (
                ANNOTATION_READERS[keys[0]](file.absolute(), content, pictures) if keys else []
            )
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
            ) from error
        except ValueError as error:
            raise InputError(f"{file}: not readable JSON: {error}") from error
    return samples


def _listed(samples: dict[str, Sample], path: Path) -> dict[str, Sample]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: not a readable UTF-8 list of names") from error
    chosen = {}
    for line in filter(None, map(str.strip, lines)):
        name = line if line in samples else Path(line).stem
        if name not in samples:
            raise InputError(f"{path} names {line}, which has no picture or no mask")
        chosen[name] = samples[name]
    if not chosen:
        raise InputError(f"{path} names no picture")
    return chosen
