"""Starts an app, and follows it to its end."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import tomli_w

from ._errors import RunError
from ._files import PathLike, starts_with
from ._results import Results
from ._scenario import SCRATCH_PREFIX, Scenario, app_of, assignment, plain, without_scratch_file

Progress = bool | Callable[[int, int], object]


def find_app(app: PathLike) -> str:
    name = os.fspath(app)
    if not isinstance(app, str) or os.sep in name:
        return str(Path(app).absolute())
    # The first of the two is the checkout of an editable installation.
    builds = [folder / "build" / "bin" for folder in (Path(__file__).resolve().parents[3], Path.cwd())]
    folders = [os.environ.get("COPPICE_BIN"), os.environ.get("PATH"), *map(str, builds)]
    for candidate in (f"coppice-{name}", name):
        if found := shutil.which(candidate, path=os.pathsep.join(filter(None, folders))):
            return found
    raise FileNotFoundError(f"coppice-{name} is not on the PATH or in build/bin; set COPPICE_BIN to its folder")


def follow(output: IO[str], log: IO[str], progress: Progress) -> list[str]:
    """Reads to the end, and gives the lines that explain a failure."""
    errors: list[str] = []
    last: deque[str] = deque(maxlen=12)
    for raw in output:
        line = without_scratch_file(raw.rstrip())
        print(line, file=log, flush=True)
        last.append(line)
        if line.startswith("error: "):
            errors.append(line.removeprefix("error: "))
        elif progress is True:
            print(line, flush=True)
        elif callable(progress) and (state := re.match(r"step (\d+) of (\d+),", line)):
            progress(int(state[1]), int(state[2]))
    return errors or list(last)


def log_file(folder: Path) -> Path:
    """It starts with a command. Any other log.txt is the user's."""
    file = folder / "log.txt"
    return file if not file.exists() or starts_with(file, "$ ") else folder / "coppice_log.txt"


def execute(command: Sequence[str], folder: Path, progress: Progress) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # A session of its own keeps Ctrl-C from mpirun, which would kill the ranks before they have a checkpoint.
    with (
        log_file(folder).open("a", encoding="utf-8", errors="replace") as log,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout is not None
        print("$", shlex.join(command), file=log, flush=True)
        try:
            try:
                explanation = follow(process.stdout, log, progress)
            except BaseException:
                process.send_signal(signal.SIGUSR1)
                follow(process.stdout, log, progress is True)
                raise
            status = process.wait()
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait()
    if status != 0:
        raise RunError("\n".join(explanation) or f"{command[0]} ended with the status {status}", status, folder)


def run(
    scenario: Scenario,
    output: PathLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    app: PathLike | None = None,
    ranks: int = 1,
    threads: int | None = None,
    device: str = "auto",
    restart: bool | PathLike = False,
    overwrite: bool = False,
    launcher: Sequence[str] | None = None,
    progress: Progress = True,
) -> Results:
    """Runs a scenario, given as a TOML file or as a dict, and opens its results.

    output: the results folder. Default: `results/` and the file's name, or `results/scenario`.
    overrides: values by dotted key, as for `--set`.
    app: a name such as "flow", or the path of a program. Default: the bundled app that the scenario is for.
    restart: True for the newest checkpoint in `output`, or a checkpoint, or a folder of them.
    overwrite: discards the earlier results in `output`, which are otherwise moved to a numbered folder beside it.
    launcher: a command that takes `-n RANKS`. Default: `mpirun --bind-to none` for several ranks.
    progress: True prints the app's messages. A function is called with the step and the number of steps.

    Raises RunError if the app fails. Ctrl-C stops it at a checkpoint, and a second one at once.
    """
    if ranks < 1:
        raise ValueError(f"ranks must be at least 1, not {ranks}")
    overrides = overrides or {}
    name = "scenario" if isinstance(scenario, Mapping) else Path(scenario).stem
    folder = Path(Path("results", name) if output is None else output).absolute()
    if launcher is None and ranks > 1:
        launcher = ["mpirun", "--bind-to", "none"]
    program = [*([*launcher, "-n", str(ranks)] if launcher else []), find_app(app or app_of(scenario, overrides))]
    options = ["--output", str(folder), "--device", device]
    options += [] if threads is None else ["--threads", str(threads)]
    options += ["--overwrite"] if overwrite else []
    for key, value in overrides.items():
        options += ["--set", assignment(key, value, isinstance(scenario, Mapping))]
    if restart:
        options += ["--restart"] if restart is True else ["--restart", str(Path(restart).absolute())]

    with ExitStack() as cleanup:
        if isinstance(scenario, Mapping):
            text = tomli_w.dumps(plain(scenario, paths_from_here=True))
            folder.mkdir(parents=True, exist_ok=True)
            # Within the results, which all nodes see.
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder))
            scenario = Path(scratch, "scenario.toml")
            scenario.write_text(text, encoding="utf-8")
        execute([*program, str(Path(scenario).absolute()), *options], folder, progress)
    return Results(folder)
