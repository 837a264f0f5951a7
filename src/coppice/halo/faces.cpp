#include "coppice/halo/faces.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "coppice/core/arithmetic.hpp"
#include "coppice/forest/refinement.hpp"

namespace coppice {
namespace {

using detail::ComponentCondition;
using detail::Pool;

/// Evaluates its formula on the host, and no more often than it changes.
template <class T>
class PrescribedFace final : public detail::FaceFiller {
 public:
  PrescribedFace(const Pool& pool, Side side, std::vector<ComponentCondition> parts, const Grid& grid)
      : ghosts_(pool, side), parts_(std::move(parts)), grid_{pool.tiling().cells(0), grid.spacing, grid.origin} {
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      gradients_ |= parts_[part].kind == FaceKind::fixedGradient ? 1U << part : 0;
      dependence_.space = dependence_.space || parts_[part].formula.variesInSpace();
      dependence_.time = dependence_.time || parts_[part].formula.variesInTime();
    }
    makeRoom(pool);
  }

  FaceKind kind() const override { return parts_.size() == 1 ? parts_.front().kind : FaceKind::custom; }
  bool variesInTime() const override { return dependence_.time; }

  void fill(Pool& pool, const detail::Shifts* shifts, double time) override {
    if (!evaluatedAt_ || (variesInTime() && evaluatedAt_ != time)) evaluate(pool.forest(), time);
    ghosts_.fill<T>(pool, shifts, time,
                    detail::PrescribedRule<T>{static_cast<int>(parts_.size()), gradients_, amount_, amounts_.data()});
  }

  void follow(const Pool& pool) override {
    ghosts_ = detail::FaceGhosts(pool, ghosts_.side());
    makeRoom(pool);
    evaluatedAt_.reset();
  }

 private:
  void makeRoom(const Pool& pool) {
    amounts_ = detail::Buffer<T>(
        pool.device(), dependence_.space ? ghosts_.boxes().size() * ghosts_.itemsPerBox() * parts_.size() : 0);
  }

  void evaluate(const Forest& forest, double time) {
    evaluatedAt_ = time;
    for (int part = 0; part < std::ssize(parts_); ++part)
      amount_[part] = amountAt(parts_[part], forest, grid_, {}, time);
    if (amounts_.size() == 0) return;
    std::vector<T> amounts(amounts_.size());
    T* next = amounts.data();
    for (const detail::FaceBox& box : ghosts_.boxes()) {
      const Grid grid = gridOfLevel(grid_, box.block.level);
      for (unsigned i = 0; i < product(box.size); ++i) {
        const Cell ghost = box.block.origin + box.cellAt(i).as<std::int64_t>();
        for (std::size_t part = 0; part < parts_.size(); ++part) {
          next[i * parts_.size() + part] = amountAt(parts_[part], forest, grid, ghost, time);
        }
      }
      next += ghosts_.itemsPerBox() * parts_.size();
    }
    amounts_.upload(amounts);
  }

  T amountAt(const ComponentCondition& part, const Forest& forest, const Grid& grid, Cell ghost, double time) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (forest.isPeriodic(axis)) ghost[axis] = detail::wrap(ghost[axis], grid.cells[axis]);
    }
    const int axis = static_cast<int>(ghosts_.side()) / 2;
    const BoundingBox domain = grid.bounds();
    Point position = grid.center(ghost);
    position[axis] = static_cast<int>(ghosts_.side()) % 2 == 0 ? domain.min[axis] : domain.max[axis];
    double value = part.formula(position, time);
    // Beyond an edge the formula may have no value, as a root has none below zero.
    if (!std::isfinite(value)) value = part.formula(componentMin(componentMax(position, domain.min), domain.max), time);
    return static_cast<T>(part.kind == FaceKind::fixedGradient ? value * grid_.spacing : value);
  }

  detail::FaceGhosts ghosts_;
  std::vector<ComponentCondition> parts_;
  unsigned gradients_ = 0;
  Dependence dependence_{.space = false, .time = false};
  Grid grid_;
  detail::Buffer<T> amounts_;
  Vector3<T> amount_;
  std::optional<double> evaluatedAt_;
};

}  // namespace

template <std::floating_point T>
void detail::setFaceByComponent(Pool& pool, Side side, std::vector<ComponentCondition> parts, const Grid& grid) {
  Halo::of(pool).setFace(side, std::make_unique<PrescribedFace<T>>(pool, side, std::move(parts), grid));
}

template void detail::setFaceByComponent<float>(Pool&, Side, std::vector<ComponentCondition>, const Grid&);

template <std::floating_point T>
void setFace(const ForestField<T>& field, Side side, const FixedValue& condition, const Grid& grid) {
  detail::setFaceByComponent<T>(*field.pool(), side, {{FaceKind::fixedValue, condition.value}}, grid);
}

template <std::floating_point T>
void setFace(const ForestField<T>& field, Side side, const FixedGradient& condition, const Grid& grid) {
  detail::setFaceByComponent<T>(*field.pool(), side, {{FaceKind::fixedGradient, condition.gradient}}, grid);
}

template void setFace(const ForestField<float>&, Side, const FixedValue&, const Grid&);
template void setFace(const ForestField<double>&, Side, const FixedValue&, const Grid&);
template void setFace(const ForestField<float>&, Side, const FixedGradient&, const Grid&);
template void setFace(const ForestField<double>&, Side, const FixedGradient&, const Grid&);

}  // namespace coppice
