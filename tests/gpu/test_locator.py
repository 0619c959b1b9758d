"""All of the GPU's path that can run on CPU tensors."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import av
import numpy as np
import pytest
import torch
from footage import pattern

import inhand
from inhand.core.types import Size
from inhand.gpu.locator import TorchLocator
from inhand.gpu.pixels import upright_rgb
from inhand.runtime.models import load_model
from inhand.stages.locate import NetworkLocator
from inhand.video import scene
from inhand.video.pictures import array_frame
from inhand.video.read import Video
from inhand.video.render import Picture, Turn

has_gpu = torch.cuda.is_available()


def as_decoded(rgb, form="nv12", matrix=1, levels=1, turn=(False, False, False)):
    """A frame in the two planes that a GPU's decoder gives."""
    planes = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(
        format=form, dst_colorspace=matrix, dst_color_range=levels
    )
    return replace(array_frame(rgb), render=Picture(planes, Turn(*turn)))


@pytest.mark.parametrize("form", ["nv12", "p010le", "yuv444p"])
@pytest.mark.parametrize(("matrix", "levels"), [(1, 1), (1, 2), (5, 1)])
@pytest.mark.parametrize("turn", [(False, False, False), (True, True, False), (False, False, True)])
def test_planes_become_the_same_pixels_as_on_the_cpu(form, matrix, levels, turn):
    rgb = pattern(size=(192, 128))
    rgb[..., 2] = 200
    frame, size = as_decoded(rgb, form, matrix, levels, turn), Size(64, 32)
    assert (
        np.abs(upright_rgb(frame, size, torch.device("cpu")).numpy() - frame.rgb(size)).mean() < 3
    )


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_batches_agree_with_the_cpu_runtime(name):
    model, rgb = load_model(name), scene.draw(3)[0]
    frames = [as_decoded(view.copy()) for view in (rgb, rgb[:, ::-1], rgb[:, 140:500], rgb[::-1])]
    with ThreadPoolExecutor(len(frames)) as threads:
        batched = list(threads.map(TorchLocator(model, "cpu").locate, frames))
    for ours, theirs in zip(batched, map(NetworkLocator(model).locate, frames), strict=True):
        assert np.abs(ours - theirs)[:5].mean() < 0.005


@pytest.mark.skipif(has_gpu, reason="there is a GPU")
def test_without_a_gpu(clip, tmp_path, caplog):
    with pytest.raises(inhand.InputError, match="no CUDA device"):
        inhand.analyze(clip, tmp_path, device="cuda")
    with caplog.at_level(logging.WARNING):
        assert len(list(Video(clip, on_gpu=True))) == 30
    assert "so the CPU does" in caplog.text


@pytest.mark.skipif(not has_gpu, reason="there is no GPU")
def test_the_gpu_agrees_with_the_cpu(demo, tmp_path):
    (bout,) = inhand.analyze(demo.source, tmp_path, device="cuda").bouts
    assert bout.span == pytest.approx(demo.bouts[0].span, abs=0.1)
