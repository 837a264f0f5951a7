"""The section on the six coefficients of a tunnel's bodies."""

from collections.abc import Iterator
from typing import Any

from .._results import Results
from .facts import mean_text
from .histories import TIME, table_of
from .markup import Markup, figure, figures, notice, table
from .plots import curve_plot

FORCES, MOMENTS = ("drag", "lift", "side"), ("roll", "pitch", "yaw")
SURFACE_PICTURES = {"surface_front.png": "from the front", "surface_rear.png": "from the rear"}


def accounts(results: Results) -> Iterator[tuple[str, dict[str, Any]]]:
    if "total" in results.summary:
        yield "total", results.summary["total"]
    bodies = results.summary.get("bodies", {})
    for name, body in bodies.items():
        if len(bodies) > 1 or "total" not in results.summary:
            yield name, body
        yield from ((f"{name}: {group}", means) for group, means in body.get("groups", {}).items())


def plots(results: Results) -> Iterator[Markup]:
    for name, view in SURFACE_PICTURES.items():
        if (file := results.folder / name).is_file():
            yield figure(file.read_bytes(), "png", f"Surface pressure, {view}")
    if len(growth := table_of(results, "drag_growth")):
        for name in ("drag", "lift"):
            caption = f"Growth of the mean {name} coefficient along the bodies"
            yield curve_plot(caption, growth["position"], {name: growth[name]}, "along the wind (m)")
    if len(history := table_of(results, "coefficients")) and "total" in results.summary:
        for kind, names in (("Force", FORCES), ("Moment", MOMENTS)):
            curves = {name: history[f"total_{name}"] for name in names}
            yield curve_plot(f"{kind} coefficients of all bodies", history["time"], curves, TIME)


def coefficients(results: Results) -> Iterator[Markup]:
    total = results.summary.get("total", {})
    if total.get("too_coarse"):
        yield notice("warning", "The grid is too coarse to trust these coefficients. Raise tunnel.cells.")
    names = (*FORCES, *MOMENTS)
    rows = [[name, *(mean_text(means[key]) for key in names)] for name, means in accounts(results) if means.get("yaw")]
    yield table(rows, ["mean coefficients", *names])
    if (change := (total.get("drag") or {}).get("grid_change")) is not None:
        yield Markup(f"<p>The drag coefficient changed by {change:+.2g} from a grid twice as coarse.</p>")
    yield figures(plots(results))
