#!/usr/bin/env python3
"""Writes the Ahmed body as one watertight surface, in a binary STL file in metres.

The dimensions are those of Ahmed, Ramm and Faltin, "Some salient features of the
time-averaged ground vehicle wake", SAE paper 840300 (1984). The nose is at x = 0, the
plane of symmetry at y = 0 and the ground at z = 0.
"""

import argparse
import math
import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]

LENGTH = 1.044
WIDTH = 0.389
HEIGHT = 0.288
NOSE_RADIUS = 0.100
SLANT_LENGTH = 0.222
CLEARANCE = 0.050
STILT_RADIUS = 0.015
STILT_X = (0.202, 0.672)
STILT_Y = 0.1635

# Segments in a quarter circle. The nose lies within 0.04 mm of its arc.
NOSE_SEGMENTS = 32
STILT_SEGMENTS = 12


def fan(corners: Sequence[Point]) -> Iterator[Triangle]:
    """Cuts up a convex polygon whose corners run anticlockwise, seen from outside."""
    for second, third in pairwise(corners[1:]):
        yield corners[0], second, third


def section(x: float, inset: float = 0, drop: float = 0) -> list[Point]:
    """The outline at x, anticlockwise from behind, from the roof's edge at y > 0.

    Its fourth point is the middle of the floor, where the stilts' panels meet.
    """
    y = WIDTH / 2 - inset
    floor = CLEARANCE + inset
    roof = CLEARANCE + HEIGHT - inset - drop
    return [(x, y, roof), (x, -y, roof), (x, -y, floor), (x, 0, floor), (x, y, floor)]


def panel_with_stilt(corners: Sequence[Point], x: float, y: float) -> Iterator[Triangle]:
    """A rectangle of the floor, and the stilt that stands under it at (x, y).

    The corners run anticlockwise, seen from below, from the one with the least x and y.
    """
    count = 4 * STILT_SEGMENTS
    angles = [-math.pi / 2 - 2 * math.pi * i / count for i in range(count)]
    circle = [(x + STILT_RADIUS * math.cos(angle), y + STILT_RADIUS * math.sin(angle)) for angle in angles]
    top = [(u, v, CLEARANCE) for u, v in circle]
    foot = [(u, v, 0.0) for u, v in circle]
    for i in range(count):
        following = (i + 1) % count
        quarter, step = divmod(i, STILT_SEGMENTS)
        if step == 0:
            yield corners[quarter - 1], corners[quarter], top[i]
        yield corners[quarter], top[following], top[i]
        yield from fan([top[i], top[following], foot[following], foot[i]])
    yield from fan(foot)


def ahmed_body(slant_degrees: float, stilts: bool = True) -> Iterator[Triangle]:
    """The triangles, facing outwards."""
    slant = math.radians(slant_degrees)
    arc = [math.pi / 2 * i / NOSE_SEGMENTS for i in range(NOSE_SEGMENTS)]
    sections = [section(NOSE_RADIUS * (1 - math.cos(angle)), NOSE_RADIUS * (1 - math.sin(angle))) for angle in arc]
    sections += [
        section(NOSE_RADIUS),
        section(sum(STILT_X) / 2),
        section(LENGTH - SLANT_LENGTH * math.cos(slant)),
        section(LENGTH, drop=SLANT_LENGTH * math.sin(slant)),
    ]
    stilt_behind_section = dict(enumerate(STILT_X, start=NOSE_SEGMENTS))
    stilt_under_side = {2: -STILT_Y, 3: STILT_Y}

    yield from (triangle[::-1] for triangle in fan(sections[0]))
    for index, (front, back) in enumerate(pairwise(sections)):
        for side in range(len(front)):
            following = (side + 1) % len(front)
            panel = [front[side], front[following], back[following], back[side]]
            if stilts and index in stilt_behind_section and side in stilt_under_side:
                x, y = stilt_behind_section[index], stilt_under_side[side]
                yield from panel_with_stilt(panel, x, y)
            else:
                yield from fan(panel)
    yield from fan(sections[-1])


def unit_normal(triangle: Triangle) -> list[float]:
    """By the right-hand rule."""
    a, b, c = triangle
    u = [b[i] - a[i] for i in range(3)]
    v = [c[i] - a[i] for i in range(3)]
    normal = [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]
    return [component / math.hypot(*normal) for component in normal]


def binary_stl(title: str, triangles: Sequence[Triangle]) -> bytes:
    """The content of the file."""
    records = [struct.pack("<12f2x", *unit_normal((a, b, c)), *a, *b, *c) for a, b, c in triangles]
    return struct.pack("<80sI", title.encode(), len(records)) + b"".join(records)


def main() -> None:
    """Runs the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the STL file to write")
    parser.add_argument(
        "--slant",
        type=float,
        default=25,
        metavar="DEGREES",
        help="the angle of the rear slant (default: %(default)s)",
    )
    parser.add_argument("--no-stilts", action="store_true", help="leave out the four stilts")
    arguments = parser.parse_args()
    steepest = 89
    if not 0 <= arguments.slant <= steepest:
        parser.error(f"--slant must be from 0 to {steepest} degrees")
    title = f"Ahmed body, {arguments.slant:g} degree slant, metres"
    try:
        arguments.output.write_bytes(binary_stl(title, list(ahmed_body(arguments.slant, not arguments.no_stilts))))
    except OSError as error:
        parser.error(f"cannot write {arguments.output}: {error.strerror}")


if __name__ == "__main__":
    main()
