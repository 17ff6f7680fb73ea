"""The cache of convex pieces, as an earlier run left it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

from verbarm_sim.importing import convex

SAMPLES = Path(__file__).with_name("samples")


def test_cached_pieces_are_found_and_fill_their_mesh(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES / "hulls", tmp_path / "hulls")
    monkeypatch.setenv("VERBARM_CACHE", str(tmp_path))
    monkeypatch.setattr(convex, "version", lambda _: "1.0.14")  # The CoACD that made them.
    monkeypatch.setattr(convex, "_coacd", None)
    outline = 0.03 * np.array([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    ell = trimesh.creation.extrude_triangulation(outline, [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)], 0.03)
    pieces = convex.decomposed(ell)
    assert sorted(piece.mesh.volume / 0.03**3 for piece in pieces) == pytest.approx([1, 2], abs=0.05)
    corners = np.vstack([piece.mesh.vertices + piece.position for piece in pieces])
    assert [corners.min(0), corners.max(0)] == pytest.approx(ell.bounds, abs=1e-4)
