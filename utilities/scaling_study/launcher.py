"""Starts an app on several ranks, or as many independent runs in the same places."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.logged_run import LOG, run_logged
from validation.output import Output

Summary = dict[str, Any]


class StudyError(Exception):
    pass


@dataclass(frozen=True)
class Launcher:
    name: str
    options: Sequence[str]
    bind: str
    threads: int
    command: Sequence[str]
    """The app with its scenario and the options that all runs share."""

    def prefix(self, ranks: int) -> list[str]:
        if self.name == "srun":
            unit = {"core": "cores", "hwthread": "threads", "none": "none"}[self.bind]
            placement = [f"--cpus-per-task={self.threads}", f"--cpu-bind={unit}"]
        else:
            placement = ["--bind-to", self.bind]
            placement += ["--use-hwthread-cpus"] if self.bind == "hwthread" else []
            placement += ["--map-by", f"slot:PE={self.threads}"] if self.bind != "none" else []
        return [self.name, "-n", str(ranks), *placement, *self.options]

    def together(self, ranks: int, options: Sequence[str], folder: Path) -> Summary:
        execute([*self.prefix(ranks), *self.command, *options, "--output", str(folder)], folder)
        return summary_of(folder, ranks)

    def apart(self, runs: int, options: Sequence[str], folder: Path) -> list[Summary]:
        alone = [sys.executable, str(Path(__file__).with_name("alone.py")), str(folder)]
        execute([*self.prefix(runs), *alone, *self.command, *options], folder)
        return [summary_of(folder / str(run), 1) for run in range(runs)]


def is_run(folder: Path) -> bool:
    """Its log starts with a command."""
    log = folder / LOG
    return log.is_file() and " -n " in log.read_text(encoding="utf-8", errors="replace").partition("\n")[0]


def execute(command: Sequence[str], folder: Path) -> None:
    if folder.exists() and not is_run(folder):
        raise FileExistsError(f"{folder} is no run of a study; choose another --output")
    # An earlier study has been moved aside, so what is left here is a repeat, or was given up with --overwrite.
    status, lines = run_logged([*command, "--overwrite"], folder)
    if status:
        errors = [line for line in lines if line.startswith("error")] or lines[-8:]
        raise StudyError("\n".join([f"a run ended with the status {status}; see {folder / LOG}", *errors]))


def summary_of(folder: Path, ranks: int) -> Summary:
    summary = Output(folder).summary()
    if summary["ranks"] != ranks:
        raise StudyError(f"{folder} ran on {summary['ranks']} of {ranks} ranks; the launcher may not be this MPI's")
    if summary["status"] not in ("finished", "steady") or not summary["mlups"]:
        raise StudyError(f'the run in {folder} is "{summary["status"]}" after {summary["steps"]} steps')
    return summary
