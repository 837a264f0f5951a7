#pragma once

#include <cstdint>

#include "coppice/core/direction.hpp"
#include "coppice/device/kernel.hpp"
#include "coppice/field/field_options.hpp"

// What each cell holds for a scalar. docs/heat.md explains the method.
namespace coppice::lbm::detail {

/// The components of the state. Neighbours read all but the last.
struct ScalarState {
  static constexpr int value = 0;      ///< Its excess over a base.
  static constexpr int change = 1;     ///< Of the value in the last step.
  static constexpr int mass = 2;       ///< What has come through the cell's sides: an excess density.
  static constexpr int potential = 3;  ///< The fading sum over time of the mass's departure from the flow's density.
  static constexpr int remainder = 4;  ///< What rounding has kept out of the value.
  static constexpr int count = 5;
};

/// The components of the flow after its velocity.
struct Carrier {
  static constexpr int density = 3;
  static constexpr int eddyDiffusivity = 4;
};

/// A cell's sides are numbered as the domain's faces are. Bit `side` says that the same fluid or solid lies beyond it.
/// It is as wide as a float, so that the CPU's vectors hold as many of either; and a float can hold it.
using CellFlags = std::int32_t;
inline constexpr CellFlags fluidBit = 1 << 6;
inline constexpr CellFlags conductorBit = 1 << 7;
inline constexpr CellFlags materialBits = fluidBit | conductorBit;  ///< A cell with neither has no value.
inline constexpr CellFlags fluidLeafBit = 1 << 8;                   ///< Only these cells are advected.
/// Of a side with a wall that conducts.
constexpr CellFlags wallBit(int side) { return 1 << (9 + side); }

constexpr Direction directionOfSide(int side) {
  Direction direction;
  direction[side / 2] = side % 2 == 0 ? -1 : 1;
  return direction;
}

/// A scalar varies along z unless the domain is one cell deep.
constexpr int scalarAxes(const Cell& cells) { return cells.z == 1 ? 2 : 3; }

constexpr GhostLayers scalarGhostLayers(const Cell& cells) {
  return scalarAxes(cells) == 2 ? GhostLayers::planar(2) : GhostLayers(2);
}

/// All fields have one shape, so that one offset finds a neighbour in each.
inline FieldOptions scalarFieldOptions(const Cell& cells, int components) {
  return {.components = components, .ghostLayers = scalarGhostLayers(cells), .pitched = false};
}

}  // namespace coppice::lbm::detail
