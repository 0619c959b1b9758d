"""Grid generators: where in its input each point of a transformer's output is sampled.

Points are (x, y), from -1 to 1 across the picture's outer edges. Every warp takes (N, `size`)
offsets, and is the identity when they are zero.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

CONTROL_POINTS_ACROSS = 4


class Warp(ABC):
    size: int

    @abstractmethod
    def __call__(self, offsets: Tensor, points: Tensor) -> Tensor:
        """(N, size) and (M, 2) to (N, M, 2)."""


class Affine(Warp):
    size = 6

    def __call__(self, offsets: Tensor, points: Tensor) -> Tensor:
        return points + (offsets.reshape(-1, 2, 3) @ _homogeneous(points).T).mT


class Projective(Warp):
    size = 8

    def __call__(self, offsets: Tensor, points: Tensor) -> Tensor:
        depth = 1 + points @ offsets[:, 6:, None]
        # A point must not pass behind the camera while the localiser is still learning.
        return Affine()(offsets[:, :6], points) / depth.clamp(min=0.1)


class _Lattice(Warp):
    """Moves a regular lattice of control points, row by row, and all others in proportion."""

    size = 2 * CONTROL_POINTS_ACROSS**2

    def __call__(self, offsets: Tensor, points: Tensor) -> Tensor:
        steps = torch.linspace(-1, 1, CONTROL_POINTS_ACROSS).to(points)
        controls = torch.cartesian_prod(steps, steps).flip(1)
        moves = offsets.view(len(offsets), -1, 2)
        return points + (moves.mT @ self.shares(points, controls).T).mT

    @abstractmethod
    def shares(self, points: Tensor, controls: Tensor) -> Tensor:
        """(M, controls): how much of each control point's move each point makes."""


class PiecewiseAffine(_Lattice):
    """Each cell is two triangles, cut from top left to bottom right."""

    def shares(self, points: Tensor, controls: Tensor) -> Tensor:
        x, y = ((points[:, None] - controls) * (CONTROL_POINTS_ACROSS - 1) / 2).unbind(2)
        return (1 - torch.stack([x, y, x - y]).abs().amax(0)).clamp(min=0)


class ThinPlateSpline(_Lattice):
    """The least-bending surface through the control points (Bookstein, 1989)."""

    def shares(self, points: Tensor, controls: Tensor) -> Tensor:
        def terms(places: Tensor) -> Tensor:
            squared = (places[:, None] - controls).square().sum(2)
            return torch.cat([torch.xlogy(squared, squared), _homogeneous(places)], 1)

        flat_far_away = torch.cat([_homogeneous(controls).T, controls.new_zeros(3, 3)], 1)
        system = torch.cat([terms(controls), flat_far_away])
        return terms(points) @ torch.linalg.inv(system)[:, : len(controls)]


WARPS: dict[str, Warp] = {
    "affine": Affine(),
    "projective": Projective(),
    "piecewise-affine": PiecewiseAffine(),
    "thin-plate": ThinPlateSpline(),
}


def _homogeneous(points: Tensor) -> Tensor:
    return torch.cat([points, points.new_ones(len(points), 1)], 1)
