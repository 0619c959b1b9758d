"""WebVTT subtitles, which show the bouts in any player."""

import html
from pathlib import Path

from inhand.core.types import Hand
from inhand.exports.coding import Sheet, milliseconds, one_line, stamp

PLACES = {
    Hand.LEFT: "position:5% size:45% align:left",
    Hand.RIGHT: "position:95% size:45% align:right",
}


def write_vtt(sheet: Sheet, path: Path) -> None:
    blocks = ["WEBVTT"]
    for bout in (item.bout for item in sheet.bouts):
        times = " --> ".join(stamp(time_ms, ".") for time_ms in milliseconds(bout.span))
        text = html.escape(one_line(bout.object), quote=False)
        blocks.append(f"{times} {PLACES[bout.hand]}\n{bout.hand} hand: {text}")
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
