#pragma once

#include "coppice/device/detail/atomic.hpp"
#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/cells/input_view.hpp"
#include "coppice/lbm/physics/mixing_length.hpp"
#include "coppice/lbm/physics/viscosity_model.hpp"

// The nearest point of a modelled wall spreads from cell to cell, and so needs no more than one ghost layer.
namespace coppice::lbm::detail {

/// What a cell knows of that point: the components of a field.
struct Foot {
  static constexpr int components = 5;
  static constexpr float solid = -1;

  Vector3<float> offset;  ///< From the point to the cell.
  float mark = 0;         ///< 0 if none is known yet, `solid`, or else 1 plus the roughness length.
  bool isOnFace = false;

  COPPICE_KERNEL static Foot in(const ForestView<const float>& field, int slot, const Vector3<int>& cell) {
    const auto part = [&](int k) { return field(slot, cell.x, cell.y, cell.z, k); };
    const float mark = part(3);
    return mark > 0 ? Foot{{part(0), part(1), part(2)}, mark, part(4) != 0} : Foot{{}, mark};
  }

  COPPICE_KERNEL void put(const ForestView<float>& field, const CellAddress& a) const {
    const std::array<float, components> parts{offset.x, offset.y, offset.z, mark, isOnFace ? 1.0F : 0.0F};
    for (int k = 0; k < components; ++k) field(a.slot, a.cell.x, a.cell.y, a.cell.z, k) = parts[k];
  }

  COPPICE_KERNEL bool replaces(const Foot& other) const {
    return mark > 0 && other.mark != solid &&
           (other.mark == 0 || dot(offset, offset) < dot(other.offset, other.offset));
  }
};

struct PlacedFoot {
  CellAddress address;
  Foot foot;
};

/// No two items have the same cell.
struct PlaceFeet {
  ForestView<float> field;
  ForestView<const float> known;
  const PlacedFoot* feet;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const auto [address, foot] = feet[i];
    if (foot.mark == Foot::solid || foot.replaces(Foot::in(known, address.slot, address.cell)))
      foot.put(field, address);
  }
};

struct SpreadFeet {
  ForestView<const float> from;
  ForestView<float> to;
  bool isFlat;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const CellAddress a = addressOf(cell);
    Foot nearest = Foot::in(from, a.slot, a.cell);
    for (int d = isFlat ? 9 : 0; d < (isFlat ? 18 : directionCount); ++d) {
      Foot foot = Foot::in(from, a.slot, a.cell + directionAt(d));
      foot.offset -= directionAt(d).as<float>();
      if (foot.replaces(nearest)) nearest = foot;
    }
    if (nearest.mark != 0) nearest.put(to, a);
  }
};

/// Each cell also writes the ghosts that lie next to it. Those beyond a face mirror the domain.
template <class T>
struct WriteMixing {
  ForestView<const float> feet;
  InputView<T> inputs;
  const BlockEntry* blocks;
  CellInterval known;      ///< The domain, with a layer beyond its periodic faces.
  Vector3<int> hasGhosts;  ///< 0 or 1.
  MixingLength onBodies, onFaces;
  std::int64_t* isReached;  ///< By slot.

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    const CellAddress a = addressOf(cell);
    const BlockEntry& block = blocks[a.slot];
    Vector3<int> first = a.cell;
    Vector3<int> last = a.cell;
    for (int axis = 0; axis < 3; ++axis) {
      if (a.cell[axis] == 0) first[axis] -= hasGhosts[axis];
      if (a.cell[axis] + 1 == block.size[axis]) last[axis] += hasGhosts[axis];
    }
    for (int z = first.z; z <= last.z; ++z) {
      for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) write({a.slot, {x, y, z}}, block.origin);
      }
    }
  }

  COPPICE_KERNEL void write(const CellAddress& a, const Cell& origin) const {
    const Cell source = componentMin(componentMax(origin + a.cell.as<std::int64_t>(), known.min), known.max);
    const Foot foot = Foot::in(feet, a.slot, (source - origin).as<int>());
    const MixingLength& length = foot.isOnFace ? onFaces : onBodies;
    const double mixing =
        foot.mark > 0 ? length.at(sqrt(static_cast<double>(dot(foot.offset, foot.offset))), foot.mark - 1) : 0;
    if (mixing == 0) return;
    inputs.cellAt(a)[inputs.layout.mixing * inputs.fStride] = static_cast<T>(eddyFactorOf(mixing));
    atomicAddTo(isReached[a.slot], 1);
  }
};

}  // namespace coppice::lbm::detail
