"""The sections that plot a run's tables."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._results import Results
from .facts import dimensions_of
from .markup import Markup, figures
from .plots import add_curves, curve_plot, drawn, plottable

TIME = "time (s)"
MOST_BODIES, MOST_PROBES, MOST_POINTS = 12, 12, 6


def table_of(results: Results, name: str) -> pd.DataFrame:
    return results.table(name) if name in results.tables else pd.DataFrame()


def bodies_in(history: pd.DataFrame) -> list[str]:
    return [name[:-3] for name in history.columns if name.endswith("_fx") and name[:-1] + "z" in history]


def draw_coefficient(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    mean, uncertainty = plottable(rows[f"{column}_mean"]), plottable(rows[f"{column}_uncertainty"])
    add_curves(axes, rows["time"], {"coefficient": rows[column], "running mean": mean}, TIME)
    axes.fill_between(rows["time"], mean - uncertainty, mean + uncertainty, color="C1", alpha=0.25, linewidth=0)


def forces(results: Results) -> Iterator[Markup]:
    history, running = table_of(results, "history"), table_of(results, "forces")
    is_planar = dimensions_of(results) == 2
    bodies = bodies_in(history) if len(history) else []
    for body in bodies[:MOST_BODIES]:
        curves = {axis: history[f"{body}_f{axis}"] for axis in ("xy" if is_planar else "xyz")}
        plots = [curve_plot(f"Force on {body}", history["time"], curves, TIME, "N/m" if is_planar else "N")]
        for kind in ("drag", "lift") if len(running) and f"{body}_drag" in running else ():
            caption = f"{kind.title()} coefficient of {body}, since averaging began"
            plots.append(drawn(caption, partial(draw_coefficient, rows=running, column=f"{body}_{kind}")))
        yield figures(plots)
    if len(bodies) > MOST_BODIES:
        yield Markup(f"<p>history.csv and forces.csv hold the other {len(bodies) - MOST_BODIES} bodies.</p>")


def convergence(results: Results) -> Iterator[Markup]:
    history = table_of(results, "history")
    if history.empty:
        return
    x, label = (history["time"], TIME) if "time" in history else (history["step"], "step")
    plotted = {"step", "time", *(f"{body}_f{axis}" for body in bodies_in(history) for axis in "xyz")}
    columns = [name for name in history.columns if name not in plotted]
    plots = [curve_plot(name, x, {name: history[name]}, label) for name in columns]
    watched = next((name for name in columns if name.endswith(("energy", "_rms"))), None)
    if watched and len(history) > 2:
        values = plottable(history[watched])
        with np.errstate(all="ignore"):
            change = np.abs(np.diff(values) / np.diff(history["step"]) / values[1:])
        if (change > 0).any():
            plots.insert(0, curve_plot(f"Relative change of {watched} in a step", x[1:], {"": change}, label, log=True))
    yield figures(plots)


def probe_plots(name: str, rows: pd.DataFrame) -> Iterator[Markup]:
    """A few points over time, or else the last state along the points."""
    last = rows[rows["time"] == rows["time"].iloc[-1]]
    places = last[["x", "y", "z"]].to_numpy()
    distance = np.append(0, np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum())
    for column in rows.columns[4:]:
        if not rows[column].any():
            continue
        if len(last) <= MOST_POINTS and len(rows) > len(last):
            series = {
                "({:.4g}, {:.4g}, {:.4g})".format(*place): rows[column].iloc[point :: len(last)]
                for point, place in enumerate(places)
            }
            yield curve_plot(f"{name}: {column}", rows["time"].iloc[:: len(last)], series, TIME)
        else:
            yield curve_plot(f"{name}: {column}, last state", distance, {"": last[column]}, "along the points (m)")


def probes(results: Results) -> Iterator[Markup]:
    for name in [name for name in results.tables if name.startswith("probe_")][:MOST_PROBES]:
        if len(rows := results.table(name)) and list(rows.columns[:4]) == ["time", "x", "y", "z"]:
            yield figures(probe_plots(name.removeprefix("probe_"), rows))
