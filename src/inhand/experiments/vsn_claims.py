"""What the Visual-Spatial Network paper published and claims, and what became of each claim."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inhand.experiments import vsn
from inhand.experiments.vsn import Findings

PUBLISHED = {
    vsn.PRETRAINED: (0.166, 0.106, 0.325, 0.214),
    vsn.GBVS: (0.197, 0.136, 0.383, 0.296),
    vsn.JUDD: (0.182, 0.107, 0.406, 0.328),
    vsn.PRIOR: (0.278, 0.148, 0.416, 0.209),
    vsn.TRAINED_PRIOR: (0.282, 0.176, 0.446, 0.351),
    vsn.FP_MCG: (0.317, 0.187, 0.447, 0.361),
    vsn.DEEPLAB: (0.370, 0.266, 0.472, 0.390),
    vsn.EGONET: (0.396, 0.313, 0.536, 0.449),
    vsn.VSN: (0.408, 0.301, 0.482, 0.472),
    vsn.BOTH: (0.455, 0.382, 0.588, 0.604),
    vsn.FROM_VSN: (0.417, 0.257, 0.523, 0.446),
}
"""MF and AP on the First-Person Action-Object RGBD set, then on GTEA Gaze+."""
NOISE = 0.01


class Claim(NamedTuple):
    """That the MF of `ours` lies more than `margin` above that of every rival."""

    text: str
    ours: str
    rivals: tuple[str, ...]
    margin: float = 0.0
    published: str = ""
    """For a claim whose figures are not in the tables."""


SUPERVISED = (vsn.FP_MCG, vsn.DEEPLAB, vsn.EGONET)
CLAIMS = [
    Claim("VSN beats its own prior (4.1)", vsn.VSN, (vsn.PRIOR,)),
    Claim("VSN beats the saliency models (4.1)", vsn.VSN, (vsn.GBVS, vsn.JUDD)),
    Claim("Pretraining alone falls short of VSN (4.1)", vsn.VSN, (vsn.PRETRAINED,)),
    # The paper calls its own gap of .054 on GTEA Gaze+ similar.
    Claim("VSN is within .06 of the best supervised method (4.2)", vsn.VSN, SUPERVISED, -0.06),
    Claim("VSN and EgoNet together beat each alone (4.1)", vsn.BOTH, (vsn.VSN, vsn.EGONET)),
    Claim("Two pathways beat one (4.3)", vsn.VSN, (vsn.VISUAL, vsn.SPATIAL), 0, "+.023"),
    Claim("The selected prior beats the centre (4.3)", vsn.VSN, (vsn.CENTRE,), 0, "+.194 or more"),
    Claim("It beats the top left (4.3)", vsn.VSN, (vsn.TOP_LEFT,), 0, "+.194 or more"),
    Claim("More unlabelled data helps (4.3)", vsn.VSN, (vsn.LITTLE,), 0, "+.091"),
    Claim("VSN is a good start for supervised training (4.4)", vsn.FROM_VSN, (vsn.DEEPLAB,)),
]


def judge_claims(findings: Findings) -> Iterator[list[str]]:
    """For each claim: its text, the published gain, and the verdict on each test set."""
    last = {name: rounds[-1] for name, rounds in findings.variants.items()} | findings.methods
    for claim in CLAIMS:
        published = claim.published or ", ".join(
            signed(_gain(claim, {name: row[column] for name, row in PUBLISHED.items()}))
            for column in (0, 2)
        )
        gains = (
            _gain(claim, {name: each.scores[test].mf for name, each in last.items()})
            for test in findings.bench.tests
        )
        yield [claim.text, published, *(verdict(gain, claim.margin) for gain in gains)]


def verdict(gain: float, margin: float = 0.0) -> str:
    beyond = gain - margin
    word = "held" if beyond > NOISE else "**failed**" if beyond < -NOISE else "too close to call"
    return f"{word} ({signed(gain)})"


def signed(value: float) -> str:
    return f"{value:+.3f}".replace("0.", ".")


def _gain(claim: Claim, mf: Mapping[str, float]) -> float:
    return mf[claim.ours] - max(mf[rival] for rival in claim.rivals)
