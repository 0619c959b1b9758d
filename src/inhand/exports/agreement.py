"""The files of `inhand compare`."""

import json
from pathlib import Path

from inhand.core.files import write_text
from inhand.core.spans import union
from inhand.core.types import Bout, Hand
from inhand.evaluation.agreement import Agreement
from inhand.outputs.pages import lane, render
from inhand.outputs.tables import Rows, write_csv

DISAGREEMENT_COLOUR = "#ef8a96"
COLUMNS = ("hand", "start_s", "end_s", "duration_s", "first", "second")


def write_agreement(
    folder: Path, agreement: Agreement, titles: tuple[str, str], offset_s: float, note: str
) -> None:
    write_text(folder / "agreement.json", json.dumps(agreement.figures(), indent=1) + "\n")
    rows, differing = [], []
    for hand, (start_s, end_s), _, *names in agreement.disagreements:
        said = ["not holding" if name is None else name or "holding" for name in names]
        cells = (hand, start_s + offset_s, end_s + offset_s, end_s - start_s, *said)
        rows.append(dict(zip(COLUMNS, cells, strict=True)))
        differing.append(Bout(hand, " / ".join(said), start_s, end_s))
    write_csv(folder / "disagreements.csv", Rows(COLUMNS, rows))  # type: ignore[arg-type]

    lanes = []
    for hand in Hand:
        sides = {"first": agreement.first, "second": agreement.second, "differ": differing}
        for title, bouts in sides.items():
            lanes.append(lane(f"{hand.title()}, {title}", (b for b in bouts if b.hand is hand), []))
        for bar in lanes[-1]["bars"]:
            bar["colour"] = DISAGREEMENT_COLOUR
    scored = union(span for spans in agreement.scored.values() for span in spans)
    timeline = {
        "duration_s": scored[-1].end_s,
        "offset_s": offset_s,
        "observed": scored,
        "lanes": lanes,
    }
    page = render(
        "agreement.html", agreement=agreement, titles=titles, timeline=timeline, note=note
    )
    write_text(folder / "agreement.html", page)
