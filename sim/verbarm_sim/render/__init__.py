"""Pictures and movies of a `Recording`. Importing this loads numba, so import it only to draw."""

from verbarm_sim.render.camera import Camera
from verbarm_sim.render.movie import save_movie
from verbarm_sim.render.renderer import Renderer
from verbarm_sim.render.shot import frame_shot

__all__ = ["Camera", "Renderer", "frame_shot", "save_movie"]
