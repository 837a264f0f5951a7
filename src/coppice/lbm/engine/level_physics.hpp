#pragma once

#include <functional>
#include <memory>
#include "coppice/lbm/cells/collision.hpp"
#include "coppice/lbm/cells/input_fields.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"
#include "coppice/lbm/walls/wall_distance.hpp"
#include "coppice/lbm/walls/wall_geometry.hpp"
#include "coppice/lbm/walls/wall_laws.hpp"

namespace coppice::lbm::detail {

/// Holds what a level's `Collision` points to.
template <class T>
class LevelPhysics {
 public:
  /// Keeps references to `problem` and `walls`. `hasGhosts` is that of `InputFields`. Collective.
  LevelPhysics(const FlowProblem& problem, WallGeometry& walls, const Forest& forest, Device device, bool hasGhosts)
      : lattice_(problem),
        makeInputs_([&problem, &walls, forest, device, hasGhosts](GivenKinds given) {
          auto inputs = std::make_unique<InputFields<T>>(problem, forest, device, hasGhosts, given);
          if (problem.hasWallModel()) writeMixingLengths(problem, walls.links(), *inputs);
          return inputs;
        }),
        inputs_(makeInputs_({})) {
    const Sponge sponge = spongeOf(problem);
    const FrictionBound<double> bound = frictionBoundOf(problem, lattice_.viscosity);
    collision_ = {.viscosity = {.relaxationTime = static_cast<T>(problem.rheology ? 0 : lattice_.relaxationTime),
                                .smagorinsky = static_cast<T>(eddyFactorOf(lattice_.smagorinskyConstant)),
                                .sponge = sponge,
                                .spongeRise = static_cast<T>(lattice_.outflowRise / (sponge.width * sponge.width)),
                                .typical = static_cast<T>(lattice_.viscosity),
                                .smagorinskyConstant = static_cast<T>(lattice_.smagorinskyConstant),
                                .isQr = problem.subgridModel == SubgridModel::qr,
                                .bound = {static_cast<T>(bound.factor), static_cast<T>(bound.leastSpeed)}},
                  .acceleration = lattice_.acceleration.as<T>(),
                  .inputs = inputs_->view()};
    if (!problem.rheology) return;
    const TabulatedRheology table(*problem.rheology, lattice_.units);
    std::vector<typename RateTable<T>::Entry> entries;
    entries.reserve(table.entries.size());
    for (const auto& [rate, slope] : table.entries) entries.push_back({static_cast<T>(rate), static_cast<T>(slope)});
    rates_ = Buffer(device, entries);
    collision_.viscosity.rheology = {rates_.data(), static_cast<T>(table.yieldStress)};
  }

  const LatticeParameters& lattice() const { return lattice_; }
  const Collision<T>& collision() const { return collision_; }
  InputFields<T>& inputs() { return *inputs_; }
  std::size_t bytes() const { return inputs_->bytes() + rates_.bytes(); }

  /// True if the inputs, and so the collision, are new.
  bool makeRoomFor(GivenKinds given) {
    if (given == inputs_->given()) return false;
    inputs_.reset();
    inputs_ = makeInputs_(given);
    collision_.inputs = inputs_->view();
    return true;
  }

 private:
  LatticeParameters lattice_;
  std::function<std::unique_ptr<InputFields<T>>(GivenKinds)> makeInputs_;
  std::unique_ptr<InputFields<T>> inputs_;
  Buffer<typename RateTable<T>::Entry> rates_;
  Collision<T> collision_;
};

}  // namespace coppice::lbm::detail
