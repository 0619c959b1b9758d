"""What the HTML pages share: the templates, and how bouts and times are shown."""

import functools
import zlib
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from inhand.core.types import UNKNOWN, Bout, Hand, Span, automatic_number
from inhand.outputs.store import Analysis

GOLDEN_ANGLE = 137.508


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def colour_of(name: str) -> str:
    """The same for a name on every page and in every recording."""
    if name == UNKNOWN:
        return "#9aa3ad"
    number = automatic_number(name) or zlib.crc32(name.encode(errors="replace")) % 1009
    hue = (70 + number * GOLDEN_ANGLE) % 360
    return f"hsl({hue:.0f} {(58, 48)[number % 2]}% {(66, 74, 60)[number % 3]}%)"


def clock(time_s: float) -> str:
    minutes, seconds = divmod(round(abs(time_s), 1), 60)
    hours = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if minutes >= 60 else f"{minutes:.0f}"
    return f"{'-' * (time_s < 0)}{hours}:{seconds:04.1f}"


def lane(title: str, bouts: Iterable[Bout], in_view: Iterable[Span]) -> dict[str, Any]:
    """One row of timeline.js."""
    bars = [
        {
            "start_s": round(bout.start_s, 3),
            "end_s": round(bout.end_s, 3),
            "object": bout.object,
            "colour": colour_of(bout.object),
            "checked": bout.checked,
        }
        for bout in bouts
    ]
    spans = [[round(start_s, 2), round(end_s, 2)] for start_s, end_s in in_view]
    return {"title": title, "bars": bars, "in_view": spans}


def timeline_of(analysis: Analysis, bouts: Iterable[Bout]) -> dict[str, Any]:
    return {
        "duration_s": analysis.duration_s,
        "offset_s": analysis.study.offset_s,
        "observed": analysis.observed,
        "lanes": [
            lane(
                hand.title(), (bout for bout in bouts if bout.hand is hand), analysis.in_view[hand]
            )
            for hand in Hand
        ],
    }


def data_address(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("inhand", "pages"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    folder = files("inhand") / "pages"
    templates.globals["asset"] = lambda name: Markup((folder / name).read_text(encoding="utf-8"))
    templates.filters |= {
        "clock": clock,
        "colour": colour_of,
        "figure": lambda value, form=".1f": "\N{EN DASH}" if value is None else format(value, form),
    }
    return templates
