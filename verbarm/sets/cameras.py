"""Fixed cameras by name. Each sees the arm and all of the table that it reaches."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verbarm.errors import InputError, choose
from verbarm_sim.recording import Recording

if TYPE_CHECKING:
    from verbarm_sim.render import Camera

CAMERAS: dict[str, dict[str, Any]] = {
    "corner": {"eye": (1.32, -1.28, 0.8), "at": (0.39, -0.17, 0.13), "fov": 30.0},
    "front": {"eye": (1.9, -0.15, 0.85), "at": (0.42, -0.15, 0.14), "fov": 30.0},
    "side": {"eye": (0.4, -1.7, 0.65), "at": (0.4, -0.15, 0.15), "fov": 30.0},
    "above": {"eye": (0.42, -0.15, 1.9), "at": (0.42, -0.15, 0.0), "fov": 30.0},
}


def camera_fields(camera: "Camera | str | None") -> dict[str, Any] | None:
    """A camera as a manifest stores it. Text is a name, or "X,Y,Z,X,Y,Z[,FOV]": the eye, then its aim."""
    if camera is None:
        return None
    from verbarm_sim.render import Camera

    if isinstance(camera, Camera):
        return asdict(camera)
    if not any(character.isdigit() for character in str(camera)):
        return asdict(Camera(**CAMERAS[choose("camera", camera, CAMERAS)]))
    try:
        x, y, z, at_x, at_y, at_z, *fov = map(float, str(camera).replace(",", " ").split())
        return asdict(Camera((x, y, z), (at_x, at_y, at_z), *fov))
    except (ValueError, TypeError) as error:
        cause = f" {error}" if str(error).startswith("A camera") else ""
        raise InputError(
            f'Cannot use the camera "{camera}".{cause} Give one of {", ".join(CAMERAS)};'
            " or the eye's x,y,z, the x,y,z that it looks at, and perhaps a field of view in degrees."
        ) from error


def film(recording: Recording, path: Path, camera: dict[str, Any] | None, **options: Any) -> None:
    """Film a recording through a stored camera."""
    from verbarm_sim.render import Camera, save_movie

    save_movie(recording, path, camera=Camera(**camera) if camera else None, **options)
