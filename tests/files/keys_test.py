"""Holds the manual's tables of keys against the keys that the apps accept, both ways.

The manual's side is the first column of every table headed `key`. Its keys belong to the TOML table that the heading
above names, as in "## `[fluid]`", or that the header names, as in "key of `body.voxels`". `a = { b, c }` and `a.b` name
keys further down. The code's side is what an app lists when it refuses an unknown key in that TOML table.
"""

import re
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

from apps import BIN, run_app

DOCS = Path(__file__).resolve().parents[2] / "docs"
STRANGER = "qqqqqqqqqqqq"
# Tables whose keys the user names.
FREE = {("parameters",), ("table",), ("scalar",)}
FACES = {f"{axis}_{end}" for axis in "xyz" for end in ("min", "max")}
DOMAIN = {"max": [8, 8, 8], "spacing": 1}


class Manual:
    """The keys of each TOML table by its path, and the paths of those that come in lists."""

    def __init__(self, *texts):
        self.keys = defaultdict(set)
        self.lists = set()
        for text in texts:
            self.read(text)

    def read(self, text):
        section, table = (), None
        for line in re.sub(r"```.*?```", "", text, flags=re.DOTALL).splitlines():
            if line.startswith("#"):
                heading = re.match(r"#+ `(\[+)([\w.]+)\]", line)
                section = self.add((), *heading.group(2, 1)) if heading else ()
            if not line.startswith("|"):
                table = None
            elif header := re.match(r"\| key(?: of `(\[*)([\w.]+)\]*`)? \|", line):
                table = self.add((), *header.group(2, 1)) if header[2] else section
            elif table is not None:
                for span in re.findall(r"`([^`]+)`", line.split("|")[1]):
                    brackets, name, inner = re.match(r"(\[*)([\w.]+)\]*(?: = \{(.*)\})?", span).groups("")
                    path = self.add(table, name, brackets)
                    for key in re.findall(r"\w+", inner):
                        self.add(path, key)

    def add(self, path, dotted, brackets=""):
        for key in dotted.split("."):
            self.keys[path].add(key)
            path = (*path, key)
        if brackets == "[[":
            self.lists.add(path)
        return path


def page(name, heading=None):
    """A page, or its part from a heading to the next of that level or a higher one."""
    text = (DOCS / name).read_text()
    if heading is None:
        return text
    level = heading.index(" ")
    return heading + re.split(rf"^#{{1,{level}}} ", text.split(f"\n{heading}\n")[1], flags=re.MULTILINE)[0]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else repr(value)


class Keys(unittest.TestCase):
    def accepted(self, app, scenario):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "case.toml"
            file.write_text("".join(f"{key} = {toml(value)}\n" for key, value in scenario.items()))
            errors = run_app(app, file, "--check").stderr
        self.assertRegex(errors, rf'unknown key "\S*{STRANGER}"; expected')
        return set(re.findall(r'"(\w+)"', errors.partition("; expected")[2]))

    def check(self, app, manual, scenario, needs=None, fields=("q",)):
        """`scenario` is valid. `needs` has, by path, what an entry must hold before the app reads that far."""

        def with_stranger(table, path, depth=0):
            if depth == len(path):
                return table | {STRANGER: 1}
            key = {"NAME": fields[0], "FACE": "x_min"}.get(path[depth], path[depth])
            inner = with_stranger(table.get(key, {}), path, depth + 1)
            if path[: depth + 1] in manual.lists:
                inner = [(needs or {}).get(path, {}) | inner]
            return table | {key: inner}

        for path, keys in manual.keys.items():
            if path in FREE:
                continue
            with self.subTest(app=app, table=".".join(path)):
                documented = set().union(*({"NAME": fields, "FACE": FACES}.get(key, [key]) for key in keys))
                accepted = self.accepted(app, with_stranger(scenario, path))
                self.assertEqual(accepted - documented, set(), "the manual lacks these keys")
                self.assertEqual(documented - accepted, set(), "the app refuses these keys")

    def test_flow(self):
        ball = {"sphere": {"center": [4, 4, 4], "radius": 2}}
        scenario = {"domain": DOMAIN, "fluid": {"viscosity": 1}, "run": {"steps": 1}}
        needs = {("body", "spin"): ball, ("refine", "box"): {"level": 1}}
        pages = (
            "scenarios.md",
            "bodies.md",
            "boundaries.md",
            "tables.md",
            "heat.md",
            "zones.md",
            "rheology.md",
            "fields-from-files.md",
            "refinement.md",
            "tunnel.md",
        )
        self.check("flow", Manual(*map(page, pages)), scenario, needs)

    @unittest.skipUnless((BIN / "coppice-sparse").exists(), "needs a BLAS")
    def test_sparse(self):
        self.check("sparse", Manual(page("sparse.md")), {})

    def test_apps_with_fields(self):
        tables = ("[[probe]]", "[[picture]]", "[[extract]]")
        shared = [page("bodies.md", "## `[domain]`"), *(page("scenarios.md", f"## `{table}`") for table in tables)]
        for app, fields, own in (
            ("heat", ["temperature"], {"diffusivity": 1}),
            ("gray-scott", ["u", "v"], {"diffusivity_u": 1, "diffusivity_v": 1, "feed": 0, "kill": 0}),
            ("wave", ["displacement", "velocity"], {"speed": 1}),
        ):
            manual = Manual(page("apps.md", "## Keys of every app"), page("apps.md", f"### `coppice-{app}`"), *shared)
            # The manual says in words that these do not apply.
            manual.keys["probe",].remove("average")
            if app == "wave":
                manual.keys[()].remove("refine")
                manual.keys["boundary", "FACE"] = {"displacement"}
            scenario = {"domain": DOMAIN, "run": {"steps": 1}, app.replace("-", "_"): own}
            self.check(app, manual, scenario, fields=fields)


if __name__ == "__main__":
    unittest.main()
