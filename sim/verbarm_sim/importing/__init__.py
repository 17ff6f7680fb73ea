"""Users' objects, from files and meshes. Importing this loads trimesh and scipy, so import it late."""

from verbarm_sim.importing.loading import load
from verbarm_sim.importing.solids import painted, solid_from

__all__ = ["load", "painted", "solid_from"]
