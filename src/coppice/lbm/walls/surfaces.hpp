#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "coppice/device/detail/launch.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/cells/cover.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/listed_state.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/lbm/walls/fronts.hpp"
#include "coppice/lbm/walls/modelled_cells.hpp"
#include "coppice/lbm/walls/seam_terms.hpp"
#include "coppice/lbm/walls/surface_cells.hpp"
#include "coppice/lbm/walls/wall_laws.hpp"
#include "coppice/lbm/walls/wall_table.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// A rank's bodies and openings on its device, for any engine: what they prescribe, and what they feel. The constructor
/// and all members that are not const are collective. `Cells` is as in wall_observers.hpp.
template <class T>
class Surfaces {
 public:
  /// Keeps a reference to `problem`.
  Surfaces(const FlowProblem& problem, const LinkList& list, const Forest& forest, const LatticeWeights& weights,
           const ViscosityModel<T>& viscosity, Device device)
      : Surfaces(problem, WallTable(problem, list, forest), list, forest, weights, device) {
    view_.viscosity = viscosity;
    for (const int i : detailedCells()) detailed_.push_back(list.cells[i].address);
    const bool hasParts = std::ranges::any_of(problem.bodies, [](const Body& body) { return body.parts.count > 0; });
    for (std::size_t i = 0; i < list.cells.size() && (hasParts || problem.keepsSurfaceMeans); ++i)
      linked_.push_back(globalCellOf(forest, list.cells[i].address));
    if (problem.keepsSurfaceMeans) means_ = SurfaceMeans(hasParts ? linked_ : std::move(linked_), device);
    if (!problem.level) return;
    addresses_.reserve(list.cells.size());
    for (const LinkedCell& cell : list.cells) addresses_.push_back(cell.address);
  }

  /// For a level of a refined flow: leaves the cells that another level computes out of loads and samples.
  void setCover(const Cover& cover) {
    counts_.clear();
    parts_.reset();
    refunds_ = cover.isFinest() && std::ranges::any_of(problem_.bodies, &Body::wallModel);
    for (const CellAddress& address : addresses_) counts_.push_back(cover.countsWallsAt(address));
    counted_ = all_.where([&](int cell) -> bool { return counts_[cell]; });
    atSeams_ = all_.where([&](int cell) { return cover.isSplit(addresses_[cell].slot) && counts_[cell]; });
  }

  const WallView<T>& view() const { return view_; }

  /// The linked cells that are more than plain, in the order of `WallView::cells`.
  std::vector<int> detailedCells() const {
    const std::vector<int> entries = entries_.download();
    std::vector<int> cells;
    for (int i = 0; i < std::ssize(entries); ++i) {
      if (entries[i] >= 0) cells.push_back(i);
    }
    return cells;
  }

  /// Those cells in global indices.
  std::vector<Cell> positions(const Forest& forest) const {
    std::vector<Cell> cells(detailed_.size());
    std::ranges::transform(detailed_, cells.begin(), std::bind_front(globalCellOf, forest));
    return cells;
  }

  /// Once between two steps, with the number of steps done.
  void advanceTo(std::int64_t step) {
    prescribeAt(step);
    if (slides_ && refunds_ && step % refundPeriod == 0) setRefund();
  }

  /// All that a restored state needs of `advanceTo`.
  void prescribeAt(std::int64_t step) {
    const double time = static_cast<double>(step) * problem_.timeStep;
    view_.ramp = static_cast<T>(rampAt(problem_, time));
    if (!changing_.empty()) {
      for (const WallTable::MovingLink& link : changing_) {
        hostVelocities_[link.link] = slidingVelocity(problem_, link, time).template as<T>();
      }
      velocities_.upload(hostVelocities_);
    }
  }

  /// Once a step, just before the rules are applied.
  template <class Cells>
  void driveFronts(const Cells& cells) {
    fronts_.drive(cells, velocities_.data(), true);
  }

  template <class Cells>
  std::vector<BodyLoad> loads(const Cells& cells, LoadsOf what) {
    if (what == LoadsOf::parts && !parts_) parts_ = counted().byPart(problem_, linked_);
    return loadsOf(cells, what == LoadsOf::parts ? *parts_ : counted(), LinkSum::load);
  }

  /// For each body. The loads cost more, and so come only if they are asked for.
  template <class Cells>
  std::vector<SeamTerms> seams(const Cells& cells, bool withLoads) {
    std::vector<SeamTerms> terms;
    for (const auto& sum : sumsOver(cells, atSeams_.value(), LinkSum::density)) {
      terms.push_back({sum.values()[0], sum.values()[1]});
    }
    const auto fill = [&](const SurfaceCells& chosen, BodyLoad SeamTerms::* member) {
      const std::vector<BodyLoad> loads = loadsOf(cells, chosen, LinkSum::unitLoad);
      for (std::size_t body = 0; body < terms.size(); ++body) terms[body].*member = loads[body];
    };
    if (withLoads) fill(counted(), &SeamTerms::unitLoad);
    if (withLoads && levelOf(problem_) == 0) fill(all_, &SeamTerms::wholeUnitLoad);
    return terms;
  }

  template <class Cells>
  std::vector<OpeningState> openings(const Cells& cells) {
    return fronts_.measure(cells, velocities_.data(), summation_, ranks_);
  }

  template <class Cells>
  std::vector<SurfaceSample> samples(const Cells& cells) {
    std::vector<CellSample> samples(entries_.size());
    Buffer<CellSample> batch(device_, std::min<std::size_t>(samples.size(), 1 << 18));
    for (std::int64_t first = 0; first < entries_.count(); first += batch.count()) {
      const std::int64_t count = std::min(batch.count(), entries_.count() - first);
      forEachItem(device_, count, SampleSurface<T, Cells>{cells, view_, first, batch.data()});
      copyBytes(device_, batch.data(), &samples[first], count * sizeof(CellSample));
    }
    for (std::size_t i = 0; i < counts_.size(); ++i) samples[i].wall.body = counts_[i] ? samples[i].wall.body : -1;
    return surfaceOf(problem_, samples, means_.sums().download());
  }

  /// `states` are as for `samples`.
  template <class States, class Cells>
  void addToMeans(const States& states, const Cells& cells) {
    if (problem_.bodies.empty()) return;
    const double level = problem_.openBoundaries->datum().level / Units::of(problem_).pressure();
    const SurfaceTerms<T, Cells> push{cells, view_, nullptr, anySurface, loadFrameOf(problem_, 0)};
    forEachItem(device_, means_.sums().count(),
                AddToSurfaceSums<T, States, Cells>{{states, view_, 0, nullptr}, push, level, means_.sums().data()});
  }
  SurfaceMeans& means() { return means_; }

  void registerState(StateRegistry& registry) {
    fronts_.registerState(registry);
    if (problem_.keepsSurfaceMeans) means_.registerState(registry);
    if (!slides_) return;
    registry.addNumber("wall_debt", debt_);
    registry.addNumber("wall_refund", view_.refund);
    registry.add(listedIn(leaks_, "wall_leaks", 2, positions(registry.forest()),
                          [](std::vector<T>& leaks, std::size_t i, int k) -> T& { return leaks[2 * i + k]; }));
    if (std::ranges::none_of(problem_.bodies, &Body::wallModel)) return;
    registry.add(listedIn(slips_, "wall_slips", 3, positions(registry.forest()),
                          [](std::vector<Vector3<T>>& slips, std::size_t i, int k) -> T& { return slips[i][k]; }));
  }

  std::size_t bytes() const {
    return entries_.bytes() + cells_.bytes() + links_.bytes() + velocities_.bytes() + rules_.bytes() + fronts_.bytes() +
           models_.bytes() + laws_.bytes() + lawStarts_.bytes() + leaks_.bytes() + slips_.bytes() + all_.cells.bytes() +
           means_.bytes() + (counted_ ? counted_->cells.bytes() : 0);
  }

 private:
  /// In steps. Each refund makes all ranks and their devices wait for each other.
  static constexpr int refundPeriod = 64;

  Surfaces(const FlowProblem& problem, WallTable table, const LinkList& list, const Forest& forest,
           const LatticeWeights& weights, Device device)
      : problem_(problem),
        ranks_(forest.communicator()),
        device_(device),
        summation_(device),
        slides_(std::ranges::any_of(problem.bodies,
                                    [](const Body& body) { return body.wallModel || !body.velocity.isZero(); })),
        fronts_(problem, FrontTable(problem, list, table, forest, weights), device),
        entries_(device, table.entries),
        cells_(device, table.cells),
        links_(device, table.links),
        rules_(device, wallRulesOf(problem)),
        models_(device, modelledCellsOf(problem, list, table, weights)),
        leaks_(device, slides_ ? 2 * table.cells.size() : 0),
        all_{Buffer(device, table.cellsBySurface), std::move(table.surfaceStarts)},
        changing_(std::move(table.changing)) {
    for (const Point& velocity : table.velocities) hostVelocities_.push_back(velocity.as<T>());
    velocities_ = Buffer(device, hostVelocities_);
    if (changing_.empty()) hostVelocities_ = std::vector<Vector3<T>>();
    if (std::ranges::any_of(problem.bodies, &Body::wallModel)) {
      const WallLaws laws(problem);
      slips_ = Buffer(device, std::vector<Vector3<T>>(cells_.size(), {T(unstartedMean), 0, 0}));
      laws_ = Buffer(device, std::vector<T>(laws.tables.begin(), laws.tables.end()));
      lawStarts_ = Buffer(device, laws.starts);
    }
    view_ = {.entries = entries_.data(),
             .cells = cells_.data(),
             .links = links_.data(),
             .velocities = velocities_.size() == 0 ? nullptr : velocities_.data(),
             .rules = rules_.data(),
             .laws = laws_.data(),
             .lawStarts = lawStarts_.data(),
             .models = models_.size() == 0 ? nullptr : models_.data(),
             .leaks = leaks_.size() == 0 ? nullptr : leaks_.data(),
             .slips = slips_.size() == 0 ? nullptr : slips_.data(),
             .central =
                 problem.collision == CollisionModel::trt && !problem.ownCollision && problem.smagorinskyConstant == 0,
             .passesMass = passesMass(problem),
             .ramp = static_cast<T>(rampAt(problem, 0)),
             .refund = 0};
  }

  /// A wall that slides or slips sweeps mass from cell to cell, and not all of it arrives. The next period makes up for
  /// that where the wall sweeps most, so that still fluid elsewhere gets nothing.
  void setRefund() {
    const auto [lost, swept] = summation_.overItems(0, cells_.count(), LeakTerms<T>{leaks_.data()}).valuesOver(ranks_);
    debt_ += lost;
    // The present share, corrected by what it has missed, would stop the loss. The debt comes on top.
    view_.refund = swept > 0 ? static_cast<T>(std::clamp(view_.refund + (lost + debt_) / swept, -1.0, 1.0)) : 0;
  }

  const SurfaceCells& counted() const { return counted_ ? *counted_ : all_; }

  template <class Cells>
  std::vector<BodyLoad> loadsOf(const Cells& cells, const SurfaceCells& chosen, LinkSum kind) {
    std::vector<BodyLoad> loads;
    for (const auto& sum : sumsOver(cells, chosen, kind)) loads.push_back(Units::of(problem_).loadOf(sum.values()));
    return loads;
  }

  template <class Cells>
  auto sumsOver(const Cells& cells, const SurfaceCells& chosen, LinkSum kind) {
    SurfaceTerms<T, Cells> terms{cells, view_, chosen.cells.data(), 0, {}, kind};
    std::vector<Sums<SurfaceTerms<T, Cells>::count>> sums;
    for (std::size_t run = 0; run < chosen.bodies.size(); ++run) {
      terms.surface = chosen.bodies[run];
      terms.frame = loadFrameOf(problem_, terms.surface);
      sums.push_back(summation_.overItems(chosen.starts[run], chosen.starts[run + 1] - chosen.starts[run], terms));
    }
    ranks_.allReduce(std::span(sums), std::plus{});
    return sums;
  }

  const FlowProblem& problem_;
  Communicator ranks_;
  Device device_;
  Summation summation_;
  bool slides_;
  /// A level may hold only a part of a wall, whose leak is then no loss. That of a wall model is too large to leave.
  bool refunds_ = !problem_.level;
  Fronts<T> fronts_;
  Buffer<int> entries_;
  Buffer<WallCell> cells_;
  Buffer<Link> links_;
  Buffer<Vector3<T>> velocities_;
  Buffer<WallRule> rules_;
  Buffer<ModelledCell> models_;
  Buffer<T> laws_;
  Buffer<int> lawStarts_;
  Buffer<T> leaks_;
  Buffer<Vector3<T>> slips_;
  SurfaceCells all_;
  std::optional<SurfaceCells> parts_;
  SurfaceMeans means_;
  std::vector<Cell> linked_;  ///< In global indices, if a body has parts.
  std::vector<CellAddress> detailed_;
  // For a level of a refined flow: the linked cells, which of them count, and those of them beneath the finer level.
  std::vector<CellAddress> addresses_;
  std::vector<bool> counts_;
  std::optional<SurfaceCells> counted_;
  std::optional<SurfaceCells> atSeams_;
  std::vector<WallTable::MovingLink> changing_;
  std::vector<Vector3<T>> hostVelocities_;  ///< Kept only if some change.
  double debt_ = 0;                         ///< The mass that the walls had lost at the last refund.
  WallView<T> view_{};
};

}  // namespace coppice::lbm::detail
