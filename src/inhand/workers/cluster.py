"""A `Pool` on a Ray cluster."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

from inhand.core.errors import InputError
from inhand.workers.pool import Pool
from inhand.workers.worker import Setup, work

LOCAL = "local"
# Read as Ray is imported. It keeps Ray's ports on the loopback.
LOOPBACK_ONLY = ("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
RETRIES = 3
DECODERS_PER_GPU = 8


@contextmanager
def ray_pool(address: str, setup: Setup) -> Iterator[Pool]:
    """Uses the program's own connection to Ray, if it has one."""
    if address == LOCAL:
        os.environ.setdefault(*LOOPBACK_ONLY)
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            try:
                with without_usage_process():
                    ray.init(address, logging_level=logging.ERROR, include_dashboard=False)
            except (ConnectionError, ValueError, RuntimeError) as error:
                cause = str(error).partition("\n")[0]
                raise InputError(f"{address}: cannot use this Ray cluster: {cause}") from error
            stack.callback(ray.shutdown)
        resources = ray.cluster_resources()
        size, gpu_share = int(resources.get("CPU", 1)), setup.on_gpu / DECODERS_PER_GPU
        if setup.on_gpu and not resources.get("GPU"):
            raise InputError(f"{address}: this cluster has no GPU; use --device cpu")
        # Without `max_calls`, Ray would start a new process for each piece on a GPU.
        remote = ray.remote(num_cpus=1, num_gpus=gpu_share, max_retries=RETRIES, max_calls=0)(work)
        yield Pool(lambda task: remote.remote(setup, task).future(), size, ray.exceptions.RayError)


@contextmanager
def without_usage_process() -> Iterator[None]:
    """Even with reports off, Ray's dashboard process asks cloud metadata servers where it is."""
    from ray._private.node import Node

    with mock.patch.object(Node, "start_api_server"):
        yield
