#pragma once

#include "coppice/field/detail/block_table.hpp"
#include "coppice/lbm/cells/cover_view.hpp"
#include "coppice/lbm/walls/wall_rules.hpp"

namespace coppice::lbm::detail {

/// The cut links of a cell, and its index among the linked cells.
struct CutLinks {
  std::int64_t index = -1;
  DirectionSet directions = 0;
};

/// Half the difference across a cell of `beside(d)`, which is the velocity a step away. Where a level ends, it is
/// one-sided, and of second order if `isFluid` holds for two cells in the other direction.
template <class T, class Beside, class IsFluid>
COPPICE_KERNEL Vector3<T> derivativeAlong(const Direction& d, const Vector3<T>& u, bool endsAhead, bool endsBehind,
                                          const Beside& beside, const IsFluid& isFluid) {
  if (!endsAhead && !endsBehind) return (beside(d) - beside(-d)) * T(0.5);
  if (endsAhead && endsBehind) return {};
  const Direction inwards = endsAhead ? -d : d;
  Vector3<T> slope = beside(inwards) - u;
  if (isFluid(inwards) && isFluid(inwards + inwards)) slope = slope * T(2) - (beside(inwards + inwards) - u) * T(0.5);
  return endsAhead ? -slope : slope;
}

/// Writes the vorticity or the Q-criterion of a box, in the order of `CellData::read`. `Around` has
///   entry(slot), isFluid(address), linksOf(address)   for a block's own cells
///   velocityAt(address)                               for the layer around it too, with mirror images beyond faces
template <class T, class Around>
struct ReadRotation {
  Around around;
  WallView<T> walls;
  CoverView cover;
  CellInterval known;  ///< The domain, with a layer more except at the faces that set the pressure.
  bool isVorticity;
  T unit;
  CellBox box;
  T* values;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellAddress a = box.at(item);
    std::array<Vector3<T>, 3> gradient{};
    if (around.isFluid(a)) {
      const CutLinks cut = around.linksOf(a);
      const Vector3<T> u = around.velocityAt(a);
      COPPICE_NO_UNROLL_ON_GPU
      for (int axis = 0; axis < 3; ++axis)
        gradient[axis] = derivative(a, cut, u, Direction{axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0});
    }
    const Vector3<T>& dx = gradient[0];
    const Vector3<T>& dy = gradient[1];
    const Vector3<T>& dz = gradient[2];
    if (isVorticity) {
      reinterpret_cast<Vector3<T>*>(values)[item] = Vector3<T>{dy.z - dz.y, dz.x - dx.z, dx.y - dy.x} * unit;
      return;
    }
    // Q = (|rotation|² - |strain|²) / 2 = -(∂u_i/∂x_j) (∂u_j/∂x_i) / 2.
    values[item] =
        (T(-0.5) * (dx.x * dx.x + dy.y * dy.y + dz.z * dz.z) - (dx.y * dy.x + dx.z * dz.x + dy.z * dz.y)) * unit;
  }

  COPPICE_KERNEL Vector3<T> derivative(const CellAddress& a, const CutLinks& cut, const Vector3<T>& u,
                                       const Direction& along) const {
    const BlockEntry& block = around.entry(a.slot);
    const auto isOpen = [&](const Direction& d) {
      return !known.contains(block.origin + (a.cell + d).template as<std::int64_t>());
    };
    const auto ends = [&](const Direction& d) { return isOpen(d) || cover.endsAt(a.slot, block.regionOf(a.cell + d)); };
    const auto beside = [&](const Direction& d) {
      return dot(d, d) == 1 && holds(cut.directions, directionIndex(d))
                 ? velocityBeyond(walls, cut.index, cut.directions, directionIndex(d), u)
                 : around.velocityAt({a.slot, a.cell + d});
    };
    // At a face of the domain, the blocks must not show.
    const bool mayLookFar = cut.directions == 0 && !isOpen(along) && !isOpen(-along);
    const auto isFluid = [&](const Direction& d) {
      return mayLookFar && block.regionOf(a.cell + d) == Direction() && around.isFluid({a.slot, a.cell + d});
    };
    return derivativeAlong(along, u, ends(along), ends(-along), beside, isFluid);
  }
};

}  // namespace coppice::lbm::detail
