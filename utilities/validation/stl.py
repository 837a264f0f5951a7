"""Triangles as an STL file."""

Point = tuple[float, ...]
Triangle = tuple[Point, Point, Point]


def ascii_stl(triangles: list[Triangle]) -> str:
    """The normals are zero, which leaves them to the order of the corners."""
    lines = ["solid mesh"]
    for triangle in triangles:
        corners = (f"vertex {x:.8g} {y:.8g} {z:.8g}" for x, y, z in triangle)
        lines += ["facet normal 0 0 0", "outer loop", *corners, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid mesh", ""])
