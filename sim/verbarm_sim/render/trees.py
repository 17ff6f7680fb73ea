"""Meshes in the form that the ray caster reads: triangles in a bounding volume hierarchy.

A tree is balanced, so it needs no pointers: node 1 is the root, and node n has the children 2n and 2n + 1.
With B branching nodes, numbered from 1, node B + 1 + i is a leaf, and holds LEAF triangles from i × LEAF on.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.mesh import Mesh
from verbarm_sim.rotations import unit

LEAF = 4  # Triangles, at most.
_REMEMBERED = 256  # Meshes. An object comes up in many movies.
_SLACK = 1e-6  # m round each box, for rounding.

NODE = np.dtype([("middle", "f4", 3), ("half", "f4", 3)])
TRIANGLE = np.dtype([("corner", "f4", 3), ("first", "f4", 3), ("second", "f4", 3)])  # A corner and two edges.
FACING = np.dtype([("normals", "f4", (3, 3)), ("colours", "f4", (3, 3))])  # By corner; in linear light.


class Trees(NamedTuple):
    """Any number of trees, end to end. A part knows where its own begins."""

    nodes: NDArray[np.void]
    triangles: NDArray[np.void]
    facings: NDArray[np.void]  # One for each triangle.


NO_TREES = Trees(np.zeros(0, NODE), np.zeros(0, TRIANGLE), np.zeros(0, FACING))


def forest(meshes: Sequence[Mesh | None]) -> tuple[Trees, NDArray[np.int_]]:
    """The meshes' trees, and for each mesh its first node, its first triangle and its number of leaves."""
    trees = {mesh: _tree(mesh) for mesh in meshes if mesh}
    places, nodes, triangles = {}, 0, 0
    for mesh, tree in trees.items():
        places[mesh] = nodes, triangles, len(tree.nodes) // 2
        nodes, triangles = nodes + len(tree.nodes), triangles + len(tree.triangles)
    joined = Trees(*map(np.concatenate, zip(NO_TREES, *trees.values(), strict=True)))
    return joined, np.array([places[mesh] if mesh else (0, 0, 0) for mesh in meshes])


@lru_cache(_REMEMBERED)
def _tree(mesh: Mesh) -> Trees:
    depth = max(1, math.ceil(math.log2(len(mesh.faces) / LEAF)))
    faces = mesh.faces[_halved(mesh, depth)]
    points = mesh.vertices.astype(np.float32)[faces]

    nodes = np.zeros(2 << depth, NODE)
    in_leaves = points.reshape(1 << depth, -1, 3).swapaxes(0, 1).copy()
    low, high = in_leaves.min(0), in_leaves.max(0)
    for level in range(depth, -1, -1):
        row = nodes[1 << level : 2 << level]
        row["middle"], row["half"] = (low + high) / 2, (high - low) / 2 + _SLACK
        low, high = np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])

    triangles, facings = np.zeros(len(faces), TRIANGLE), np.zeros(len(faces), FACING)
    first, second = points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]
    triangles["corner"], triangles["first"], triangles["second"] = points[:, 0], first, second
    smooth = mesh.vertex_normals
    facings["normals"] = unit(np.cross(first, second))[:, None] if smooth is None else smooth[faces]
    if mesh.colours is not None:
        facings["colours"] = np.square(mesh.colours / 255)[faces]
    return Trees(nodes, triangles, facings)


def _halved(mesh: Mesh, depth: int) -> NDArray[np.intp]:
    """The faces in the order of the leaves: each node's are split at the median of their widest axis.

    Faces are repeated until they fill the leaves.
    """
    count = LEAF << depth
    order = np.arange(count) * len(mesh.faces) // count
    centres = mesh.vertices[mesh.faces].mean(1).T.astype(np.float32)
    for level in range(depth):
        groups = order.reshape(1 << level, -1)
        spread = centres.take(groups, 1)
        widest = spread[np.ptp(spread, axis=2).argmax(0), np.arange(len(groups))]
        order = np.take_along_axis(groups, widest.argpartition(groups.shape[1] // 2), 1).ravel()
    return order
