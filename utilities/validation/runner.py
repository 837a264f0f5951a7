"""Runs scenarios side by side, within a limit of time."""

import json
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .case import Run
from .logged_run import run_logged
from .output import Output

SCENARIOS = Path(__file__).resolve().parents[2] / "apps" / "flow" / "validation"


@dataclass(frozen=True)
class Record:
    """How a run went."""

    name: str
    failure: str = ""
    seconds: float = 0
    hardware: str = ""
    cells: int = 0
    steps: int = 0
    setup_seconds: float = 0
    remarks: tuple[str, ...] = ()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    # The others read the same in JSON and in TOML.
    return json.dumps(value, default=str, ensure_ascii=False)


def overrides(run: Run) -> list[str]:
    # Nothing reads the ParaView files, which would take gigabytes.
    keys = {f"parameters.{name}": value for name, value in run.parameters.items()} | {"output.fields": [], **run.keys}
    return [word for key, value in keys.items() for word in ("--set", f"{key}={as_toml(value)}")]


class Runner:
    def __init__(
        self, program: Path, device: str, jobs: int, seconds: float | None, precision: str | None = None
    ) -> None:
        self._program = program
        self._device = device
        self._precision = [] if precision is None else ["--set", f"method.precision={precision}"]
        # A run on the GPU leaves half of the cores to the small runs.
        self._threads = max(1, usable_cores() // (2 if device == "gpu" else jobs))
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._pools = {"cpu": ThreadPoolExecutor(jobs), "gpu": ThreadPoolExecutor(1)}

    def start(self, run: Run, folder: Path) -> Future[Record]:
        device, threads = ("cpu", 1) if run.small else (self._device, self._threads)
        options = ["--device", device, "--threads", str(threads), "--output", str(folder), "--overwrite"]
        command = [str(self._program), str(SCENARIOS / run.scenario), *overrides(run), *self._precision, *options]
        return self._pools[device].submit(self._execute, run.name, command, folder)

    def close(self) -> None:
        """Drops the runs that have not started."""
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)

    def _execute(self, name: str, command: list[str], folder: Path) -> Record:
        start = time.monotonic()
        left = None if self._deadline is None else self._deadline - start
        if left is not None and left <= 0:
            return Record(name, "not started within the time limit")
        status, lines = run_logged(command, folder, left)
        seconds = round(time.monotonic() - start, 1)
        if status != 0:
            failure = "stopped at the time limit" if status is None else f"exit status {status}"
            return Record(name, failure, seconds, remarks=tuple(lines[-3:]))
        summary = Output(folder).summary()
        return Record(
            name,
            seconds=seconds,
            hardware=next((line.removeprefix("device: ") for line in lines if line.startswith("device: ")), ""),
            cells=summary["cells"],
            steps=summary["steps"],
            setup_seconds=round(summary["setup_seconds"], 1),
            remarks=tuple(line for line in lines if line.startswith("warning")),
        )
