import numpy as np
import pytest

from verbarm_sim.render.parts import Tapered, joined, part
from verbarm_sim.render.rays import NO_PART, first_hits


@pytest.mark.parametrize("taper", [1.0, 0.8, 0.3])
def test_a_capsule_is_the_union_of_the_spheres_between_its_ends(taper):
    rng = np.random.default_rng(0)
    origins = rng.normal(0, (0.1, 0.1, 0.5), (60, 3))
    origins[:2] = (0.02, 0, 0.6), (0.02, 0, -0.6)
    directions = rng.normal(0, 0.12, (60, 200, 3)) - origins[:, None]
    directions[:, :2] = (0, 0, 1), (0, 0, -1)  # Along its axis.
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    centres, radii = (
        np.linspace((0, 0, -0.1), (0, 0, 0.2 - 0.1 * taper), 100),
        np.linspace(0.1, 0.1 * taper, 100),
    )
    offsets = centres - origins[:, None]
    ahead = np.maximum(np.einsum("ori,osi->ors", directions, offsets), 0)
    gaps = (np.sqrt(abs((offsets**2).sum(-1)[:, None] - ahead**2)) - radii).min(-1)
    outside = (np.linalg.norm(offsets, axis=-1) - radii).min(-1) > 1e-3
    clear = outside[:, None] & (abs(gaps) > 2e-4)
    capsule = joined([part(Tapered("capsule", (0.2, 0.2, 0.4), taper=taper))])
    hits = first_hits(capsule, origins, directions) != NO_PART
    assert 0.2 < hits[clear].mean() < 0.8
    assert np.array_equal(hits[clear], gaps[clear] < 0)
