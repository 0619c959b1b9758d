"""Regions in the manner of Multiscale Combinatorial Grouping (Arbeláez et al., 2014).

MCG's contour detector and its ranking were trained on labelled sets. Here the contours are colour
gradients and the ranking is a formula.
"""

from dataclasses import dataclass

import cv2
import higra
import numpy as np

from inhand.core.types import Array, Size
from inhand.regions.project import GRID, keep_distinct

BLURS = (1.0, 2.0, 4.0)
"""The scales, in pixels of a picture twice the size of `GRID`."""
SMALLEST_ATOM = 12
CANDIDATES = (400, 120, 50, 30)
"""Single regions, pairs, triples and fours are drawn from so many of a hierarchy's top regions."""
KEPT_GROUPS = 400


@dataclass(frozen=True)
class Atoms:
    """The finest partition. A region is a row of 0 and 1 with a column for each atom."""

    labels: Array
    areas: Array
    borders: Array
    """(atoms, atoms): the length of each common border."""
    contours: Array
    """(atoms, atoms): the strength of the contour, summed along that border."""
    frame: Array
    """The length of each atom's border with the picture's edge."""

    def rank(self, regions: Array) -> Array:
        """From 0 to 1: high for a compact region whose outline is strong."""
        length, strength = (
            (regions @ shared * (1 - regions)).sum(axis=1)
            for shared in (self.borders, self.contours)
        )
        perimeter = length + regions @ self.frame
        compact = 4 * np.sqrt(regions @ self.areas) / perimeter
        return strength / perimeter * compact

    def best(self, regions: Array, most: int) -> Array:
        return regions[np.argsort(-self.rank(regions), kind="stable")[:most]]


def group_regions(rgb: Array, most: int) -> tuple[Array, Array]:
    """The best masks on `GRID`, no two of them alike, and their ranks."""
    graph = higra.get_4_adjacency_graph(GRID[::-1])
    scales = [higra.weight_graph(graph, edge, higra.WeightFunction.mean) for edge in _edges(rgb)]
    combined = np.mean(scales, axis=0)
    # Every scale merges the same atoms, which aligns the hierarchies.
    basins = higra.watershed_hierarchy_by_area(graph, combined + scales[0])
    labels = higra.labelisation_horizontal_cut_from_threshold(*basins, SMALLEST_ATOM)
    adjacency = higra.make_region_adjacency_graph_from_labelisation(graph, labels)
    atoms = _describe(adjacency, combined)
    regions = [np.ones((1, len(atoms.areas)), np.float32)]
    if len(atoms.areas) > 1:
        for contour in (*scales, combined):
            regions += _groups(atoms, _hierarchy(adjacency, contour))
    ranked = atoms.best(_unique(np.concatenate(regions)), 3 * most)
    chosen = ranked[keep_distinct(ranked * atoms.areas @ ranked.T)[:most]]
    return chosen.astype(bool)[:, atoms.labels], atoms.rank(chosen)


def _edges(rgb: Array) -> list[Array]:
    """The strength of the colour gradient at each scale, on `GRID`, from 0 to 1."""
    doubled = cv2.resize(rgb, Size(2 * GRID.width, 2 * GRID.height), interpolation=cv2.INTER_AREA)
    # Shadows and highlights change lightness alone, so colour counts for more.
    lab = cv2.cvtColor(doubled, cv2.COLOR_RGB2LAB) * np.array([1, 3, 3], np.float32)
    edges = []
    for blur in BLURS:
        smooth = cv2.GaussianBlur(lab, (0, 0), blur)
        squares = sum(cv2.Sobel(smooth, -1, *order) ** 2 for order in ((1, 0), (0, 1)))
        edge = cv2.resize(np.sqrt(np.sum(squares, axis=2)), GRID, interpolation=cv2.INTER_AREA)
        edges.append(edge / (edge + 2 * edge.mean() + 1e-6))
    return edges


def _describe(adjacency: higra.UndirectedGraph, contour: Array) -> Atoms:
    labels = adjacency.vertex_map.reshape(GRID[::-1])
    count = adjacency.num_vertices()

    def matrix(weights: Array) -> Array:
        shared = np.zeros((count, count), np.float32)
        if count > 1:
            summed = higra.rag_accumulate_on_edges(adjacency, higra.Accumulators.sum, weights)
            shared[adjacency.edge_list()] = summed
        return shared + shared.T

    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    areas, frame = (np.bincount(part, None, count).astype("f4") for part in (labels.ravel(), rim))
    return Atoms(labels, areas, matrix(np.ones_like(contour)), matrix(contour), frame)


def _hierarchy(adjacency: higra.UndirectedGraph, contour: Array) -> Array:
    """The regions of an ultrametric contour map, the last to be merged first."""
    means = higra.rag_accumulate_on_edges(adjacency, higra.Accumulators.mean, contour)
    lengths = higra.attribute_edge_length(adjacency)
    tree, _ = higra.binary_partition_tree_average_linkage(adjacency, means, lengths)
    leaves = np.eye(tree.num_leaves(), dtype=np.float32)
    members = higra.accumulate_sequential(tree, leaves, higra.Accumulators.max)
    return members[np.argsort(-tree.parents()[:-1], kind="stable")]


def _groups(atoms: Atoms, hierarchy: Array) -> list[Array]:
    """Single regions, then unions of two, three and four that touch and do not overlap."""
    found = [hierarchy[: CANDIDATES[0]]]
    groups = hierarchy[: CANDIDATES[1]]
    for count in CANDIDATES[1:]:
        parts = hierarchy[:count]
        first, second = np.nonzero((groups @ atoms.borders @ parts.T > 0) & (groups @ parts.T == 0))
        groups = atoms.best(_unique(groups[first] + parts[second]), KEPT_GROUPS)
        found.append(groups)
        groups = groups[: CANDIDATES[1]]
    return found


def _unique(regions: Array) -> Array:
    rows = np.packbits(regions > 0, axis=1)
    return regions[np.unique(rows.view(f"V{rows.shape[1]}"), return_index=True)[1]]
