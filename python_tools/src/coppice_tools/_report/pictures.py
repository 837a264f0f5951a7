"""The sections that show fields: slices of the last state, and the pictures that the run made."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._checkpoint import Checkpoint
from .._fields import Fields
from .._results import Results
from .markup import Markup, figure, figures, notice
from .plots import plane_plot

MOST_PLANE_CELLS = 4_000_000
FLOW_LABELS = {
    "velocity": "speed (m/s)",
    "pressure": "pressure (Pa)",
    "vorticity": "vorticity (1/s)",
    "q_criterion": "Q-criterion (1/s²)",
    "average_velocity": "speed of the mean flow (m/s)",
    "average_pressure": "mean pressure (Pa)",
    "rms_velocity": "r.m.s. velocity (m/s)",
    "rms_pressure": "r.m.s. pressure (Pa)",
    "temperature": "temperature",
    "level": "level",
}


def planes(results: Results, fields: Fields) -> list[dict[str, Any]]:
    """Through the first body, as the middle of a tunnel may miss it."""
    if fields.dimensions == 2:
        return [{}]
    centre = (results.scenario.get("body") or [{}])[0].get("torque_center", [None] * 3)
    found = []
    for axis, centers in enumerate(fields.centers()):
        is_inside = isinstance(centre[axis], int | float) and centers[0] <= centre[axis] <= centers[-1]
        found.append((len(centers), {"xyz"[axis]: centre[axis] if is_inside else centers[len(centers) // 2]}))
    # A thin domain has one plane worth seeing.
    return [plane for count, plane in found if count <= 2][:1] or [plane for _, plane in found[1:]]


def plane_plots(fields: Fields, names: list[str], plane: dict[str, Any], is_flow: bool) -> Iterator[Markup]:
    level = fields.levels - 1
    while level > 0 and math.prod(map(len, fields.centers(level, **plane))) > MOST_PLANE_CELLS:
        level -= 1
    axes = zip("xyz", fields.centers(level, **plane), strict=False)
    centers = {f"{axis} (m)": places for axis, places in axes if axis not in plane}
    solid = np.zeros([len(places) for places in centers.values()][::-1], bool)
    if is_flow and "solid" in fields.names:
        solid = fields.array("solid", level, **plane) > 0.5
    elif is_flow and {"velocity", "pressure"} <= set(fields.names) and fields.time:
        solid = ~fields.array("velocity", level, **plane).any(-1) & (fields.array("pressure", level, **plane) == 0)
    where = "".join(f" at {axis} = {place:.4g} m" for axis, place in plane.items())
    for name in names:
        values, label = fields.array(name, level, **plane), FLOW_LABELS[name] if is_flow else name
        if is_flow and name == "vorticity":
            values = values[..., "xyz".index(next(iter(plane), "z"))]
            label = "normal " + label
        elif values.ndim == 3:
            values = np.hypot.reduce(values.astype(float), axis=-1)
            label += "" if is_flow else ", magnitude"
        yield plane_plot(label + where, values, solid, centers, signed=name != "temperature")


def slices(results: Results) -> Iterator[Markup]:
    scenario = results.scenario
    if "domain" not in scenario:
        return
    if not results.times and not any(results.folder.glob("checkpoint_*.h5")):
        yield Markup("<p>The run has written no fields.</p>")
        return
    fields = results.fields() if results.times else results.checkpoint()
    is_flow = "fluid" in scenario and "viscosity" in scenario["fluid"]
    names = [name for name in fields if not is_flow or name in FLOW_LABELS]
    if results.status in ("diverged", "unfinished"):
        yield notice("warning", "These are of the last state that was written, and not of the run's end.")
    source = " of the newest checkpoint" if isinstance(fields, Checkpoint) else ""
    yield Markup(f"<p>The state{source} at {fields.time or 0:.5g} s.{' Solids are grey.' * is_flow}</p>")
    by_plane = [plane_plots(fields, names, plane, is_flow) for plane in planes(results, fields)]
    yield figures(plot for plots in zip(*by_plane, strict=True) for plot in plots)


def pictures(results: Results) -> Iterator[Markup]:
    folder = results.folder
    newest_frames = {file.parent: file for file in sorted(folder.glob("*/frame_*.png"))}
    of_pixels = [*folder.glob("dictionary.png"), *sorted(folder.glob("reconstruction_*.png"))[:4]]
    files = dict.fromkeys([*folder.glob("preview.png"), *newest_frames.values()], "plot")
    files |= dict.fromkeys(of_pixels, "pixels")
    yield figures(figure(file.read_bytes(), "png", str(file.relative_to(folder)), kind) for file, kind in files.items())
