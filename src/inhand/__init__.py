"""What the wearer of a head camera is handling, with which hand, and when."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# These libraries report usage unless told not to before they are first imported.
os.environ.update(
    OPENVINO_TELEMETRY_OPTOUT="1",
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
)

if TYPE_CHECKING:
    from inhand.commands.adapt import adapt as adapt
    from inhand.commands.analyze import analyze as analyze
    from inhand.commands.analyze import analyze_batch as analyze_batch
    from inhand.commands.compare import compare as compare
    from inhand.commands.demo import demo as demo
    from inhand.commands.doctor import doctor as doctor
    from inhand.commands.evaluate import evaluate as evaluate
    from inhand.commands.export import export as export
    from inhand.commands.live import live as live
    from inhand.commands.reproduce import reproduce as reproduce
    from inhand.commands.review import review as review
    from inhand.commands.teach import name as name
    from inhand.commands.teach import teach as teach
    from inhand.commands.train import train as train
    from inhand.core.errors import InhandError as InhandError
    from inhand.core.errors import InputError as InputError
    from inhand.core.types import Bout as Bout
    from inhand.core.types import Channel as Channel
    from inhand.core.types import Hand as Hand
    from inhand.core.types import Observation as Observation
    from inhand.core.types import State as State
    from inhand.outputs.store import Analysis as Analysis
    from inhand.outputs.store import load as load

# Names load on first use, which keeps `inhand --help` quick.
_HOMES = {
    "adapt": "commands.adapt",
    "analyze": "commands.analyze",
    "analyze_batch": "commands.analyze",
    "compare": "commands.compare",
    "demo": "commands.demo",
    "doctor": "commands.doctor",
    "evaluate": "commands.evaluate",
    "export": "commands.export",
    "live": "commands.live",
    "reproduce": "commands.reproduce",
    "review": "commands.review",
    "name": "commands.teach",
    "teach": "commands.teach",
    "train": "commands.train",
    "InhandError": "core.errors",
    "InputError": "core.errors",
    "Bout": "core.types",
    "Channel": "core.types",
    "Hand": "core.types",
    "Observation": "core.types",
    "State": "core.types",
    "Analysis": "outputs.store",
    "load": "outputs.store",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'inhand' has no attribute {name!r}")
    return getattr(import_module(f"inhand.{_HOMES[name]}"), name)
