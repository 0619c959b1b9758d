"""Top-1 of taught names, from whole pictures. "unknown" counts as wrong."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from inhand.core.progress import silent
from inhand.core.types import UNKNOWN, Channel
from inhand.datasets.named import read_named_set
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.teach import examples_in_files, with_vectors
from inhand.runtime.models import NAMER, load_model
from inhand.runtime.taught import Taught
from inhand.stages.embed import Namer
from inhand.stages.locate import NetworkLocator
from inhand.stages.names import Names
from inhand.video.pictures import read_picture

DRAWS, FEW = 5, 5


class NoMask:
    def locate(self, frame):
        return np.zeros((len(Channel), 8, 8), np.float32)


def measure(taught, vectors, truth, most):
    """With at most `most` examples a name, and again with a third of the names left untaught."""
    names, rows = sorted({example.name for example in taught.examples}), []

    def answers(examples, min_score=None):
        known = Names(replace(taught, examples=examples), min_score)
        said, scores = zip(*map(known.name, vectors), strict=True)
        return np.array(said), np.array(scores)

    for draw in range(DRAWS):
        random = np.random.default_rng(draw)
        shuffled = [taught.examples[place] for place in random.permutation(len(taught.examples))]
        by_name = {name: [one for one in shuffled if one.name == name][:most] for name in names}
        drawn = [one for name in names for one in by_name[name]]
        (said, _), (likeliest, _) = answers(drawn), answers(drawn, min_score=0)
        kept = random.permutation(names)[len(names) // 3 :]
        partly, scores = answers([one for name in kept for one in by_name[name]])
        known = np.isin(truth, kept)
        rows.append(
            {
                "top-1": np.mean(said == truth),
                "unknown": np.mean(said == UNKNOWN),
                "top-1 with --min-score 0": np.mean(likeliest == truth),
                "AUROC": roc_auc_score(known, scores),
                "untaught called unknown": np.mean(partly[~known] == UNKNOWN),
            }
        )
    return {key: round(float(np.mean([row[key] for row in rows])), 3) for key in rows[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--namer", type=Path, default=NAMER)
    parser.add_argument("--no-mask", action="store_true")
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    locator = NoMask() if options.no_mask else NetworkLocator(load_model("fast"))
    for folder in options.sets:
        named, model = read_named_set(folder), load_model(options.namer)
        files = [(shot.name, shot.file) for shot in named.train]
        taught = Taught(model, list(examples_in_files(files, locator, Namer(model), silent)))
        if options.tune:
            from inhand.training.device import choose_device
            from inhand.training.tuning import tune_namer

            taught = tune_namer(taught, choose_device("auto"), silent)
        taught, namer = with_vectors(taught, silent), Namer(taught.namer)

        def embed(shot, namer=namer):
            frame = read_picture(shot.file)
            probability = locator.locate(frame)[Channel.ACTION_OBJECT]
            return namer.embed(*namer.both_views(frame, probability))

        vectors = list(map_ahead(embed, named.test))
        truth = np.array([shot.name for shot in named.test])
        # A tuned namer has seen every example and name, so its other figures would mean nothing.
        for most in (None,) if options.tune else (FEW, None):
            figures = measure(taught, vectors, truth, most)
            if options.tune:
                del figures["AUROC"], figures["untaught called unknown"]
            print(json.dumps({"set": folder.name, "examples": most or "all"} | figures), flush=True)


if __name__ == "__main__":
    main()
