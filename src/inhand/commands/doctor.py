"""What is installed, and what it will run on."""

import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from inhand.core.errors import InputError
from inhand.runtime.models import NAMED, NAMER, load_model
from inhand.runtime.openvino import describe_runtime

LIBRARIES = ("av", "numpy", "opencv-python-headless", "openvino")


def doctor() -> dict[str, str]:
    """Versions, devices, the runtime and the state of each shipped model."""
    return {
        "inhand": version("inhand"),
        "python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        **{library: version(library) for library in LIBRARIES},
        **describe_runtime(),
        "training": _training(),
        **{f"model {name}": _model(name) for name in NAMED},
        "namer": _model(NAMER),
    }


def _training() -> str:
    try:
        versions = ", ".join(
            f"{name} {version(name)}" for name in ("torch", "timm", "transformers")
        )
    except PackageNotFoundError:
        return "not installed (the train extra)"
    from inhand.training.device import describe_devices

    return f"{versions}; {describe_devices()}"


def _model(name: str | Path) -> str:
    try:
        model = load_model(name)
    except InputError as error:
        return f"BROKEN: {error}"
    return f"{len(model.network) / 1e6:.1f} MB, checksum good, in {model.folder}"
