"""Coppice as other projects get it: installed, packaged and fetched. CTest runs each class, and sets the variables."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["COPPICE_BUILD"])
CMAKE = os.environ["CMAKE"]
JOBS = len(os.sched_getaffinity(0))
FIRST_TUTORIAL = SOURCE / "docs/tutorial/diffusion.cpp"
EXAMPLES = sorted(SOURCE.glob("apps/*/*.toml"))
# own_physics is an example to read, and is not installed.
APPS = {file.parent.name for file in SOURCE.glob("apps/*/CMakeLists.txt")} - {"own_physics"}
EXECUTABLES = sorted(f"coppice-{app}".replace("_", "-") for app in APPS)


class Workspace(unittest.TestCase):
    """Gives a class's tests one empty folder outside the tree."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="coppice café ")).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    @classmethod
    def call(cls, *command):
        """Runs a command that must succeed, and returns what it printed."""
        words = [str(word) for word in command]
        # With paths relative to the folder, ccache knows the compilations of earlier runs.
        environment = {**os.environ, "CCACHE_BASEDIR": str(cls.folder)}
        result = subprocess.run(words, cwd=cls.folder, env=environment, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise AssertionError(f"{shlex.join(words)} gave {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def copy_outside_project(self):
        project = shutil.copytree(SOURCE / "tests/package/outside", self.folder / "project")
        shutil.copy(FIRST_TUTORIAL, project / "diffuse.cpp")
        shutil.copy(FIRST_TUTORIAL.with_suffix(".toml"), project / "diffuse.toml")

    def build_outside_project(self, *options):
        self.call(CMAKE, "-S", "project", "-B", "build", *options)
        self.call(CMAKE, "--build", "build", "--parallel", JOBS)

    def check_library_user(self):
        self.assertIn("24 of 24 cells", self.call(os.environ["MPIEXEC"], "-n", 3, "build/bin/own-ranks"))

    def summary_of(self, scenario, *program):
        """Runs two steps of a scenario, or of each of its batches."""
        output = Path(tempfile.mkdtemp(dir=self.folder))
        batched = Path(scenario).parent.name == "sparse"
        self.call(*program, scenario, "--set", "coding.steps=2" if batched else "run.steps=2", "--output", output)
        summary = json.loads((output / "summary.json").read_text())
        self.assertIn(summary["steps"], range(2, 10_000, 2) if batched else [2])
        return summary

    def check_app(self):
        alone = self.summary_of("project/diffuse.toml", "build/bin/diffuse")
        shared = self.summary_of("project/diffuse.toml", os.environ["MPIEXEC"], "-n", 2, "build/bin/diffuse")
        self.assertEqual(alone["digest"], shared["digest"])


class Installed(Workspace):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.call(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved prefix")

    def test_an_outside_project_builds_and_runs(self):
        self.copy_outside_project()
        for file in SOURCE.glob("docs/tutorial/hartmann.*"):
            shutil.copy(file, self.folder / "project")
        self.build_outside_project(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertIn(f"Coppice_DIR:PATH={self.prefix}/", (self.folder / "build/CMakeCache.txt").read_text())
        self.check_library_user()
        self.check_app()
        self.check_flow_app()

    def check_flow_app(self):
        def digest_after(steps, output, *options, ranks=1):
            settings = (
                "--set",
                f"run.steps={steps}",
                "--set",
                "output.checkpoint=true",
                "--set",
                "domain.block=[12, 8]",
            )
            launcher = (os.environ["MPIEXEC"], "-n", ranks)
            self.call(*launcher, "build/bin/hartmann", "project/hartmann.toml", *settings, "--output", output, *options)
            return json.loads((self.folder / output / "summary.json").read_text())["digest"]

        whole = digest_after(60, "whole")
        self.assertNotEqual(digest_after(25, "parts", ranks=2), whole)
        self.assertEqual(digest_after(60, "parts", "--restart", ranks=3), whole)

    def test_executables_run_their_examples(self):
        for name in EXECUTABLES:
            self.assertIn("--device", self.call(self.prefix / "bin" / name, "--help"))
        for example in EXAMPLES:
            with self.subTest(example=example.name):
                app = example.parent.name
                scenario = self.prefix / "share/coppice/examples" / app / example.name
                self.summary_of(scenario, self.prefix / "bin" / f"coppice-{app}".replace("_", "-"))

    def test_nothing_names_the_checkout_or_the_first_prefix(self):
        files = [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.toml")]
        if os.environ["COPPICE_BUILD_TYPE"] == "Release":  # Debug information names the sources.
            files += self.prefix.glob("bin/*")
        places = [BUILD, self.folder / "first", *(SOURCE / part for part in ("src", "apps", "cmake", "tests"))]
        for file in files:
            content = file.read_bytes()
            self.assertEqual([place for place in places if bytes(place) in content], [], file)


class Archives(Workspace):
    def check_contents(self, names):
        wanted = [f"bin/{name}" for name in EXECUTABLES]
        wanted += [f"share/coppice/examples/{example.parent.name}/{example.name}" for example in EXAMPLES]
        wanted += [
            "share/coppice/examples/flow/ahmed_body.stl",
            "share/doc/coppice/LICENSE",
            "share/doc/coppice/docs/api.md",
            "include/coppice/coppice.hpp",
            "libcoppice_sweep.a",
            "cmake/Coppice/CoppiceConfig.cmake",
            "cmake/Coppice/CoppiceConfigVersion.cmake",
        ]
        self.assertEqual([path for path in wanted if not any(name.endswith(f"/{path}") for name in names)], [])

    def pack(self, generator, pattern):
        self.call(os.environ["CPACK"], "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder)
        (package,) = self.folder.glob(pattern)
        return package

    def test_the_archive_holds_everything(self):
        with tarfile.open(self.pack("TGZ", "*.tar.gz")) as archive:
            self.check_contents(archive.getnames())

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_debian_package_holds_everything_and_names_its_dependencies(self):
        package = self.pack("DEB", "*.deb")
        self.check_contents(self.call("dpkg-deb", "--contents", package).splitlines())
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for library in ("libvtk9", "libopenmpi", "libhdf5-openmpi", "libmuparser"):
            self.assertIn(library, depends)


class Fetched(Workspace):
    def make_repository(self):
        """Commits the working tree, so that the test sees changes that are not committed, and needs no .git."""
        repository = self.folder / "repository"
        for part in ("apps", "cmake", "docs", "src", "tests"):
            shutil.copytree(SOURCE / part, repository / part)
        shutil.copy(SOURCE / "CMakeLists.txt", repository)
        settings = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
        for command in (("init", "--initial-branch=main"), ("add", "."), ("commit", "--message=Test")):
            self.call("git", "-C", repository, *settings, *command)
        return repository

    def test_an_outside_project_builds_and_runs(self):
        self.copy_outside_project()
        options = [f"-DREPOSITORY={self.make_repository().as_uri()}", "-DCOPPICE_CUDA=OFF"]
        options += ["-DCMAKE_CXX_FLAGS=-O0", "-DCMAKE_UNITY_BUILD=ON"]  # For a quick build.
        if shutil.which("ccache"):
            options.append("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")

        def hide(*packages, hidden="ON"):
            return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}={hidden}" for package in packages]

        # The second build reuses the objects of the first.
        for_apps = ("VTK", "ZLIB", "PNG", "JPEG", "TIFF", "HDF5", "Boost", "tomlplusplus", "muparser", "nlohmann_json")
        self.build_outside_project(*options, "-DCOPPICE_BUILD_APPS=OFF", *hide("GTest", *for_apps))
        self.check_library_user()
        self.build_outside_project("-DCOPPICE_BUILD_APPS=ON", *hide(*for_apps, hidden="OFF"))
        self.check_app()

        # Coppice leaves the parent's build type, targets and installation alone.
        build = self.folder / "build"
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        self.assertEqual(sorted(path.name for path in build.glob("bin/*")), ["diffuse", "own-ranks"])
        self.assertEqual([*build.rglob("libcoppice_lbm.a"), *build.glob("CPack*")], [])
        self.call(CMAKE, "--install", build, "--prefix", self.folder / "prefix")
        self.assertFalse((self.folder / "prefix").exists())


def is_public(header):
    """Whether a header declares anything outside the detail namespace."""
    return set(re.findall(r"^namespace (\S+)", header.read_text(), re.MULTILINE)) != {"coppice::detail"}


class Headers(Workspace):
    root = SOURCE / "src/coppice"
    public = tuple(filter(is_public, [*root.glob("*.hpp"), *root.glob("*/*.hpp")]))

    def test_the_reference_lists_each_public_header(self):
        listed = re.findall(r"^\| `([\w/]+\.hpp)`", (SOURCE / "docs/api.md").read_text(), re.MULTILINE)
        self.assertCountEqual(listed, [str(header.relative_to(self.root)) for header in self.public])

    def test_each_public_header_compiles_alone(self):
        folders = [SOURCE / "src", *filter(None, os.environ["MPI_INCLUDES"].split(":"))]
        flags = ["-std=c++20", "-fsyntax-only", "-xc++", "-DOMPI_SKIP_MPICXX", "-DCOPPICE_HAS_CUDA=0"]
        flags += [f"-I{folder}" for folder in folders]
        with ThreadPoolExecutor(JOBS) as pool:
            list(pool.map(lambda header: self.call(os.environ["CXX"], *flags, header), self.public))


if __name__ == "__main__":
    unittest.main()
