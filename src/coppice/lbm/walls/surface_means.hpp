#pragma once

#include <array>
#include <span>
#include <vector>

#include "coppice/comm/communicator.hpp"
#include "coppice/device/detail/buffer.hpp"
#include "coppice/device/kernel.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

/// The sums of one linked cell's samples, in lattice units.
struct SurfaceSums {
  enum Place : std::uint8_t { samples, excessDensity, shearMagnitude, shearStress, force = shearStress + 3, count = 9 };

  COPPICE_KERNEL void add(Place first, const Point& vector) {
    for (int axis = 0; axis < 3; ++axis) values[first + axis] += vector[axis];
  }
  double mean(Place place) const { return values[place] / values[samples]; }
  Point meanVector(Place first) const {
    return Point{values[first], values[first + 1], values[first + 2]} / values[samples];
  }

  std::array<double, count> values{};
};

/// Those of a rank's linked cells on one level. Empty if the problem keeps none.
class SurfaceMeans {
 public:
  struct Entry {
    Cell cell;
    SurfaceSums sums;
  };

  SurfaceMeans() = default;
  /// `cells` are in global indices.
  SurfaceMeans(std::vector<Cell> cells, Device device);

  Buffer<SurfaceSums>& sums() { return sums_; }
  std::size_t bytes() const { return sums_.bytes(); }
  void clear();
  void registerState(StateRegistry& registry);

  /// Of the cells that have samples.
  std::vector<Entry> entries() const;
  /// Takes over those of the level before a regrid, from any rank. Collective.
  void adopt(std::span<const Entry> earlier, const Communicator& ranks);

 private:
  std::vector<Cell> cells_;
  Buffer<SurfaceSums> sums_;
};

}  // namespace coppice::lbm::detail
