#pragma once

#include <cstdint>

#include "coppice/lbm/cells/cell_address.hpp"

namespace coppice::lbm::detail {

/// A side of a fluid cell through which a scalar or fluid passes, other than to a fluid leaf of its level.
/// Insulated walls have none.
struct ScalarLink {
  enum class Passage : std::uint8_t {
    closed,
    driven,  ///< The velocity is prescribed.
    free     ///< The pressure is.
  };
  enum class Kind : std::uint8_t {
    nothing,
    value,
    flux,
    conductor,  ///< To a cell of a body that conducts.
    sheet,      ///< Through such a body, where it is too thin to hold a cell.
    coarser,
    finer  ///< One for each of the finer cells.
  };

  CellAddress cell;
  int side = 0;
  Passage passage = Passage::closed;
  Kind kind = Kind::nothing;
  /// With a flux, the area of wall that it stands for. From a finer cell, that cell's volume. Otherwise the conductance
  /// over the fluid's diffusivity, which to a wall is one over its distance in cells.
  double weight = 0;
  std::int64_t place = 0;  ///< Among the prescribed values, or in the mailboxes of its kind.
};

/// A fluid cell that touches several cells of conductors also conducts between them. This is that conductance for one
/// link, from the weights of all.
constexpr double bypassOf(double weight, double weights) { return weight * (weights - weight) / weights; }
/// That of a gap of half a cell. More comes only from a centre that nearly lies on a surface, and would be unstable.
inline constexpr double mostBypass = 2;

/// What a coarse cell tells a fine one beside it, of the two fine cells that would lie in it.
struct CoarseSide {
  double value;  ///< Its own.
  double near, far;
  double besideWall;  ///< What both gain by a slope that nothing limits.
  double change;
  double correction;
  double momentumRise;  ///< Of the momentum into it, from the fine cell's centre to their side.
};

/// What a fine cell has given a coarse one in the latter's step, as in `CellBalance`.
struct FineSide {
  double heat, mass;
};

}  // namespace coppice::lbm::detail
