"""Runs an app on more and more ranks, and writes a table and plots of how its speed scales."""

import argparse
import math
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from validation.main import positive

from .earlier import move_study_aside
from .growth import grown_domain, read_domain
from .launcher import Launcher, StudyError
from .model import Machine, projection
from .study import Point, Study, load


def non_negative_real(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be finite, and not negative")
    return float(text)


def positive_real(text: str) -> float:
    if non_negative_real(text) == 0:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)


def key_and_count(text: str) -> tuple[str, int]:
    key, _, count = text.partition("=")
    return key, positive(count)


def add_study_options(parser: argparse.ArgumentParser, mode: str) -> None:
    add = parser.add_argument
    add("program", help="any app, such as build/bin/coppice-flow")
    add("scenario")
    add("--ranks", type=positive, nargs="+", required=True, metavar="N")
    add("--threads", type=positive, default=1, help="of each rank; default: 1")
    add("--device", choices=["cpu", "gpu"], default="cpu", help="default: cpu")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="goes to the app")
    add("--launcher", choices=["mpirun", "srun"], default="mpirun", help="default: Open MPI's mpirun")
    add("--launcher-options", type=shlex.split, default=[], metavar="TEXT", help="as in --launcher-options='-x NAME'")
    add("--bind", choices=["core", "hwthread", "none"], default="core", help="what a thread gets; default: core")
    add("--repeats", type=positive, default=1, help="of each run, of which the median counts; default: 1")
    add("--output", type=Path, default=Path(f"results/{mode}_scaling"), help="default: %(default)s")
    add("--overwrite", action="store_true", help="do not move an earlier study in that folder aside")
    if mode == "weak":
        add("--independent", action="store_true", help="also time as many runs of one rank at once")
        growth = parser.add_mutually_exclusive_group().add_argument
        growth("--grow", choices=["x", "y", "z", "xy", "xz", "yz", "xyz"], default="xyz", help="default: xyz")
        growth("--scale", type=key_and_count, action="append", metavar="KEY=N", help="set KEY to N times the ranks")
    parser.set_defaults(action=run_study, mode=mode, independent=False)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    measured = parser.add_argument_group("measured, for one rank and step").add_argument
    measured("--glups", type=positive_real, required=True, help="the speed of one GPU alone")
    measured("--bytes", type=positive_real, required=True, help="sent in a run on several ranks")
    measured("--ghost-cells", type=positive, required=True, help="that those bytes fill")
    measured("--pack-us", type=non_negative_real, required=True, help="to pack and unpack them")
    measured("--staging-us", type=non_negative_real, required=True, help="to copy them to the host and back")
    add = parser.add_argument_group("assumed").add_argument
    add("--latency-us", type=non_negative_real, default=2, help="of a message; default: %(default)s")
    add("--network-gbs", type=positive_real, default=25, help="GB/s out of each GPU; default: %(default)s")
    add("--weak-edge", type=positive, default=512, help="of each GPU's cube of cells; default: %(default)s")
    add("--strong-edge", type=positive, default=1024, help="of the whole cube; default: %(default)s")
    add("--gpus", type=positive, nargs="+", default=[2, 8, 64, 256, 1024], metavar="N", help="default: %(default)s")
    parser.set_defaults(action=print_model)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_subparsers(required=True, metavar="MODE").add_parser
    add_study_options(add("weak", help="the scenario is one rank's share, and grows with the ranks"), "weak")
    add_study_options(add("strong", help="all rank counts run the same scenario"), "strong")
    add_model_options(add("model", help="project the efficiency on many GPUs; it runs nothing"))
    plot = add("plot", help="draw a stored study; needs Matplotlib")
    plot.add_argument("output", type=Path, metavar="FOLDER")
    plot.set_defaults(action=plot_study)
    return parser


def as_options(overrides: Iterable[str]) -> list[str]:
    return [word for override in overrides for word in ("--set", override)]


def choose_growth(options: argparse.Namespace, launcher: Launcher) -> Callable[[int], list[str]]:
    """Gives the app's further options for a rank count."""
    if options.mode == "strong":
        return lambda _: []
    if options.scale:
        return lambda ranks: as_options(f"{key}={count * ranks}" for key, count in options.scale)
    # Only the app knows its defaults, and the domain that a voxel image implies.
    folder = options.output / "one_step"
    launcher.together(1, as_options(["run.steps=1"]), folder)
    domain = read_domain(folder / "scenario.toml")
    return lambda ranks: as_options(grown_domain(domain, ranks, options.grow))


def measure(options: argparse.Namespace, launcher: Launcher, growth: Callable[[int], list[str]], ranks: int) -> Point:
    summaries, sums = [], []
    # In turns, so that a change in the machine's load meets both.
    for _ in range(options.repeats):
        summaries.append(launcher.together(ranks, growth(ranks), options.output / f"ranks_{ranks}"))
        if options.independent:
            runs = launcher.apart(ranks, growth(1), options.output / f"independent_{ranks}")
            sums.append(sum(run["mlups"] for run in runs))
    middle = (options.repeats - 1) // 2
    return Point(sorted(summaries, key=lambda each: each["mlups"])[middle], sorted(sums)[middle] if sums else None)


def run_study(options: argparse.Namespace) -> None:
    command = [options.program, options.scenario, "--device", options.device, "--threads", str(options.threads)]
    command += as_options(options.set)
    launcher = Launcher(options.launcher, options.launcher_options, options.bind, options.threads, command)
    if not options.overwrite and (aside := move_study_aside(options.output)):
        print(f"note: the earlier study is now in {aside}", file=sys.stderr)
    growth = choose_growth(options, launcher)
    study = Study(options.mode, [])
    for ranks in sorted(set(options.ranks)):
        study.points.append(measure(options, launcher, growth, ranks))
        study.save(options.output)
        print(f"{ranks}: {study.points[-1].mlups:.4g} MLUPS", file=sys.stderr, flush=True)
    print(study.table())
    print(f"\ntable: {options.output / 'scaling.csv'}")
    try:
        plot_study(options)
    except ImportError:
        print(f"The plots need Matplotlib. Where it is installed, run: utilities/scaling plot {options.output}")


def plot_study(options: argparse.Namespace) -> None:
    from .plots import draw

    draw(load(options.output), options.output)
    print(f"plots: {options.output / '*.png'}")


def print_model(options: argparse.Namespace) -> None:
    machine = Machine(
        cells_per_second=options.glups * 1e9,
        bytes_per_ghost_cell=options.bytes / options.ghost_cells,
        pack_seconds_per_byte=options.pack_us * 1e-6 / options.bytes,
        staging_seconds_per_byte=options.staging_us * 1e-6 / options.bytes,
        latency_seconds=options.latency_us * 1e-6,
        network_bytes_per_second=options.network_gbs * 1e9,
    )
    print(projection(machine, options.gpus, options.weak_edge, options.strong_edge))


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    try:
        options.action(options)
    except StudyError as error:
        parser.exit(1, f"error: {error}\n")
    except (OSError, ImportError, ValueError) as error:
        parser.exit(2, f"error: {error}\n")
    return 0
