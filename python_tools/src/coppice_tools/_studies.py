"""Runs of one scenario with several values."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from ._errors import RunError
from ._files import PathLike, replacing
from ._results import Results, checkpoints_in, flattened
from ._richardson import ErrorEstimate, estimate_error
from ._run import run
from ._scenario import Scenario, inline, plain
from ._study_folder import ESTIMATE_FILE, TABLE_FILE, make_room
from ._tables import write_table

DIVERGED = 3


@dataclass(frozen=True, eq=False)
class Sweep:
    folder: Path
    table: pd.DataFrame
    """A row for each run: its values, `status`, `folder` and `error`, and its summary by dotted keys."""
    results: list[Results | None]
    """None for a run that has failed and left none."""


@dataclass(frozen=True, eq=False)
class GridStudy(Sweep):
    estimate: ErrorEstimate


def cell(value: Any) -> Any:
    value = plain(value, paths_from_here=False)
    return inline(value) if isinstance(value, dict | list) else value


def folder_name(number: int, case: Mapping[str, Any]) -> str:
    """One harmless component, whatever the values are. The number keeps it unique."""

    def short(value: Any) -> Any:
        return value.name if isinstance(value, Path) else f"{value:.6g}" if isinstance(value, float) else cell(value)

    words = "_".join(f"{key.rpartition('.')[2]}-{short(value)}" for key, value in case.items())
    return f"{number:03}_" + re.sub(r"[^A-Za-z0-9._-]+", "_", words)[:80].rstrip("._")


def named_files(arguments: list[Any]) -> list[Path]:
    texts = [value for _, value in flattened(arguments) if isinstance(value, str | Path)]
    return [Path(text).resolve() for text in texts if os.access(text, os.F_OK)]


def run_cases(
    scenario: Scenario, cases: list[dict[str, Any]], output: PathLike, options: dict[str, Any], needed: str = ""
) -> Sweep:
    """If the summary's entry `needed` is named, the first run that does not give it ends the study."""
    if not cases:
        raise ValueError("a study needs at least one value for each key")
    folder = Path(output).absolute()
    names = [folder_name(number, case) for number, case in enumerate(cases)]
    restart = options.pop("restart", False)
    stopped = [name for name in names if checkpoints_in(folder / name)]
    shared = options.pop("overrides", None) or {}
    inputs = named_files([scenario, shared, cases, restart])
    aside = make_room(folder, inputs, keeps_runs=restart is True or options.get("overwrite", False))
    if aside and options.get("progress", True) is True:
        print(f"note: the earlier study is now in {aside}", flush=True)
    rows: list[dict[str, Any]] = []
    runs: list[Results | None] = []
    for number, (name, case) in enumerate(zip(names, cases, strict=True)):
        row = {key: cell(value) for key, value in case.items()} | {"status": "failed", "folder": name, "error": ""}
        if options.get("progress", True) is True:
            print(f"== run {number + 1} of {len(cases)}: {name}", flush=True)
        results, failure = None, None
        start = name in stopped if restart is True else restart
        try:
            results = run(scenario, folder / name, overrides={**shared, **case}, restart=start, **options)
        except RunError as error:
            failure, row["error"] = error, str(error)
            if options.get("progress", True) is True:
                print(f"error: {error}", flush=True)
            # After any other failure, a summary in the folder is that of an earlier run.
            results = Results(error.folder) if error.status == DIVERGED else None
        if results:
            entries = flattened(results.summary | {"warnings": "\n".join(results.warnings)})
            row |= {key: value for key, value in entries if not isinstance(value, dict | list) and key not in case}
        rows.append(row)
        runs.append(results)
        write_table(folder / TABLE_FILE, pd.DataFrame(rows))
        if needed and failure:
            raise failure
        if needed and results and (results.status == "interrupted" or not isinstance(results[needed], int | float)):
            raise ValueError(f"{results.folder} has no final number for {needed}: the run is {results.status}")
    return Sweep(folder, pd.DataFrame(rows), runs)


def listed(key: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{key} needs a list of values, not {values!r}")
    return list(values)


def sweep(scenario: Scenario, values: Mapping[str, Iterable[Any]], output: PathLike, **options: Any) -> Sweep:
    """Runs every combination of the keys' values, each in a folder of `output`, and keeps `sweep.csv` up to date.

    The options are those of `run`. A run that fails gets its row, and the others go on.
    An earlier study in `output` is moved to a numbered folder beside it, unless `overwrite=True`.
    With `restart=True`, runs that have a checkpoint go on from it, and the others start anew.
    """
    combinations = product(*(listed(key, items) for key, items in values.items()))
    cases = [dict(zip(values, items, strict=True)) for items in combinations]
    return run_cases(scenario, cases, output, options)


def doubts(runs: list[Results], quantity: str, estimate: ErrorEstimate) -> list[str]:
    """About errors other than the grid's."""
    notes = []
    for results in runs:
        name, entries = results.folder.name, dict(flattened(results.summary))
        if entries.get("converged") is False:
            notes.append(f"{name} stopped before its flow was steady.")
        if entries.get(quantity.removesuffix(".mean") + ".settled") is False:
            notes.append(f"The mean of {name} has not settled: run longer.")
        noise = entries.get(quantity.removesuffix(".mean") + ".uncertainty")
        if noise and estimate.error is not None and noise > estimate.error / 3:
            notes.append(f"The mean of {name} is itself uncertain by {noise:.2g}: run longer.")
    return notes


def grid_study(
    scenario: Scenario,
    values: Mapping[str, Iterable[Any]],
    output: PathLike,
    quantity: str,
    *,
    order: float = 2,
    **options: Any,
) -> GridStudy:
    """Runs on several grids, and estimates the error of the summary's entry `quantity` on the finest.

    `values` gives the keys that set the grid, such as "domain.spacing". Run n takes the nth value of each.
    `order` is the method's, and the options are those of `run`. A run that fails ends the study.
    """
    columns = [listed(key, items) for key, items in values.items()]
    if len(set(map(len, columns))) != 1 or len(columns[0]) < 2:
        raise ValueError("a grid study needs the same number of values for each key, and at least two")
    cases = [dict(zip(values, items, strict=True)) for items in zip(*columns, strict=True)]
    done = run_cases(scenario, cases, output, options, needed=quantity)
    runs = [results for results in done.results if results]
    # Of the finest level, so that a study may also add levels.
    spacings = [(results.summary.get("levels") or [results["grid"]])[-1]["spacing"] for results in runs]
    numbers = [results[quantity] for results in runs]
    estimate = estimate_error(spacings, numbers, order)
    estimate = replace(estimate, notes=(*estimate.notes, *doubts(runs, quantity, estimate)))
    record = {"quantity": quantity, "spacings": spacings, "values": numbers, "estimate": asdict(estimate)}
    with replacing(done.folder / ESTIMATE_FILE) as partial:
        partial.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    if options.get("progress", True) is True:
        print(f"{quantity} = {estimate}", flush=True)
    return GridStudy(done.folder, done.table, done.results, estimate)
