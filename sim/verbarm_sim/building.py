"""Making solids and the body in PyBullet."""

import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from verbarm_sim.clients import Client, bullet
from verbarm_sim.recording import GRAVITY
from verbarm_sim.rotations import IDENTITY, matrix
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import MOST_PRIMITIVES, Shape
from verbarm_sim.skeleton import Skeleton

# Flesh gives a little. These keep sustained penetration under 2 mm, and a grip from creeping.
FLESH = {"lateralFriction": 1.0, "contactStiffness": 5e4, "contactDamping": 300, "frictionAnchor": 1}
ROLLING_RESISTANCE = 0.0015  # m. Without it a ball that is nudged never stops.
RUNNER_FRICTION = 0.4  # Of a drawer.
OWN_GROUP = (64, 63)  # The links meet Bullet's six groups. Not pairing them with each other saves 5%.
HULL_MARGIN = 0.001  # m that Bullet adds all round a hull, so each is made smaller by as much.
FINGER_PAD = 0.004  # m. A soft fingertip resists twisting, so two of them can turn a bead.


class Builder:
    """Adds things to a simulation. Bullet numbers them as they are made."""

    def __init__(self, client: Client) -> None:
        self._call = client.call
        # Bullet's own renderer, which is never used, would mesh every collision shape that had no look.
        self._look = self._call(bullet.createVisualShape, bullet.GEOM_BOX, halfExtents=(1, 1, 1))

    def add_solid(self, solid: Solid) -> int:
        """Make an object or the table, and return its number."""
        base = {
            "baseMass": 0 if solid.fixed else solid.mass,
            "baseCollisionShapeIndex": self._add_shapes(solid.shapes),
            "basePosition": solid.position,
            "baseOrientation": solid.orientation,
            "useMaximalCoordinates": not solid.slider,  # A plain rigid body steps faster than a tree of one.
        }
        slider = solid.slider
        links = []
        if slider:
            shape = self._add_shapes(slider.shapes + slider.handle)
            links = [_link(solid.mass, shape, -1, bullet.JOINT_PRISMATIC, slider.axis)]
        number = self._add_tree(base, links)
        rolls = any(shape.kind not in ("box", "hull") for shape in solid.shapes)
        for link in range(-1, len(links)):
            self._call(
                bullet.changeDynamics,
                number,
                link,
                lateralFriction=solid.friction,
                rollingFriction=ROLLING_RESISTANCE * rolls,
                frictionAnchor=_on_end(solid),
            )
        if slider and not slider.spring:
            self._limit(number, 0, 0, slider.travel)
            self._call(bullet.resetJointState, number, 0, slider.start)
            runners = RUNNER_FRICTION * solid.mass * GRAVITY
            self._call(bullet.setJointMotorControl2, number, 0, bullet.VELOCITY_CONTROL, force=runners)
        elif slider:
            self._limit(number, 0, 0, 1.1 * slider.travel)
            # A joint limit is spongy, so the table stops the slider. Bullet would not let them collide.
            self._call(bullet.setCollisionFilterGroupMask, number, 0, 1, -1)
        return number

    def add_body(self, skeleton: Skeleton, angles: Sequence[float]) -> int:
        """Make the body in this pose, and return its number."""
        links = [
            _link(
                link.mass,
                self._add_shapes([link.shape]) if link.shape else -1,
                parent,
                bullet.JOINT_REVOLUTE,
                link.axis,
            )
            | {
                "Positions": link.origin,
                "InertialFramePositions": link.centre,
                "InertialFrameOrientations": link.shape.orientation if link.shape else IDENTITY,
            }
            for link, parent in zip(skeleton.links, skeleton.parents, strict=True)
        ]
        number = self._add_tree({"baseMass": 0}, links)
        for joint, (link, angle) in enumerate(zip(skeleton.links, angles, strict=True)):
            flesh = dict(FLESH) if link.shape else {}
            if link.name in ("thumb_tip", "index_tip"):
                flesh["spinningFriction"] = FINGER_PAD
            self._call(bullet.changeDynamics, number, joint, localInertiaDiagonal=link.inertia, **flesh)
            self._limit(number, joint, *link.limits)
            self._call(bullet.resetJointState, number, joint, angle)
            self._call(
                bullet.setCollisionFilterGroupMask, number, joint, *(OWN_GROUP if link.shape else (0, 0))
            )
        return number

    def _add_shapes(self, shapes: Sequence[Shape]) -> int:
        if any(shape.mesh for shape in shapes):
            return self._add_hulls(shapes)
        if len(shapes) > MOST_PRIMITIVES:
            raise ValueError(f"A solid has up to {MOST_PRIMITIVES} primitive shapes, not {len(shapes)}.")
        kinds = {
            "box": bullet.GEOM_BOX,
            "sphere": bullet.GEOM_SPHERE,
            "cylinder": bullet.GEOM_CYLINDER,
            "capsule": bullet.GEOM_CAPSULE,
        }
        number: int = self._call(
            bullet.createCollisionShapeArray,
            [kinds[shape.kind] for shape in shapes],
            radii=[shape.size[0] / 2 for shape in shapes],
            halfExtents=[[side / 2 for side in shape.size] for shape in shapes],
            lengths=[shape.size[2] - shape.size[0] * (shape.kind == "capsule") for shape in shapes],
            collisionFramePositions=[shape.position for shape in shapes],
            collisionFrameOrientations=[shape.orientation for shape in shapes],
        )
        return number

    def _add_hulls(self, shapes: Sequence[Shape]) -> int:
        """Bullet takes several hulls only as the parts of an OBJ file. All the shapes must be hulls."""
        lines, count = [], 0
        for number, shape in enumerate(shapes):
            assert shape.mesh
            points = shape.mesh.vertices @ matrix(shape.orientation).T + shape.position
            middle, sides = (points.min(0) + points.max(0)) / 2, points.max(0) - points.min(0)
            points = middle + (points - middle) * (1 - 2 * HULL_MARGIN / sides).clip(0.1)
            lines += [f"o hull{number}", *(f"v {x:.7f} {y:.7f} {z:.7f}" for x, y, z in points)]
            lines += [f"f {a} {b} {c}" for a, b, c in shape.mesh.faces + count + 1]
            count += len(points)
        with TemporaryDirectory() as folder:
            path = Path(folder, "hulls.obj")
            path.write_text("\n".join(lines) + "\n")
            made: int = self._call(bullet.createCollisionShape, bullet.GEOM_MESH, fileName=str(path))
        return made

    def _add_tree(self, base: dict[str, Any], links: list[dict[str, Any]]) -> int:
        columns = {f"link{key}": [link[key] for link in links] for key in (links[0] if links else ())}
        looks = {"baseVisualShapeIndex": self._look} | (
            {"linkVisualShapeIndices": [self._look] * len(links)} if links else {}
        )
        number: int = self._call(bullet.createMultiBody, **base, **columns, **looks)
        self._call(bullet.changeDynamics, number, -1, linearDamping=0, angularDamping=0)
        return number

    def _limit(self, number: int, joint: int, lower: float, upper: float) -> None:
        self._call(
            bullet.changeDynamics,
            number,
            joint,
            jointLowerLimit=lower,
            jointUpperLimit=upper,
            jointLimitForce=math.inf,
        )


def _on_end(solid: Solid) -> bool:
    """A cylinder on its end creeps a millimetre a second, unless anchored. What rolls must not be."""
    up = matrix(solid.orientation)[2]
    return any(
        shape.kind == "cylinder" and abs(up @ matrix(shape.orientation)[:, 2]) > 0.9 for shape in solid.shapes
    )


def _link(mass: float, shape: int, parent: int, joint: int, axis: Sequence[float]) -> dict[str, Any]:
    """One row of `createMultiBody`'s link arguments."""
    return {
        "Masses": mass,
        "CollisionShapeIndices": shape,
        "Positions": (0, 0, 0),
        "Orientations": IDENTITY,
        "InertialFramePositions": (0, 0, 0),
        "InertialFrameOrientations": IDENTITY,
        "ParentIndices": parent + 1,
        "JointTypes": joint,
        "JointAxis": axis,
    }
