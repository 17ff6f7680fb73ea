"""Reading a URDF file as one rigid body. Every joint is frozen at its zero position."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from trimesh import Trimesh

from verbarm_sim.importing.convex import MOST_PIECES
from verbarm_sim.importing.mesh_files import MESH_TYPES, MOST_SURFACES, MOST_TRIANGLES, joined, read_meshes
from verbarm_sim.importing.solids import Model
from verbarm_sim.importing.sources import Sources
from verbarm_sim.importing.surfaces import look_of
from verbarm_sim.rotations import Array, X, Y, Z, about, plain
from verbarm_sim.shapes import Shape, placed

LARGEST_URDF = 1_000_000  # bytes
SEARCHED_ABOVE = 2  # Folders.
Frame = tuple[Array, Array]  # Position and rotation.


def read_urdf(path: Path, sources: Sources) -> Model:
    """All the links, in the root link's frame.

    With no <collision> anywhere, what is seen also collides. A link whose <visual> is missing, or is a mesh
    of another type such as COLLADA, is drawn as it collides.
    """
    robot = _parsed(sources.read(path, LARGEST_URDF))
    frames = _link_frames(robot)
    materials = {each.get("name"): each for each in robot.iter("material") if len(each)}

    def read(elements: list[tuple[Element, Frame]], *, drawn: bool) -> tuple[Shape, ...]:
        if len(elements) > MOST_PIECES:
            raise ValueError(f"its {len(elements)} geometries are past the limit of {MOST_PIECES}")
        shapes: list[Shape] = []
        faces = 0
        for element, frame in elements:
            if (form := element.find("geometry/*")) is None:
                raise ValueError(f"a <{element.tag}> has nothing in its <geometry>")
            if form.tag == "mesh":
                meshes = _meshes(form, path.parent, sources)
                if (faces := faces + sum(len(mesh.faces) for mesh in meshes)) > MOST_TRIANGLES:
                    raise ValueError(f"its meshes are together past the limit of {MOST_TRIANGLES:,} faces")
                made = list(map(look_of, meshes)) if drawn else [joined(meshes)]
            else:
                made = [_primitive(form)]
            if len(made) == 1:  # A mesh of several materials keeps them.
                made = [_coloured(made[0], element, materials)]
            shapes += [placed(shape, *_within(frame, element)) for shape in made]
            if len(shapes) > MOST_SURFACES:
                raise ValueError(f"its meshes' materials are together past the limit of {MOST_SURFACES}")
        return tuple(shapes)

    tag = "visual" if robot.find("link/collision") is None else "collision"
    colliding = [(each, frame) for link, frame in frames.items() for each in link.findall(tag)]
    if not colliding:
        raise ValueError("no link has a <collision> or a <visual>")
    seen = [(each, frame) for link, frame in frames.items() for each in _visible(link)]
    return Model(read(colliding, drawn=False), read(seen, drawn=True), *_inertia(frames), _friction(robot))


def _visible(link: Element) -> list[Element]:
    names = [mesh.get("filename", "").strip().lower() for mesh in link.findall("visual/geometry/mesh")]
    readable = all(name.endswith(MESH_TYPES) for name in names)
    return (link.findall("visual") if readable else []) or link.findall("collision")


def _parsed(data: bytes) -> Element:
    # Many of PyBullet's own files claim a version of XML that does not exist, which a recent expat refuses.
    data = data.lstrip().replace(b'<?xml version="0.0"', b'<?xml version="1.0"', 1)
    try:
        robot: Element = ElementTree.fromstring(data)
    except DefusedXmlException as error:
        raise ValueError("it declares XML entities, which are never expanded") from error
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is not valid XML ({error})") from error
    if any("xacro}" in element.tag for element in robot.iter()):
        raise ValueError("it holds xacro macros, so run `xacro` on it first")
    for element in robot.iter():
        element.tag = element.tag.rpartition("}")[2]
    if robot.tag != "robot":
        raise ValueError(f"its outermost element is <{robot.tag:.40}>, not <robot>")
    return robot


def _child(element: Element, tag: str) -> Element:
    if (child := element.find(tag)) is None:
        raise ValueError(f"a <{element.tag}> has no <{tag}>")
    return child


def _numbers(element: Element, name: str, count: int, default: str | None = None) -> Array:
    text = element.get(name, default)
    if text is None:
        raise ValueError(f"a <{element.tag}> has no `{name}`")
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ValueError(
            f'<{element.tag} {name}="{text:.60}"> must be {count} finite number{"s" * (count > 1)}'
        )
    return np.array(numbers)


def _within(frame: Frame, element: Element) -> Frame:
    """The frame that an element's <origin> puts inside another."""
    if (origin := element.find("origin")) is None:
        return frame
    roll, pitch, yaw = _numbers(origin, "rpy", 3, "0 0 0")
    turn = about(Z, yaw) @ about(Y, pitch) @ about(X, roll)
    return frame[0] + frame[1] @ _numbers(origin, "xyz", 3, "0 0 0"), frame[1] @ turn


def _link_frames(robot: Element) -> dict[Element, Frame]:
    links = {link.get("name"): link for link in robot.findall("link")}
    if len(links) < len(robot.findall("link")):
        raise ValueError("two links have the same name")
    below: dict[Element, list[tuple[Element, Element]]] = {link: [] for link in links.values()}
    for joint in robot.findall("joint"):
        parent, child = (_child(joint, tag).get("link") for tag in ("parent", "child"))
        if missing := [name for name in (parent, child) if name not in links]:
            raise ValueError(f'a joint names the link "{missing[0]}", which is not there')
        below[links[parent]].append((joint, links[child]))
    children = [child for joints in below.values() for _, child in joints]
    roots = list(below.keys() - set(children))
    frames: dict[Element, Frame] = {root: (np.zeros(3), np.eye(3)) for root in roots}
    waiting = roots.copy() if len(set(children)) == len(children) else []
    while waiting:
        link = waiting.pop()
        for joint, next_link in below[link]:
            frames[next_link] = _within(frames[link], joint)
            waiting.append(next_link)
    if len(roots) > 1 or len(frames) < len(links) or len(set(children)) < len(children):
        raise ValueError("its joints do not join its links into one tree")
    return frames


def _primitive(form: Element) -> Shape:
    kind: Any = form.tag
    if kind == "box":
        size = _numbers(form, "size", 3)
    elif kind in ("sphere", "cylinder", "capsule"):
        size = np.repeat(2 * _numbers(form, "radius", 1), 3)
        if kind != "sphere":
            size[2] = _numbers(form, "length", 1)[0] + size[0] * (kind == "capsule")
    else:
        raise ValueError(f"<{kind:.40}> is not a box, sphere, cylinder, capsule or mesh")
    if size.min() <= 0:
        raise ValueError(f"a <{kind}> has a size that is not positive")
    return Shape(kind, plain(size))


def _meshes(form: Element, folder: Path, sources: Sources) -> list[Trimesh]:
    name, scale = form.get("filename", ""), _numbers(form, "scale", 3, "1 1 1")
    if not scale.all():
        raise ValueError("a <mesh> has a `scale` of zero")
    try:
        meshes = read_meshes(_located(name, folder), sources)
    except ValueError as error:
        raise ValueError(f'its mesh "{name:.200}": {error}') from error
    return [mesh.apply_transform(np.diag([*scale, 1])) for mesh in meshes]


def _located(name: str, folder: Path) -> Path:
    """A path is from the URDF's folder or, as in PyBullet, one above it. A package may be any of them."""
    scheme, _, rest = name.strip().replace("\\", "/").rpartition("://")
    tails = {"": [rest], "file": [unquote(rest)], "package": [rest, rest.partition("/")[2]]}
    if scheme not in tails:
        raise ValueError("meshes are never downloaded, so save it beside the URDF")
    aboves = [folder, *folder.parents][: None if scheme == "package" else SEARCHED_ABOVE + 1]
    places = [above / tail for tail in tails[scheme] for above in aboves]
    return next(filter(Path.is_file, places), places[0])


def _coloured(shape: Shape, element: Element, materials: dict[str | None, Element]) -> Shape:
    """The shape in its <material>'s colour. A texture or vertex colours are drawn in preference to it."""
    material = element.find("material")
    if material is not None and not len(material):
        material = materials.get(material.get("name"))
    if material is None or (colour := material.find("color")) is None:
        return shape
    return replace(shape, colour=plain(_numbers(colour, "rgba", 4)[:3].clip(0, 1)))


def _inertia(frames: dict[Element, Frame]) -> tuple[float | None, Array | None]:
    """The total mass and its centre, if the file gives any."""
    inertials = [(each, frame) for link, frame in frames.items() for each in link.findall("inertial")]
    masses = [float(_numbers(_child(each, "mass"), "value", 1)[0]) for each, _ in inertials]
    if min(masses, default=0) < 0:
        raise ValueError(f"a link has a negative mass, {min(masses):g}")
    if not sum(masses):
        return None, None
    return sum(masses), np.average([_within(frame, each)[0] for each, frame in inertials], 0, masses)


def _friction(robot: Element) -> float | None:
    stated = robot.find("link/contact/lateral_friction")  # PyBullet's extension.
    return None if stated is None else max(0.0, float(_numbers(stated, "value", 1)[0]))
