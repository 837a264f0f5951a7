"""The discretisation error of a number, from its values on several grids."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

Behaviour = Literal["monotonic", "oscillatory", "divergent", "unchanged", "assumed"]

ROUND_OFF = 1e-12
HIGHEST_ORDER = 50.0


@dataclass(frozen=True)
class ErrorEstimate:
    value: float
    """On the finest grid."""
    error: float | None
    """The half-width of the band around `value` in which the exact one is expected. None if nothing bounds it."""
    extrapolated: float | None
    """To a spacing of zero. None unless the values converge monotonically."""
    order: float | None
    """As observed."""
    behaviour: Behaviour
    notes: tuple[str, ...] = ()
    """The reasons to distrust the estimate."""

    def __str__(self) -> str:
        text = f"{self.value:.6g}" + (", error unknown" if self.error is None else f" ± {self.error:.2g}")
        text += "" if self.extrapolated is None else f", extrapolated {self.extrapolated:.6g}"
        text += "" if self.order is None else f", observed order {self.order:.2f}"
        return "\n".join([text, *self.notes])


def observed_order(fine_ratio: float, coarse_ratio: float, growth: float) -> float | None:
    """The p for which the differences of h^p grow by `growth` from the finer pair of grids to the coarser one."""

    def growth_of(order: float) -> float:
        return math.expm1(order * math.log(coarse_ratio)) / -math.expm1(-order * math.log(fine_ratio))

    low, high = 1e-3, HIGHEST_ORDER
    if growth <= growth_of(low):
        return None
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if growth_of(middle) < growth else (low, middle)
    return low


def estimate_error(spacings: Iterable[float], values: Iterable[float], order: float = 2) -> ErrorEstimate:
    """Richardson's extrapolation and the grid convergence index, from the finest three grids.

    `order` is the method's own. The grids may come in any order, and need no constant ratio.
    """
    grids = sorted(zip(map(float, spacings), map(float, values), strict=True))
    h, f = [grid[0] for grid in grids], [grid[1] for grid in grids]
    if len(h) < 2 or not all(map(math.isfinite, h + f)) or h[0] <= 0 or len(set(h)) < len(h) or not order > 0:
        raise ValueError(f"an estimate needs finite values on two or more different, positive spacings, not {grids}")
    ratios = [coarse / fine for fine, coarse in pairwise(h[:3])]
    changes = [coarse - fine for fine, coarse in pairwise(f)]
    notes = ["The grids differ by a factor of under 1.2, so noise may pass for a trend."] if min(ratios) < 1.2 else []
    spread = max(f[:3]) - min(f[:3])

    def remainder(power: float) -> float:
        return float(changes[0] / (ratios[0] ** power - 1))

    if spread <= ROUND_OFF * abs(f[0]):
        return ErrorEstimate(f[0], spread, f[0], None, "unchanged", tuple(notes))
    if len(f) == 2:
        notes.append(f"Two grids cannot show convergence: the order {order:g} is assumed.")
        return ErrorEstimate(f[0], 3 * abs(remainder(order)), f[0] - remainder(order), None, "assumed", tuple(notes))
    if not (min(changes[:2]) > 0 or max(changes[:2]) < 0):
        fault = "two of them are equal" if 0 in changes[:2] else "they oscillate"
        notes.append(f"The values do not converge steadily: {fault}. The error is three times their spread.")
        return ErrorEstimate(f[0], 3 * spread, None, None, "oscillatory", tuple(notes))
    observed = observed_order(ratios[0], ratios[1], changes[1] / changes[0])
    if observed is None:
        notes.append("The values do not converge: their changes do not shrink with the spacing. Use finer grids.")
        return ErrorEstimate(f[0], None, None, None, "divergent", tuple(notes))

    is_asymptotic = abs(observed - order) <= 0.1 * order
    if not is_asymptotic:
        notes.append(f"The observed order is not within 10% of {order:g}, so the factor of safety is 3, not 1.25.")
    if any(change * changes[0] < 0 for change in changes[2:]):
        notes.append("With the coarser grids, the values do not converge monotonically.")
    # An order above the method's is luck, and would understate the error.
    error = (1.25 if is_asymptotic else 3) * abs(remainder(min(observed, order)))
    return ErrorEstimate(f[0], error, f[0] - remainder(observed), observed, "monotonic", tuple(notes))
