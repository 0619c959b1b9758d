"""Writes an evaluation's figures and curves."""

import json
from pathlib import Path

from matplotlib.figure import Figure

from inhand.core.files import replacing, write_text
from inhand.evaluation.evaluate import Scores
from inhand.evaluation.metrics import LEVELS


def write_curves(scores: Scores, title: str, out: Path) -> None:
    precision, recall, f_score = scores.pooled.curve()
    rows = (
        f"{level},{precision[level]:.4f},{recall[level]:.4f},{f_score[level]:.4f}\n"
        for level in range(LEVELS)
    )
    write_text(out / "curve.csv", "threshold,precision,recall,f_score\n" + "".join(rows))
    write_text(out / "scores.json", json.dumps(scores.figures()) + "\n")

    figure = Figure(figsize=(9, 4.2), layout="constrained")
    figure.suptitle(title, parse_math=False)
    trade_off, by_threshold = figure.subplots(1, 2)
    trade_off.plot(recall[recall > 0], precision[recall > 0])
    trade_off.set(xlabel="Recall", ylabel="Precision", title=f"AP {scores.ap:.3f}", xlim=(0, 1))
    by_threshold.plot(f_score)
    by_threshold.set(xlabel="Threshold", ylabel="F-score", title=f"MF {scores.mf:.3f}")
    for axes in (trade_off, by_threshold):
        axes.set_ylim(0, 1.02)
        axes.grid(alpha=0.3)
    with replacing(out / "curves.png") as draft:
        figure.savefig(draft, dpi=120)
