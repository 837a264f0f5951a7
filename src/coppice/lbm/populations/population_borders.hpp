#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "coppice/device/detail/launch.hpp"
#include "coppice/device/detail/trace_range.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/listed_state.hpp"
#include "coppice/lbm/populations/population_border_kernels.hpp"
#include "coppice/lbm/populations/population_face_table.hpp"
#include "coppice/lbm/populations/population_routes.hpp"

namespace coppice::lbm::detail {

/// Fills the slots of the border links after a step: from other ranks, and by the rules of the domain's faces.
template <class T>
class PopulationBorders {
 public:
  /// Collective.
  PopulationBorders(const FlowProblem& problem, const PopulationLayout& layout)
      : problem_(problem),
        device_(layout.device()),
        table_(problem, layout.forest()),
        expectedOutflowSpeed_(expectedOutflowSpeed(problem, 0)) {
    RoutePlan plan = planRoutes(problem, layout);
    starts_ = Buffer(device_, plan.starts);
    ends_ = Buffer(device_, plan.ends);
    leaving_ = plan.leaving;
    mailbox_ = Mailbox(layout.forest().communicator(), device_, sizeof(T), leaving_ + std::ssize(plan.ends), plan.sends,
                       plan.receives);
    splitWork(layout, plan);

    std::vector<OpenState<T>> states;
    for (const OpenCell& open : plan.openCells) {
      states.push_back({open.cell, open.face, table_.indexOf(open.face, open.address),
                        T(negatesImage(problem, open.face) ? -1 : 1), 0, firstMeanOf<T>(problem)});
      openPositions_[open.face].push_back(globalCellOf(layout.forest(), open.address));
    }
    openCells_ = Buffer(device_, states);
    const Pushes pushes = listPushes(problem, layout, table_);
    pushedCells_ = Buffer(device_, pushes.cells);
    pushedLinks_ = Buffer(device_, pushes.links);
    values_ = Buffer<FaceValue<T>>(device_, table_.at(0).size());
    evaluate(0);
  }

  /// The runs of cells that the bulk kernel is to take in one part of a step from this view.
  Items runs(const PopulationView<T>& view, StepPart part) const {
    return (view.swapped && runsAlongX_ ? *runsAlongX_ : runs_)[part];
  }

  /// Before step number `step`, from 1.
  void advanceTo(std::int64_t step) {
    const double time = (static_cast<double>(step) - 0.5) * problem_.timeStep;
    ramp_ = static_cast<T>(rampAt(problem_, time));
    levelRise_ = static_cast<T>(levelRiseAt(problem_, time));
    if (table_.variesInTime()) evaluate(time);
    if (expectedOutflowVaries(problem_)) expectedOutflowSpeed_ = expectedOutflowSpeed(problem_, time);
    // The outer cells of a finer level are spoiled in every other step.
    const std::int64_t meanSteps = levelOf(problem_) == 0 ? 1 : 2 * (step % 2);
    for (int face = 0; face < 6; ++face) {
      const bool isOutflow = problem_.faces[face].type == FaceType::outflow;
      meanRates_[face] =
          isOutflow ? static_cast<T>(static_cast<double>(meanSteps) * outflowMeanRate(problem_, face)) : -1;
    }
  }

  /// After that part of the bulk step. The border part starts the routes to other ranks, and the inner part those that
  /// stay here. It leaves the outgoing populations as they are.
  void startRoutes(const PopulationView<T>& view, StepPart part) {
    const TraceRange range("pack");
    const Items open = openParts_[part];
    forEachItem(device_, open.count,
                FindImageDensities<T>{view, openCells_.data(), values_.data(), meanRates_, ramp_,
                                      static_cast<T>(expectedOutflowSpeed_), levelRise_, open});
    const std::int64_t first = part == StepPart::border ? 0 : leaving_;
    const std::int64_t end = part == StepPart::border ? leaving_ : starts_.count();
    forEachItem(device_, end - first, StartRoutes<T>{view, starts_.data() + first, openCells_.data(), mail() + first});
  }

  Mailbox& mailbox() { return mailbox_; }

  /// After the mailbox has been collected.
  void endRoutes(const PopulationView<T>& view) {
    const TraceRange range("unpack");
    forEachItem(device_, ends_.count(), EndRoutes<T>{view, ends_.data(), mail() + leaving_});
    forEachItem(device_, pushedCells_.count(),
                PushCells<T>{view, pushedCells_.data(), pushedLinks_.data(), values_.data(), ramp_});
  }

  /// Each outflow's running mean, by the cell before it.
  void registerState(StateRegistry& registry) {
    std::size_t first = 0;
    for (int face = 0; face < 6; first += openPositions_[face++].size()) {
      if (problem_.periodic[face / 2] || problem_.faces[face].type != FaceType::outflow) continue;
      registry.add(listedIn(openCells_, outflowMeanName(face), 1, openPositions_[face],
                            [first](std::vector<OpenState<T>>& states, std::size_t i, int) -> T& {
                              return states[first + i].outflowMean;
                            }));
    }
  }

  std::size_t bytes() const {
    return starts_.bytes() + ends_.bytes() + mailbox_.bytes() + openCells_.bytes() + pushedCells_.bytes() +
           pushedLinks_.bytes() + values_.bytes() + runs_.bytes() + (runsAlongX_ ? runsAlongX_->bytes() : 0) +
           openParts_.bytes();
  }

 private:
  T* mail() { return reinterpret_cast<T*>(mailbox_.data()); }

  /// A cell's outgoing populations lie in slots that it alone has written, so they are final once its run is done.
  void splitWork(const PopulationLayout& layout, const RoutePlan& plan) {
    std::vector<bool> sends(layout.map().runs());
    for (std::int64_t i = 0; i < plan.leaving; ++i) sends[plan.starts[i].cell / PopulationMap::runLength] = true;
    const auto isBorder = [&](std::uint32_t run) -> bool { return sends[run]; };
    runs_ = SplitItems(device_, sends.size(), isBorder);
    if (plan.leaving > 0 && runsTiles(device_) && layout.map().storesAll())
      runsAlongX_.emplace(device_, layout.runsAlongX(), isBorder);
    openParts_ = SplitItems(device_, plan.openCells.size(), [&](std::uint32_t i) {
      return isBorder(plan.openCells[i].cell / PopulationMap::runLength);
    });
  }

  void evaluate(double time) {
    std::vector<FaceValue<T>> values(values_.size());
    std::ranges::transform(table_.at(time), values.begin(), roundedValue<T>);
    values_.upload(values);
  }

  const FlowProblem& problem_;
  Device device_;
  FaceTable table_;
  double expectedOutflowSpeed_;
  T ramp_ = 0;
  T levelRise_ = 0;
  std::array<T, 6> meanRates_{};
  std::int64_t leaving_ = 0;
  Buffer<RouteStart> starts_;
  Buffer<RouteEnd> ends_;
  Mailbox mailbox_;
  SplitItems runs_;
  std::optional<SplitItems> runsAlongX_;
  SplitItems openParts_;
  Buffer<OpenState<T>> openCells_;
  std::array<std::vector<Cell>, 6> openPositions_;  ///< Of the same cells, by face.
  Buffer<PushedCell> pushedCells_;
  Buffer<PushedLink> pushedLinks_;
  Buffer<FaceValue<T>> values_;
};

}  // namespace coppice::lbm::detail
