#pragma once

#include <cstdint>
#include <vector>

#include "coppice/device/detail/launch.hpp"
#include "coppice/halo/detail/halo.hpp"

namespace coppice::detail {

/// One block's ghost cells beyond a face, in the block's indices.
struct FaceBox {
  BlockEntry block;
  Vector3<int> first;
  Vector3<unsigned> size;
  std::int64_t firstLayer;  ///< The global index of the ghost layer at the face, times the outward normal.

  constexpr Vector3<int> cellAt(unsigned i) const {
    return first + Vector3<unsigned>{i % size.x, i / size.x % size.y, i / size.x / size.y}.as<int>();
  }
};

/// `rule(ghost, item)` gives each ghost's value. Each box takes `itemsPerBox` items, and may leave some unused.
template <class T, class Rule>
struct FillFace {
  ForestView<T> field;
  const Shifts* shifts;
  const FaceBox* boxes;
  std::int64_t itemsPerBox;
  Cell outwards;
  int components;
  double time;
  Rule rule;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const FaceBox& box = boxes[item / itemsPerBox];
    const auto i = static_cast<unsigned>(item % itemsPerBox);
    if (i >= product(box.size)) return;
    const Cell ghost = box.cellAt(i).as<std::int64_t>();
    const Cell global = box.block.origin + ghost;
    const auto layer = static_cast<int>(dot(global, outwards) - box.firstLayer);
    const Cell mirror = ghost - outwards * std::int64_t{2 * layer + 1};
    const std::int64_t shift = shifts[box.block.slot][directionIndex(box.block.regionOf(mirror.as<int>()))];
    const FieldView<T> block = field.block(box.block.slot);
    for (int f = 0; f < components; ++f) {
      block(ghost, f) = rule(GhostCell<T>{(&block(mirror, f))[shift], global, layer, f, time, box.block.level}, item);
    }
  }
};

/// A rank's ghost cells beyond one face. Faces are filled in the order x, y, z, and each also covers the ghosts of
/// those before it, which gives edges and corners their values.
class FaceGhosts {
 public:
  /// Throws if the face is periodic, or the field too thin to mirror.
  FaceGhosts(const Pool& pool, Side side);

  Side side() const { return side_; }
  const std::vector<FaceBox>& boxes() const { return boxes_; }
  std::int64_t itemsPerBox() const { return itemsPerBox_; }

  template <class T, class Rule>
  void fill(Pool& pool, const Shifts* shifts, double time, const Rule& rule) const {
    const ForestView<T> field(reinterpret_cast<T*>(pool.data()), pool.slotShape());
    forEachItem(pool.device(), onDevice_.count() * itemsPerBox_,
                FillFace<T, Rule>{field, shifts, onDevice_.data(), itemsPerBox_, outwards_, pool.options().components,
                                  time, rule});
  }

 private:
  Side side_;
  std::vector<FaceBox> boxes_;
  Buffer<FaceBox> onDevice_;
  std::int64_t itemsPerBox_ = 0;
  Cell outwards_;
};

/// A fixed value or gradient: the ghost is ± its mirror image, plus an amount that may grow with their distance.
template <class T>
struct PrescribedRule {
  int parts;           ///< 1 for all components alike, or else one for each of three at most.
  unsigned gradients;  ///< A bit for each part.
  Vector3<T> amount;   ///< For a gradient, across a cell of level 0.
  const T* amounts;    ///< For each item and part, where they vary in space.

  COPPICE_KERNEL T operator()(const GhostCell<T>& ghost, std::int64_t item) const {
    const int part = parts == 1 ? 0 : ghost.component;
    const T given = amounts != nullptr ? amounts[item * parts + part] : amount[part];
    if ((gradients >> part & 1U) == 0) return 2 * given - ghost.mirrored;
    return ghost.mirrored + given * (static_cast<T>(2 * ghost.layer + 1) / static_cast<T>(1 << ghost.level));
  }
};

template <class Rule>
struct CustomRule {
  Rule rule;

  template <class T>
  COPPICE_KERNEL T operator()(const GhostCell<T>& ghost, std::int64_t /*item*/) const {
    return rule(ghost);
  }
};

template <class T, class Rule>
class CustomFace final : public FaceFiller {
 public:
  CustomFace(const Pool& pool, Side side, const Rule& rule) : ghosts_(pool, side), rule_{rule} {}

  FaceKind kind() const override { return FaceKind::custom; }
  bool variesInTime() const override { return true; }
  void fill(Pool& pool, const Shifts* shifts, double time) override { ghosts_.fill<T>(pool, shifts, time, rule_); }
  void follow(const Pool& pool) override { ghosts_ = FaceGhosts(pool, ghosts_.side()); }

 private:
  FaceGhosts ghosts_;
  CustomRule<Rule> rule_;
};

}  // namespace coppice::detail
