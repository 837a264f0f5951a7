"""A sphere of diameter 1 about the origin, as triangles."""

import math
from itertools import product

from .stl import Point, Triangle

# Halvings of an octahedron's edges. They give 32,768 triangles, whose volume is 0.04% short.
HALVINGS = 6


def between(a: Point, b: Point) -> Point:
    total = [p + q for p, q in zip(a, b, strict=True)]
    return tuple(0.5 * component / math.hypot(*total) for component in total)


def sphere_triangles() -> list[Triangle]:
    """They face outwards."""
    triangles: list[Triangle] = []
    for x, y, z in product((-0.5, 0.5), repeat=3):
        first, second, third = (x, 0.0, 0.0), (0.0, y, 0.0), (0.0, 0.0, z)
        triangles.append((first, second, third) if x * y * z > 0 else (first, third, second))
    for _ in range(HALVINGS):
        triangles = [quarter for triangle in triangles for quarter in quarters(*triangle)]
    return triangles


def quarters(a: Point, b: Point, c: Point) -> list[Triangle]:
    ab, bc, ca = between(a, b), between(b, c), between(c, a)
    return [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]
