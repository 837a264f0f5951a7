"""CMake refuses includes that go against the order of modules and folders. Usage: boundaries_test.py CMAKE"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RULES = Path(__file__).resolve().parents[1] / "cmake/Boundaries.cmake"
CMAKE = sys.argv.pop(1)
CHECKS = """
file(GLOB_RECURSE sources *)
coppice_check_modules("${sources}" "core;m")
coppice_check_folders(m "low;left+right")
coppice_keep_from_kernels(m/problem.hpp)
"""
SOUND = {
    "problem.hpp": "m/left/a.hpp",
    "low/a.hpp": "core/a.hpp",
    "left/a.hpp": "m/low/a.hpp",
    "left/k.cu": "m/left/a.hpp",
}


def complaint(changes):
    """What CMake says of a sound module with these changes, each a file and the header that it includes."""
    with tempfile.TemporaryDirectory() as root:
        module = Path(root, "src/coppice/m")
        for name, header in {**SOUND, **changes}.items():
            (module / name).parent.mkdir(parents=True, exist_ok=True)
            (module / name).write_text(f'#include "coppice/{header}"\n')
        (module.parent / "core").mkdir()
        (module.parent / "core/a.hpp").touch()
        script = Path(root, "check.cmake")
        script.write_text(
            f'cmake_minimum_required(VERSION 3.22)\nset(PROJECT_SOURCE_DIR "{root}")\ninclude("{RULES}"){CHECKS}'
        )
        result = subprocess.run([CMAKE, "-P", script], cwd=module, capture_output=True, text=True, check=False)
        return " ".join(result.stderr.split())


class Boundaries(unittest.TestCase):
    def test_a_sound_module_passes(self):
        self.assertEqual(complaint({}), "")

    def test_each_kind_of_breach_is_named(self):
        self.assertIn("the module `app`", complaint({"low/b.hpp": "app/a.hpp"}))
        self.assertIn("`left`, which does not come before `low`", complaint({"low/b.hpp": "m/left/a.hpp"}))
        self.assertIn("`left`, which does not come before `right`", complaint({"right/b.hpp": "m/left/a.hpp"}))
        self.assertIn("a folder `heap`", complaint({"heap/b.hpp": "core/a.hpp"}))
        self.assertIn("kernels must not see", complaint({"low/a.hpp": "m/problem.hpp"}))


if __name__ == "__main__":
    unittest.main()
