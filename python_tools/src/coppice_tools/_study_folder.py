"""The folder of a sweep or a grid study, and what an earlier one has left in it."""

import csv
from pathlib import Path

from ._files import is_report, move_aside, starts_with

TABLE_FILE, ESTIMATE_FILE = "sweep.csv", "grid_study.json"


def not_ours(file: Path) -> FileExistsError:
    return FileExistsError(f"the study would replace {file}, which no study has written; choose another output")


def listed_runs(table: Path) -> list[str]:
    if not table.exists():
        return []
    with table.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        rows = csv.DictReader(stream)
        if not {"status", "folder", "error"} <= set(rows.fieldnames or ()):
            raise not_ours(table)
        return [row["folder"] for row in rows]


def make_room(folder: Path, inputs: list[Path], *, keeps_runs: bool) -> Path | None:
    """Moves an earlier study aside, and says where to. With `keeps_runs`, only its conclusions are removed.

    A run that holds one of the `inputs` stays.
    """
    folder.mkdir(parents=True, exist_ok=True)
    table, estimate, report = folder / TABLE_FILE, folder / ESTIMATE_FILE, folder / "report.html"
    names = listed_runs(table)
    if estimate.exists() and not starts_with(estimate, '{\n  "quantity": '):
        raise not_ours(estimate)
    if not table.exists():
        estimate.unlink(missing_ok=True)
        return None
    conclusions = [*([estimate] if estimate.exists() else []), *([report] if is_report(report) else [])]
    if keeps_runs:
        for file in conclusions:
            file.unlink()
        return None
    runs = [run for run in folder.iterdir() if run.name in names]
    unread = [run for run in runs if not any(file.is_relative_to(run.resolve()) for file in inputs)]
    return move_aside(folder, [table, *conclusions, *unread])
