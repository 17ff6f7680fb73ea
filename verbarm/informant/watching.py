"""What a watcher notices in a recording: what moved, how far, how fast, what touched it, how hard."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.hulls import sides
from verbarm_sim.recording import GRAVITY, NOTHING, TICK, Recording
from verbarm_sim.rotations import Array, Y, Z, length, matrix, rotation_vector, unit
from verbarm_sim.skeleton import DIGITS

GLANCE = 6  # ticks. An eye does not follow changes that take less than a tenth of a second.
PAUSE = 15  # ticks off the object that make two touches of one. A bounce is shorter.
BRUSH = 3  # ticks
RUN_UP = 12  # ticks before a touch in which the hand's speed is noticed.
STILLNESS = 0.01  # m/s
STILL_SPIN = 0.2  # rad/s
NOTICEABLE_SHIFT = 0.015  # m
NOTICEABLE_TURN = 0.8  # rad
DOWN = 0.7  # The share of its travel at which a button looks pressed.
POINTING = 0.04  # m by which the index finger sticks out past the others.
BURST = 0.25  # A movement lasts while it keeps this share of the greatest speed.
ALIKE = 0.4  # A movement is a repetition if it is at least this share of the largest.
CLEARANCE = 0.005  # m at which an object is seen to be off its support.
FINGER = 0.06  # m from a knuckle to where its finger presses.
SAFETY = 1.5  # A grip that is up to this many times the least that would hold looks like mere carrying.
SLIPPERY = 0.1  # The least friction that a grip can be judged against.
OPPOSED = 0.6  # A hand grips when its forces on the object cancel to less than this share.

WAYS = (("toward", "away"), ("right", "left"), ("down", "up"))


@dataclass(frozen=True)
class Impression:
    """One watched action, in SI units. Vocabularies define their words by ranges of these."""

    size: float  # The object's longest side.
    mass: float
    began_touching: bool
    touch_time: float  # The longest unbroken touch.
    approach_speed: float  # The hand's greatest speed just before it first touches.
    hand_speed: float  # The wrist's greatest speed while the hand touches.
    gape: float  # How much wider thumb and finger open on the way than the object needs.
    pointing: bool  # Whether only the index finger is held out.
    grip: float  # The share of the touching time in which the hand squeezes from opposite sides.
    pressure: float  # The hand's median force while it touches.
    thrust: float  # The same, less what cancels out in a grip.
    squeeze: float  # How much harder the fingers close, as they take the weight, than carrying calls for.
    rub: float  # How far the hand moves over the surface.
    shift: float  # How far the object ends from where it began, across the table.
    driven: float  # How far it crosses the table while the hand is on it.
    rise: float
    drawn: float  # How much nearer to the body it ends.
    borne: bool  # Whether it ends held up by the hand alone.
    ever_borne: bool
    lowered: float  # How far it comes down with the hand that bears it.
    fell: float  # How far it comes down unsupported and without the hand.
    let_go: bool  # Whether the hand is off it at the end.
    still_aloft: float  # The longest time for which it is borne without moving.
    jolt: float  # Its greatest gain of speed in a glance, per second.
    strain: float  # Its weight, and the force of that jolt.
    turn: float  # The angle through which it turns about a level axis.
    tilt: float  # The angle between its top at the end and at the start.
    turned_in_hand: float  # The angle through which it turns, about any axis, while it is gripped.
    rolled: float  # The part of `turn` for which it is loose on its support.
    button: float  # The share of its travel by which its button goes down.
    button_time: float  # The longest time for which that stays down.
    times: float  # How often the button is pressed, or the object turned, driven or touched.
    lasting: float  # How long the longest of those takes, or how long it is kept still aloft.
    way: str  # Of the turning top, else of the object's motion, else of the hand.


def watch(recording: Recording) -> Impression:
    """Look at what happens to the recording's target."""
    solid, touches, ticks = recording.scene.objects[recording.target], recording.touches, len(recording)
    touching = np.bincount(touches["tick"], minlength=ticks) > 0
    pushes = np.zeros((ticks, 3))
    np.add.at(pushes, touches["tick"], touches["force"][:, None] * touches["normal"])
    gripped = length(pushes) < OPPOSED * recording.contact_force
    others = recording.contacts[recording.contacts["link"] == NOTHING]
    resting = others["tick"][(others["object"] == recording.target) | (others["other"] == recording.target)]
    unsupported = (np.bincount(resting, minlength=ticks) == 0) & (not solid.fixed)
    borne = touching & unsupported

    positions, rotations = recording.object_position, matrix(recording.object_orientation)
    steps = np.diff(positions, axis=0, prepend=positions[:1])
    speeds = length(steps) / TICK
    jolt = float((speeds - np.pad(speeds, (GLANCE, 0))[:ticks]).max() / (GLANCE * TICK))
    turns = rotation_vector(rotations @ np.concatenate([rotations[:1], rotations[:-1]]).swapaxes(-1, -2))
    tops = np.cross(turns, Z)
    shift = positions[-1] - positions[0]

    fingertips = recording.fingertips
    hand_speeds = length(np.diff(fingertips[:, 1], axis=0, prepend=fingertips[:1, 1])) / TICK
    first = int(touching.argmax())
    _, index, *rest = length(fingertips[first] - recording.wrist_position[first])
    on_object = ((fingertips[:, 1] - positions)[:, None] @ rotations)[:, 0]
    rubbing = np.diff(on_object, axis=0)[touching[1:] & touching[:-1]]

    pressed = recording.object_joints[:, recording.target] / (
        solid.slider.travel if solid.slider and solid.slider.spring else np.inf
    )
    in_hand = turns[gripped].sum(0)
    if length(in_hand) > NOTICEABLE_TURN:  # About the vertical, anticlockwise is called left.
        way = in_hand[2] * Y if abs(in_hand[2]) > length(in_hand[:2]) else np.cross(in_hand, Z)
    elif length(steps[touching].sum(0)) > NOTICEABLE_SHIFT:
        way = steps[touching].sum(0)
    else:
        way = fingertips[first, 1] - fingertips[max(0, first - RUN_UP), 1] if first else pushes.sum(0)
    axis = int(np.abs(way).argmax())

    if (pressed > DOWN).any():
        times, busy = len(_runs(pressed > DOWN)), pressed > DOWN
    elif length(in_hand) > NOTICEABLE_TURN:
        times = _strokes(turns @ unit(in_hand), NOTICEABLE_TURN / 2)
        busy = length(turns) > STILL_SPIN * TICK
    else:
        strokes = _strokes(steps @ unit(np.asarray(way)), NOTICEABLE_SHIFT)
        times, busy = max(strokes, _touches(touching)), speeds > STILLNESS if strokes else touching
    still_aloft = _longest(borne & (speeds < STILLNESS) & (length(turns) < STILL_SPIN * TICK))

    wrist_steps = np.diff(recording.wrist_position, axis=0, prepend=recording.wrist_position[:1])
    descent = np.maximum(-steps[:, 2], 0)
    carried_down = np.minimum(descent, np.maximum(-wrist_steps[:, 2], 0)) * borne
    strain = solid.mass * (GRAVITY + jolt)
    gape, squeeze = _hold(recording, int(borne.argmax()), strain) if (borne & gripped).any() else (0.0, 0.0)
    return Impression(
        size=float(sides(solid)[2]),
        mass=solid.mass,
        began_touching=bool(touching[0]),
        touch_time=_longest(touching),
        approach_speed=float(hand_speeds[max(0, first - RUN_UP) : first + 1].max()),
        hand_speed=float(length(wrist_steps)[touching].max(initial=0) / TICK),
        gape=gape,
        pointing=bool(index > max(rest) + POINTING),
        grip=float(gripped.sum() / max(1, touching.sum())),
        pressure=_median(recording.contact_force[touching]),
        thrust=_median(length(pushes)[touching]),
        squeeze=squeeze,
        rub=float(length(rubbing).sum()),
        shift=float(length(shift[:2])),
        driven=float(length(steps[touching, :2].sum(0))),
        rise=float(shift[2]),
        drawn=float(-shift[0]),
        borne=bool(borne[-1]),
        ever_borne=bool((borne & (positions[:, 2] > positions[:, 2].min() + CLEARANCE)).any() or borne[0]),
        lowered=float(carried_down.sum()),
        fell=float((descent - carried_down)[unsupported].sum()),
        let_go=not touching[-1],
        still_aloft=still_aloft,
        jolt=jolt,
        strain=strain,
        turn=float(length(tops.sum(0))),
        tilt=float(np.arccos(np.clip((rotations[-1] @ rotations[0].T)[2, 2], -1, 1))),
        turned_in_hand=float(length(in_hand)),
        rolled=float(length(tops[~gripped & ~borne].sum(0))) * _rolls(positions),
        button=float(pressed.max()),
        button_time=_longest(pressed > DOWN),
        times=float(times),
        lasting=max(_longest(busy & touching), still_aloft),
        way=WAYS[axis][int(way[axis] > 0)],
    )


def _hold(recording: Recording, tick: int, strain: float) -> tuple[float, float]:
    """The gape and squeeze of a grip that takes the weight at this tick. A fist has no gape to judge."""
    links, friction = recording.skeleton.index, recording.scene.objects[recording.target].friction
    apertures = length(recording.fingertips[: tick + 1, 0] - recording.fingertips[: tick + 1, 1])
    fist = (recording.touches["link"] == links["palm"]).any()
    closing = recording.torques[tick, [links[finger] for finger in DIGITS[1:]]].clip(0).sum() / FINGER
    needed = SAFETY * strain / (2 * max(friction, SLIPPERY))
    return 0.0 if fist else float(apertures.max() - apertures[-1]), float(closing - needed)


def _median(values: Array) -> float:
    return float(np.median(values)) if len(values) else 0.0


def _rolls(positions: Array) -> bool:
    """What rolls keeps its centre level. What topples does not."""
    return bool(np.ptp(positions[:, 2]) < 0.004)


def _longest(flags: NDArray[np.bool_]) -> float:
    """The longest run of true ticks, in seconds."""
    return max((end - start for start, end in _runs(flags)), default=0) * TICK


def _runs(flags: NDArray[np.bool_], gap: int = 1) -> list[tuple[int, int]]:
    """The start and end of each run of true ticks. Fewer than `gap` false ones do not break a run."""
    ticks = np.flatnonzero(flags)
    runs = np.split(ticks, np.flatnonzero(np.diff(ticks) > gap) + 1) if len(ticks) else []
    return [(int(run[0]), int(run[-1]) + 1) for run in runs]


def _strokes(steps: Array, least: float) -> int:
    """How many separate movements of a like size, and over `least`, these steps along one line make."""
    sizes = [float(steps[start:end].sum()) for start, end in _runs(steps > BURST * steps.max(), GLANCE)]
    return sum(size > max(least, ALIKE * max(sizes)) for size in sizes)


def _touches(touching: NDArray[np.bool_]) -> int:
    """How many separate touches there are. Beside a lasting one, a brush in passing does not count."""
    ticks = [end - start for start, end in _runs(touching, PAUSE)]
    return sum(each > BRUSH or max(ticks) < RUN_UP for each in ticks)
