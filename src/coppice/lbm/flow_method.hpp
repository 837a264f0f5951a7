#pragma once

#include <cstdint>

// The choices of how a flow is computed and stored.
namespace coppice::lbm {

enum class Precision : std::uint8_t {
  fp32,
  fp64,
  fp16  ///< Computes in fp32, and stores 16-bit fixed point. A cell that leaves its range counts as diverged.
};

/// `cumulant` runs on ten moments a cell, and the others on populations.
enum class CollisionModel : std::uint8_t { cumulant, bgk, trt, mrt };

/// `d2q9` is for a 2-D flow. The cumulant collision cannot take `d3q19`.
enum class Lattice : std::uint8_t { d3q27, d3q19, d2q9 };

/// Which cells have populations, and how many copies the moments have. It does not show in the results.
enum class Storage : std::uint8_t {
  automatic,  ///< `fluidCells` where much of the blocks is solid, and otherwise `allCells`.
  allCells,
  fluidCells,  ///< For populations.
  compact      ///< For moments on a uniform grid: little more than one copy, in place of two.
};

enum class SubgridModel : std::uint8_t {
  smagorinsky,
  qr  ///< Verstappen's. It vanishes in laminar shear, and in any plane flow.
};

enum class WallScheme : std::uint8_t {
  interpolated,  ///< Bounce-back from where each link meets the surface.
  halfway        ///< Bounce-back from the faces of solid cells.
};

}  // namespace coppice::lbm
