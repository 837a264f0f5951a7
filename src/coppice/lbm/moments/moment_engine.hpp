#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "coppice/device/detail/launch_graphs.hpp"
#include "coppice/device/detail/trace_range.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/halo/detail/borrowed_ghosts.hpp"
#include "coppice/lbm/engine/engine.hpp"
#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/engine/initial_state.hpp"
#include "coppice/lbm/engine/level_access.hpp"
#include "coppice/lbm/engine/observer_kernels.hpp"
#include "coppice/lbm/faces/face_meter.hpp"
#include "coppice/lbm/moments/bulk_step.hpp"
#include "coppice/lbm/moments/bulk_sweep.hpp"
#include "coppice/lbm/moments/coupling_kernels.hpp"
#include "coppice/lbm/moments/faces.hpp"
#include "coppice/lbm/moments/moment_storage.hpp"
#include "coppice/lbm/moments/walls.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {

/// D3Q27 cumulant flow on ten moments a cell. Between steps the borrowed ghosts are always current.
template <class T>
class MomentEngine final : public LevelEngine<T> {
 public:
  MomentEngine(FlowProblem problem, const Forest& forest, Device device)
      : problem_(std::move(problem)),
        units_(Units::of(problem_)),
        collision_(collisionOf(problem_, units_)),
        moments_(problem_, forest, device),
        solid_(forest, device, {.pitched = false}),
        ghosts_(moments_.pool()),
        walls_(surveyedWalls()),
        bulk_(makeBulk()),
        faces_(problem_, listFaceCells(problem_, forest, ghosts_), device),
        summation_(device),
        watchdog_(problem_.grid, device) {
    fluidCells_ = cover_.fluidCells(forest, solidCells_);
    if (startsBlank(problem_)) return;
    setInitialState();
    settle(0);
  }

  void step() override {
    walls_.surfaces().driveFronts(walls_.cells(view()));
    const BulkStep<T> bulk{view(), moments_.next<T>(step_ + 1), watch()};
    // A sweep that slides overwrites what the walls read. Any other runs beside them. A lone rank has no border.
    const bool slides = moments_.pool()->slack() > 0;
    const StepPart firstPart = ranks().size() > 1 ? StepPart::border : StepPart::inner;
    const auto sweep = [&](StepPart part) {
      const TraceRange range(part == StepPart::border ? "border sweep" : "inner sweep");
      const auto sweepCells = [&] { bulk_->run(bulk, part, [this] { ghosts_.progress(); }); };
      if (slides || part != firstPart) {
        sweepCells();
      } else {
        LaunchGraphs::together([&] {
          sweepCells();
          walls_.prepare(bulk.flow);
        });
      }
      walls_.apply(bulk.next, part);
    };
    if (slides) walls_.prepare(bulk.flow);
    sweep(StepPart::border);
    // The views keep to their memory, while the messages are packed from what is now the field's.
    moments_.advance();
    ghosts_.send();
    sweep(StepPart::inner);
    ghosts_.receive();
    ++step_;
    walls_.surfaces().advanceTo(step_);
    // A refined flow settles each level when its cells are right again.
    fillFaces(problem_.level ? 0 : 1);
  }

  std::int64_t stepCount() const override { return step_; }

  std::optional<Divergence> divergence() override { return watchdog_.divergence(ranks()); }

  FlowTotals totals() override {
    const TotalTerms<T> terms{field(), solid_.constView(), collision_, cover_.view()};
    const auto sums = summation_.overCells(blocks(), terms).valuesOver(ranks());
    if (std::isnan(sums[0])) forEachCell(blocks(), FindImplausible<T>{view(), watch()});
    return totalsOf(problem_, fluidCells_, sums);
  }

  FlowExtremes extremes() override {
    const ExtremeTerms<T> terms{field(), solid_.constView(), collision_, cover_.view()};
    return extremesOf(problem_, summation_.overCells<Largest>(blocks(), terms).valuesOver(ranks()));
  }

  std::vector<BodyLoad> loads() override { return walls_.surfaces().loads(walls_.cells(view())); }
  std::vector<OpeningState> openings() override { return walls_.surfaces().openings(walls_.cells(view())); }
  FaceFlows faceFlows() override {
    return faceMeter_.measure(problem_, solid_.forest(), solid_.device(), summation_, access(), fluidCells_);
  }
  std::vector<SurfaceSample> surface() override { return walls_.surfaces().samples(walls_.cells(view())); }

  void sample(const ForestView<T>& state) const override {
    forEachCell(blocks(), SampleCells<T>{field(), solid_.constView(), collision_, state});
  }

  void accelerate(const ForestField<T>& amounts, const Vector3<T>& perUnit) override {
    forEachCell(blocks(), AccelerateCells<T>{field(), solid_.constView(), amounts.constView(), perUnit});
    settle(0);
  }

  void setCover(Cover cover) override {
    cover_ = std::move(cover);
    fluidCells_ = cover_.fluidCells(solid_.forest(), solidCells_);
    walls_.surfaces().setCover(cover_);
  }

  std::int64_t fluidCells() const override { return fluidCells_; }
  std::vector<SeamTerms> seams(bool withLoads) override {
    return walls_.surfaces().seams(walls_.cells(view()), withLoads);
  }

  std::unique_ptr<LevelCells> cells() override {
    return std::make_unique<LevelCellsOf<T, MomentAccess<T>>>(access(), blocks());
  }

  void settle(int steps) override {
    ghosts_.exchange();
    fillFaces(steps);
  }

  std::shared_ptr<Pool> releaseState() override { return moments_.pool(); }

  void adoptState(const std::shared_ptr<Pool>& state, std::int64_t step) override {
    if (state) moments_.pool()->swapData(*state);
    step_ = step;
    walls_.surfaces().prescribeAt(step_);
  }

  VelocityChange velocityChange() override {
    const bool first = !notedVelocity_;
    const ChangeTerms<T> terms{field(), solid_.constView(), collision_, notedVelocity().view(), cover_.view()};
    const VelocityChange sums = summation_.overCells(blocks(), terms).valuesOver(ranks());
    return first ? std::nullopt : sums;
  }

  CellData cellData(Quantity quantity) const override {
    if (quantity == Quantity::velocity) return reader("velocity", Reading::velocity, units_.velocity());
    if (quantity == Quantity::pressure) return reader("pressure", Reading::pressure, units_.pressure());
    if (quantity == Quantity::vorticity) return reader("vorticity", Reading::vorticity, 1 / units_.time);
    if (quantity == Quantity::qCriterion)
      return reader("q_criterion", Reading::qCriterion, 1 / (units_.time * units_.time));
    CellData solid = solid_.cellData("solid");
    solid.absent = 1;
    return solid;
  }

  void registerState(StateRegistry& registry) override {
    CellData moments = reader("moments", Reading::moments, 1);
    moments.write = std::bind_front(&MomentEngine::write, this);
    registry.add(std::move(moments));
    faces_.registerState(registry);
    walls_.surfaces().registerState(registry);
    registry.addNumber("flow_step", step_);
    registerOnceMade(registry, "noted_velocity", 3, elementTypeOf<T>(), notedVelocity_.has_value(),
                     [this] { return notedVelocity().cellData("noted_velocity"); });
    registry.afterRestore([this] {
      walls_.surfaces().prescribeAt(step_);
      settle(0);
    });
  }

  std::size_t bytes() const override {
    return moments_.bytes() + solid_.pool()->bytes() + ghosts_.bytes() + bulk_->bytes() + walls_.bytes() +
           faces_.bytes() + staging_.bytes() + (notedVelocity_ ? notedVelocity_->pool()->bytes() : 0);
  }

 private:
  static Collision<T> collisionOf(const FlowProblem& problem, const Units& units) {
    const Sponge sponge = spongeOf(problem);
    const double rise = 3 * std::max(problem.outflowViscosity - problem.viscosity, 0.0) / units.viscosity();
    Collision<T> collision = collisionWithoutSponge<T>(problem);
    collision.sponge = sponge;
    collision.spongeRise = static_cast<T>(rise / (sponge.width * sponge.width));
    return collision;
  }

  const Communicator& ranks() const { return solid_.forest().communicator(); }
  const BlockTable& blocks() const { return moments_.pool()->blocks(); }
  FlowView<T> view() const { return {ghosts_.view<std::byte>(), solid_.constView(), collision_, moments_.isFixed()}; }
  MomentField<T> field() const { return moments_.present<T>(step_); }
  MomentAccess<T> access() const { return {field(), solid_.constView(), collision_, cover_.view()}; }
  Watch watch() { return watchdog_.watch(step_, cover_.view()); }
  /// Waves must keep their order, so with them all cells are swept before the messages leave.
  TouchesBorder touchesBorder() const {
    if (moments_.pool()->slack() > 0) return [](int /*slot*/, const CellInterval& /*cells*/) { return true; };
    return std::bind_front(&BorrowedGhosts::sendsAnyOf, &ghosts_);
  }

  ForestField<T>& notedVelocity() {
    if (notedVelocity_) return *notedVelocity_;
    return notedVelocity_.emplace(solid_.forest(), solid_.device(), FieldOptions{.components = 3, .pitched = false});
  }

  std::unique_ptr<BulkSweep<T>> makeBulk() const {
    return withCodec<T>(moments_.isFixed(), [&]<class Codec>(Codec) {
      return makeBulkSweep<Codec>(*moments_.pool(), touchesBorder(), walls_.hasWork());
    });
  }

  Walls<T> surveyedWalls() {
    const LinkList list = findLinks(problem_, solid_);
    solidCells_ = list.solidCells;
    return {problem_, list, solid_.forest(), collision_, solid_.device(), touchesBorder()};
  }

  void setInitialState() {
    const bool uniform = startsUniform(problem_);
    if (!uniform) {
      forEachStartingChunk<T>(problem_, moments_.pool()->tiling(),
                              [&](const BlockChunk& chunk, std::span<const Moments<T>> values) {
                                write(chunk.block, chunk.cells, std::as_bytes(values));
                              });
    }
    forEachCell(blocks(), StartCells<T>{field(), solid_.constView(), uniform, uniformStart<T>(problem_)});
  }

  void fillFaces(int meanSteps) { faces_.fill(view(), ghosts_.spare(), step_, meanSteps); }

  T* staging(std::size_t count) const {
    if (staging_.size() < count) staging_ = Buffer<T>(solid_.device(), count);
    return staging_.data();
  }

  /// As `CellData::write`.
  void write(int block, const CellInterval& cells, std::span<const std::byte> values) {
    for (const CellInterval& chunk : chunksOf(cells)) {
      const std::size_t bytes = chunk.cellCount() * sizeof(Moments<T>);
      auto* const staged = reinterpret_cast<Moments<T>*>(staging(chunk.cellCount() * momentCount));
      copyBytes(solid_.device(), values.data(), staged, bytes);
      forEachItem(solid_.device(), chunk.cellCount(),
                  WriteCells<T>{field(), boxOf(solid_.forest(), block, chunk), staged});
      values = values.subspan(bytes);
    }
  }

  CellData reader(std::string name, Reading reading, double unit) const {
    const auto read = [this, reading, unit](int block, const CellInterval& cells, std::span<std::byte> values) {
      const Device device = solid_.device();
      for (const CellInterval& chunk : chunksOf(cells)) {
        const std::size_t count = chunk.cellCount() * componentsOf(reading);
        forEachItem(device, chunk.cellCount(),
                    ReadCells<T>{view(), walls_.linkedCells(), walls_.surfaces().view(), reading, static_cast<T>(unit),
                                 boxOf(solid_.forest(), block, chunk), staging(count), cover_.view()});
        copyBytes(device, staging_.data(), values.data(), count * sizeof(T));
        values = values.subspan(count * sizeof(T));
      }
    };
    return {std::move(name), componentsOf(reading), elementTypeOf<T>(), read};
  }

  FlowProblem problem_;
  Units units_;
  Collision<T> collision_;
  MomentStorage moments_;
  ForestField<std::uint8_t> solid_;
  BorrowedGhosts ghosts_;
  Cover cover_;
  std::vector<std::int64_t> solidCells_;  ///< By slot.
  std::int64_t fluidCells_ = 0;
  Walls<T> walls_;
  std::unique_ptr<BulkSweep<T>> bulk_;
  Faces<T> faces_;
  FaceMeter faceMeter_;
  Summation summation_;
  Watchdog watchdog_;
  std::optional<ForestField<T>> notedVelocity_;
  mutable Buffer<T> staging_;
  std::int64_t step_ = 0;
};

template <class T>
std::unique_ptr<LevelEngine<T>> makeMomentEngine(const FlowProblem& problem, const Forest& forest, Device device) {
  return std::make_unique<MomentEngine<T>>(problem, forest, device);
}

}  // namespace coppice::lbm::detail
