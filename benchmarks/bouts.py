"""Bouts and object ids against labelled hand states: clip by clip, and joined by kitchen.

With --rates, also how far the bouts of copies at other frame rates lie from each other.
"""

import argparse
import csv
import json
import tempfile
from collections import Counter
from pathlib import Path

import inhand
from inhand.evaluation.bouts import Label, bout_figures, count_bouts
from inhand.video.read import Video
from inhand.video.write import write_video

SAME_EDGE_S = 0.25


def join(clips, path, copies=1):
    """Returns the time of each clip's frames. With `copies`, each frame is shown that often."""
    first, times = Video(clips[0]), {}
    size, rate = next(iter(first)).size, first.rate * copies

    def pictures():
        start_s = 0.0
        for clip in clips:
            for frame in Video(clip):
                times[clip.name, frame.index], rgb = start_s + frame.time_s, frame.rgb(size)
                yield from ((start_s + frame.time_s + copy / rate, rgb) for copy in range(copies))
            start_s += frame.end_s

    write_video(path, pictures(), size, rate)
    return times


def labels_at(rows, times):
    return [
        Label(row["file"], times[key], row["hand"], row["state"], row["object"])
        for row in rows
        if (key := (row["file"], int(row["frame"]))) in times
    ]


def share_matched(bouts, others):
    def same(one, other):
        edges = zip(one.span, other.span, strict=True)
        return one.hand is other.hand and all(abs(a - b) <= SAME_EDGE_S for a, b in edges)

    matched = sum(any(same(bout, other) for other in others) for bout in bouts)
    return round(2 * matched / (len(bouts) + len(others)), 3)


def show(title, counts):
    figures = {name: round(value, 3) for name, value in bout_figures(counts).items()}
    sizes = {"stretches": counts["stretches"], "bouts": counts["bouts"]}
    print(json.dumps({"on": title} | sizes | figures), flush=True)


def main(labels, folder, rates, scratch):
    with labels.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["frame"]]
    clips = [folder / name for name in sorted({row["file"] for row in rows})]
    counts = Counter()
    for clip, analysis in zip(clips, inhand.analyze_batch(clips, scratch).analyses, strict=True):
        times = {(clip.name, seen.frame): seen.time_s for seen in analysis.observations()}
        counts += count_bouts(analysis.bouts, labels_at(rows, times))
    show("each clip", counts)

    # HD-EPIC's clips start with their kitchen. The others are joined as one more recording.
    groups = {}
    for clip in clips:
        groups.setdefault(clip.name[:3] if clip.name[1:3].isdigit() else "others", []).append(clip)
    counts = Counter()
    for name, group in groups.items():
        times = join(group, scratch / f"{name}.mp4")
        bouts = inhand.analyze(scratch / f"{name}.mp4", scratch).bouts
        counts += (own := count_bouts(bouts, labels_at(rows, times)))
        show(f"{name}, joined", own)
        if rates and name != "others":
            slower = inhand.analyze(scratch / f"{name}.mp4", scratch, rate=5).bouts
            agreement = {"--rate 5": share_matched(bouts, slower)}
            for copies in rates:
                join(group, scratch / "copy.mp4", copies)
                faster = inhand.analyze(scratch / "copy.mp4", scratch).bouts
                agreement[f"{copies} times the rate"] = share_matched(bouts, faster)
            print(json.dumps({"on": f"{name}, bouts that agree"} | agreement), flush=True)
    show("all joined", counts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--rates", type=int, nargs="+", default=[], help="multiples, such as 2 4")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.labels, options.clips, options.rates, Path(scratch))
