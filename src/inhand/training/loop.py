"""The one optimisation loop: seeded, checkpointed, and the same after a kill as without one."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.files import replacing
from inhand.core.progress import Progress
from inhand.core.recipe import Schedule
from inhand.core.types import Array

Net = TypeVar("Net", bound=nn.Module)

CHECKPOINT_EVERY_S = 30.0
WARM_UP_SHARE = 0.05
MOMENTUM = 0.9
SHORTEST_FIT_S = 2.0


@dataclass(frozen=True)
class Run:
    """What every step of one training run shares."""

    cache: Path
    random_seed: int
    device: torch.device
    progress: Progress
    deadline: float = math.inf
    """On `time.monotonic`'s clock. A fit that would overrun it hurries through its schedule."""

    def tensor(self, arrays: Sequence[Array]) -> Tensor:
        """Stacks (C, H, W) arrays into a float batch, in the layout that convolutions like."""
        batch = torch.from_numpy(np.stack(arrays)).to(self.device)
        return batch.to(torch.float32, memory_format=torch.channels_last)

    def checkpoint(self, name: str) -> Path:
        return self.cache / "checkpoints" / f"{name}.pt"

    def fit(
        self,
        task: str,
        name: str,
        build: Callable[[], Net],
        loss: Callable[[Net, np.random.Generator], Tensor],
        schedule: Schedule,
        watch: Callable[[Net, int], None] | None = None,
    ) -> Net:
        """Trains `build()` and returns it ready to predict.

        `name` must change whenever the outcome would, since it names the checkpoint. `loss` draws
        one batch with the generator that it is given. `watch` is told the number of steps done.
        """
        torch.manual_seed(self.random_seed)
        net = build().to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        trained = [weight for weight in net.parameters() if weight.requires_grad]
        optimiser = _optimiser(trained, schedule)
        checkpoint = self.checkpoint(name)
        first_step = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, self.device, weights_only=True)
            net.load_state_dict(saved["net"])
            optimiser.load_state_dict(saved["optimiser"])
            first_step = saved["steps"]

        net.train()
        saved_at = started_at = time.monotonic()
        for step in range(first_step, schedule.steps):
            spent = (time.monotonic() - started_at) / max(
                self.deadline - started_at, SHORTEST_FIT_S
            )
            done = max((step + 0.5) / schedule.steps, spent)
            if done >= 1:
                break
            # Chance depends on the step alone, so there is no generator state to save.
            random = np.random.default_rng([self.random_seed, step])
            torch.manual_seed(random.integers(2**62))
            optimiser.zero_grad()
            loss(net, random).backward()
            # SGD stays as plain as the paper has it.
            if schedule.optimiser == "adamw":
                nn.utils.clip_grad_norm_(trained, 2.0)
                for group in optimiser.param_groups:
                    group["lr"] = schedule.learning_rate * _rate_factor(done)
            optimiser.step()
            if watch:
                watch(net, step + 1)
            self.progress(task, max(step + 1, spent * schedule.steps), schedule.steps)
            if step + 1 == schedule.steps or time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                state = {"net": net.state_dict(), "optimiser": optimiser.state_dict()}
                with replacing(checkpoint) as draft, draft.open("wb") as file:
                    torch.save(state | {"steps": step + 1}, file)
                saved_at = time.monotonic()
        return net.eval()


def weighted_bce(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    """Sigmoid cross-entropy for each channel, averaged over the pixels that have weight."""
    losses = functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="none")
    # The floor keeps a handful of labelled pixels from deciding a whole step.
    return losses.mean((0, 2, 3)) / weight.mean((0, 2, 3)).clamp(min=0.03)


def _optimiser(trained: list[nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in trained if weight.ndim > 1]},
        {"params": [weight for weight in trained if weight.ndim <= 1], "weight_decay": 0},
    ]
    rate, decay = schedule.learning_rate, schedule.weight_decay
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(groups, rate, MOMENTUM, weight_decay=decay)
    return torch.optim.AdamW(groups, rate, weight_decay=decay, fused=True)


def _rate_factor(done: float) -> float:
    """A short linear rise, then half a cosine."""
    return min(1, done / WARM_UP_SHARE) * (1 + math.cos(math.pi * done)) / 2
