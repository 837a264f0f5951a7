"""The sections about a sweep or a grid study."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from .._results import read_json
from .._richardson import ErrorEstimate
from .._study_folder import ESTIMATE_FILE, TABLE_FILE
from .._tables import read_table
from .markup import Markup, figures, notice, table, tag
from .plots import add_curves, curve_plot, drawn

OUTCOMES = (".drag.mean", ".lift.mean", ".strouhal", "permeability", "psnr", "energy", "_temperature", "active_share")


def estimate(folder: Path) -> Iterator[Markup]:
    if not (folder / ESTIMATE_FILE).is_file():
        return
    record = read_json(folder / ESTIMATE_FILE)
    found = ErrorEstimate(**record["estimate"])
    spacings, values = zip(*sorted(zip(record["spacings"], record["values"], strict=True)), strict=True)

    def draw(axes: Axes) -> None:
        add_curves(axes, spacings, {"runs": values}, "spacing (m)")
        if found.error is not None:
            axes.errorbar(spacings[0], found.value, found.error, capsize=4, label="error estimate")
        if found.extrapolated is not None:
            axes.plot(0, found.extrapolated, "*", markersize=10, label="extrapolated")
        axes.legend()

    yield tag("p", tag("strong", f"{record['quantity']} = {str(found).splitlines()[0]}"))
    yield from (notice("warning", note) for note in found.notes)
    yield figures([drawn(record["quantity"], draw)])


def runs(folder: Path) -> Iterator[Markup]:
    rows = read_table(folder / TABLE_FILE)
    keys = list(rows.columns[: list(rows.columns).index("status")])
    outcomes = [name for name in rows.columns if name.endswith(OUTCOMES) or name.startswith("nusselt.")]
    outcomes = [name for name in outcomes if name not in keys and rows[name].notna().any()]
    shown = rows[[*keys, "status", *outcomes, *(name for name in ("cells", "mlups") if name in rows), "folder"]]
    yield table(shown.astype(object).where(shown.notna(), None).to_numpy().tolist(), list(shown.columns))
    for row in rows.to_dict("records"):
        for kind, column in (("error", "error"), ("warning", "warnings")):
            if isinstance(text := row.get(column), str):
                yield from (notice(kind, f"{row['folder']}: {line}") for line in text.splitlines())
    sound = rows[rows["status"].isin(["finished", "steady"])]
    if len(keys) == 1 and len(sound) > 1 and pd.api.types.is_numeric_dtype(sound[keys[0]]):
        sound = sound.sort_values(keys[0])
        yield figures(curve_plot(name, sound[keys[0]], {"": sound[name]}, keys[0]) for name in outcomes)
