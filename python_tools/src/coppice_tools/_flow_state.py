"""Physical fields from a flow's stored state, as docs/formats.md defines them."""

from collections.abc import Callable, Collection, Mapping
from itertools import product

import numpy as np

from ._fields import Array, Box

# The stored field that one follows from, and the function of its values and their cells.
Recipe = tuple[str, Callable[[Array, Box], Array]]


def directions(count: int) -> Array:
    """Of D2Q9, D3Q19 or D3Q27, with x running fastest."""
    cube = np.array([step[::-1] for step in product((-1, 0, 1), repeat=3)])
    return np.asarray(cube[cube[:, 2] == 0] if count == 9 else cube[(cube**2).sum(1) <= (2 if count == 19 else 3)])


def recipes(stored: Collection[str], values: Mapping[str, Array]) -> dict[str, Recipe]:
    if "run.fluid" not in values:
        return {}
    spacing, time_step = values["run.grid"][3:]
    density = values["run.fluid"][0]
    # The lattice carries the pressure less a datum, whose gradient balances that part of the acceleration.
    (level,), origin, gradient = np.split(values.get("pressure_datum", np.zeros(7)), [1, 4])
    acceleration = values["run.fluid"][1:] - gradient / density
    speed_unit = spacing / time_step
    pressure_unit = density * speed_unit**2 / 3
    has_moments = "moments" in stored

    def velocity(state: Array, box: Box) -> Array:
        on_lattice = state[..., 1:4] / (1 + state[..., :1]) if has_moments else state @ directions(state.shape[-1])
        half_step = acceleration * time_step / 2 ** (box.level + 1)
        is_fluid = state.any(-1, keepdims=True)
        return np.asarray(on_lattice * speed_unit + half_step * is_fluid, state.dtype)

    def with_datum(excess: Array, box: Box, at_origin: float) -> Array:
        cells = box.first + np.moveaxis(np.indices(excess.shape[:3]), 0, -1)[..., ::-1]
        centers = values["run.grid"][:3] + (cells + 0.5) * spacing / 2**box.level
        return np.asarray(excess * pressure_unit + at_origin + (centers - origin) @ gradient[:, None])

    def pressure(state: Array, box: Box) -> Array:
        excess = state[..., :1] if has_moments else state.sum(-1, float, keepdims=True)
        return np.asarray(with_datum(excess, box, level), state.dtype)

    source = "moments" if has_moments else "populations"
    found: dict[str, Recipe] = {"velocity": (source, velocity), "pressure": (source, pressure)}

    def above(base: float) -> Callable[[Array, Box], Array]:
        return lambda state, _: base + state[..., :1]

    def divided(count: float) -> Callable[[Array, Box], Array]:
        return lambda sums, _: sums / count

    if "heat" in stored:
        found["temperature"] = "heat", above(values["heat_base"][0])
    for name in (field.removeprefix("scalar.") for field in stored if field.startswith("scalar.")):
        found[name] = f"scalar.{name}", above(values[f"scalar_base.{name}"][0])
    for name in list(found):
        if len(count := values.get(f"average_scalar_{name}_samples", np.zeros(0))):
            found[f"average_{name}"] = f"average_scalar_{name}_sums", divided(count[0])
    if "average_sums" in stored and len(samples := values["average_samples"]):
        found["average_velocity"] = "average_sums", lambda sums, _: sums[..., :3] * speed_unit / samples[0]
        mean_level = values.get("average_level", [0])[0] / samples[0]
        found["average_pressure"] = (
            "average_sums",
            lambda sums, box: with_datum(sums[..., 3:] / samples[0], box, mean_level),
        )
    return found
