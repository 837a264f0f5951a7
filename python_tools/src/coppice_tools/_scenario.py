"""Scenarios and their overrides, between Python's values and TOML."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from ._errors import FileError
from ._files import PathLike

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Scenario = PathLike | Mapping[str, Any]

PATH_KEYS = ("mesh", "file", "run", "start_from", "path", "initial_potential")
APP_OF_TABLE = {
    "fluid": "flow",
    "tunnel": "flow",
    "heat": "heat",
    "gray_scott": "gray-scott",
    "wave": "wave",
    "input": "sparse",
}
SCRATCH_PREFIX = ".coppice-"


def parse(text: str, file: Path) -> dict[str, Any]:
    try:
        return dict(tomllib.loads(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError as error:
        raise FileError(file, str(error)) from error


def plain(value: Any, paths_from_here: bool, key: str = "") -> Any:
    """Has only TOML's types. A `Path` becomes absolute, and with `paths_from_here` so does the text of a path's key."""
    if isinstance(value, os.PathLike) or (paths_from_here and key in PATH_KEYS and isinstance(value, str)):
        return str(Path(value).absolute())
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        # A parameter may have any name, and its text is an expression.
        return {name: plain(item, paths_from_here and key != "parameters", name) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, paths_from_here) for item in value]
    return value


def inline(value: Any) -> str:
    """A plain value as one line of TOML."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)} = {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip()


def assignment(key: str, value: Any, paths_from_here: bool) -> str:
    """For `--set`."""
    is_text = key.startswith("parameters.")
    return f"{key}={inline(plain(value, paths_from_here and not is_text, key.rpartition('.')[2]))}"


def app_of(scenario: Scenario, overrides: Mapping[str, Any]) -> str:
    """From the table that only one app has. A file is only searched, as its faults are the app's to explain."""
    if isinstance(scenario, Mapping):
        tables = set(scenario)
    else:
        text = Path(scenario).read_text(encoding="utf-8-sig", errors="replace")
        top_level = re.split(r"(?m)^\s*\[(?=\[?\s*[A-Za-z])", text)[0]
        tables = {*re.findall(r"(?m)^\s*\[\s*(\w+)", text), *re.findall(r"(?m)^\s*(\w+)\s*[.=]", top_level)}
    tables |= {key.partition(".")[0] for key in overrides}
    for table, app in APP_OF_TABLE.items():
        if table in tables:
            return app
    raise ValueError(f"the scenario has none of the tables {', '.join(APP_OF_TABLE)}, so name its program with app=")


def without_scratch_file(message: str) -> str:
    """A line number in the file that a dict was written to tells its author nothing."""
    return re.sub(rf"^(\w+: )?.*/{re.escape(SCRATCH_PREFIX)}\w+/scenario\.toml(:\d+)*: ", r"\1", message)
