#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "coppice/device/detail/trace_range.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/halo/ghost_exchange.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/engine/level_access.hpp"
#include "coppice/lbm/faces/face_meter.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"
#include "coppice/lbm/populations/own_boundaries.hpp"
#include "coppice/lbm/populations/population_borders.hpp"
#include "coppice/lbm/populations/population_engine_factory.hpp"
#include "coppice/lbm/populations/population_observers.hpp"
#include "coppice/lbm/populations/population_walls.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {

/// Flow on one copy of the populations. Between steps, every slot holds what its cell will collide next.
template <class T>
class PopulationEngine final : public LevelEngine<T> {
 public:
  PopulationEngine(FlowProblem problem, const Forest& forest, Device device)
      : problem_(std::move(problem)),
        units_(Units::of(problem_)),
        collision_(collisionWithoutSponge<T>(problem_)),
        layout_(problem_, forest, device),
        blocks_(Tiling(forest), device),
        values_(device, layout_.map().stride * static_cast<std::int64_t>(stateBytes(problem_))),
        bulk_(problem_.ownCollision ? std::static_pointer_cast<const PopulationBulk<T>>(problem_.ownCollision->bulk)
                                    : makeRelaxingBulk(problem_, collision_)),
        borders_(problem_, layout_),
        walls_(problem_, layout_, collision_),
        ownBoundaries_(problem_, layout_),
        summation_(device),
        watchdog_(problem_.grid, device) {
    solidCells_ = layout_.links().solidCells;
    layout_.forgetSurvey();
    fluidCells_ = cover_.fluidCells(forest, solidCells_);
    if (!startsBlank(problem_)) setInitialState();
  }

  void step() override {
    borders_.advanceTo(step_ + 1);
    const PopulationView<T> before = view();
    const Watch watch = watchdog_.watch(step_, cover_.view());
    ++step_;
    const PopulationView<T> stepped = view();
    Mailbox& mailbox = borders_.mailbox();
    const auto sweep = [&](StepPart part) {
      const TraceRange range(part == StepPart::border ? "border sweep" : "inner sweep");
      bulk_->run(layout_.device(), before, watch, borders_.runs(before, part), [&] { mailbox.progress(); });
      borders_.startRoutes(stepped, part);
    };
    sweep(StepPart::border);
    mailbox.post();
    sweep(StepPart::inner);
    // This comes first, as the walls may wait for a GPU, and would then hold up the messages.
    mailbox.collect();
    walls_.beforeExchange(stepped, step_);
    ownBoundaries_.beforeExchange(stepped, step_);
    borders_.endRoutes(stepped);
    walls_.afterExchange(stepped);
    ownBoundaries_.afterExchange(stepped);
  }

  std::int64_t stepCount() const override { return step_; }
  std::optional<Divergence> divergence() override { return watchdog_.divergence(ranks()); }

  FlowTotals totals() override {
    const auto sums = summation_.overItems(0, storedCells(), PopulationTotals<T>{view(), collision_, cover_.view()})
                          .valuesOver(ranks());
    if (std::isnan(sums[0]))
      forEachItem(layout_.device(), storedCells(),
                  FindImplausiblePopulations<T>{view(), watchdog_.watch(step_, cover_.view())});
    return totalsOf(problem_, fluidCells_, sums);
  }

  FlowExtremes extremes() override {
    const PopulationExtremes<T> terms{view(), collision_, cover_.view()};
    return extremesOf(problem_, summation_.overItems<Largest>(0, storedCells(), terms).valuesOver(ranks()));
  }

  std::vector<BodyLoad> loads() override {
    std::vector<BodyLoad> all = walls_.loads(view());
    ownBoundaries_.setLoads(view(), summation_, ranks(), all);
    return all;
  }
  std::vector<OpeningState> openings() override { return walls_.openings(view()); }
  FaceFlows faceFlows() override {
    return faceMeter_.measure(problem_, layout_.forest(), layout_.device(), summation_, access(), fluidCells_);
  }
  std::vector<SurfaceSample> surface() override { return walls_.surface(view()); }

  VelocityChange velocityChange() override {
    const bool first = !notedVelocity_;
    const PopulationChange<T> terms{view(), collision_, notedVelocity(), cover_.view()};
    const VelocityChange sums = summation_.overItems(0, storedCells(), terms).valuesOver(ranks());
    return first ? std::nullopt : sums;
  }

  void sample(const ForestView<T>& state) const override {
    forEachCell(blocks_, SamplePopulations<T>{view(), collision_, false, state});
  }

  void setCover(Cover cover) override {
    cover_ = std::move(cover);
    fluidCells_ = cover_.fluidCells(layout_.forest(), solidCells_);
    walls_.setCover(cover_);
    ownBoundaries_.setCover(cover_);
  }

  std::int64_t fluidCells() const override { return fluidCells_; }
  std::vector<SeamTerms> seams(bool withLoads) override { return walls_.seams(view(), withLoads); }

  std::unique_ptr<LevelCells> cells() override {
    return std::make_unique<LevelCellsOf<T, PopulationAccess<T>>>(access(), blocks_);
  }

  /// A cell holds all that it will collide, so nothing follows from a change.
  void settle(int /*steps*/) override {}

  std::shared_ptr<Pool> releaseState() override {
    ForestField<T> state(layout_.forest(), layout_.device(),
                         {.components = layout_.map().lattice.count, .pitched = false});
    forEachCell(blocks_, CopyPopulations<T>{view(), state.view(), true});
    return state.pool();
  }

  void adoptState(const std::shared_ptr<Pool>& state, std::int64_t step) override {
    step_ = step;
    walls_.resumeAt(step_);
    if (!state) return;
    const ForestView<T> field(reinterpret_cast<T*>(state->data()), state->slotShape());
    forEachCell(blocks_, CopyPopulations<T>{view(), field, false});
  }

  void accelerate(const ForestField<T>& amounts, const Vector3<T>& perUnit) override {
    forEachCell(blocks_, AcceleratePopulations<T>{view(), amounts.constView(), perUnit});
  }

  CellData cellData(Quantity quantity) const override {
    if (quantity == Quantity::velocity) return reader("velocity", PopulationReading::velocity, 3, units_.velocity());
    if (quantity == Quantity::pressure) return reader("pressure", PopulationReading::pressure, 1, units_.pressure());
    if (quantity == Quantity::vorticity) return rotation("vorticity", Reading::vorticity, 1 / units_.time);
    if (quantity == Quantity::qCriterion)
      return rotation("q_criterion", Reading::qCriterion, 1 / (units_.time * units_.time));
    CellData solid = reader("solid", PopulationReading::solid, 1, 1);
    solid.absent = 1;
    return solid;
  }

  void registerState(StateRegistry& registry) override {
    const int count = layout_.map().lattice.count;
    CellData populations = reader("populations", PopulationReading::populations, count, 1);
    populations.write = writerOf(populations.cellBytes(), [this](const CellBox& box, std::byte* staged) {
      return WritePopulations<T>{view(), box, reinterpret_cast<const T*>(staged)};
    });
    registry.add(std::move(populations));
    borders_.registerState(registry);
    walls_.registerState(registry, count);
    // It comes back before the populations do, whose places depend on whether it is odd.
    registry.addNumber("flow_step", step_);
    registerOnceMade(registry, "noted_velocity", 3, elementTypeOf<T>(), notedVelocity_.has_value(),
                     [this] { return notedVelocityData(); });
    registry.afterRestore([this] { walls_.resumeAt(step_); });
  }

  std::size_t bytes() const override {
    return values_.bytes() + layout_.bytes() + blocks_.entries().bytes() + borders_.bytes() + walls_.bytes() +
           ownBoundaries_.bytes() + staging_.bytes() + (notedVelocity_ ? notedVelocity_->bytes() : 0);
  }

 private:
  static constexpr std::int64_t chunkCells = 1 << 17;

  const Communicator& ranks() const { return layout_.forest().communicator(); }
  std::int64_t storedCells() const { return layout_.map().count; }
  PopulationView<T> view() const {
    return {layout_.map(), values_.data(), step_ % 2 == 1, problem_.precision == Precision::fp16, Dither(step_)};
  }

  PopulationAccess<T> access() const {
    return {view(), collision_, cover_.view(), static_cast<T>(oddRateOf(problem_))};
  }

  std::byte* staging(std::size_t bytes) const {
    if (staging_.size() < bytes) staging_ = Buffer<std::byte>(layout_.device(), bytes);
    return staging_.data();
  }

  void setInitialState() {
    const Device device = layout_.device();
    if (startsUniform(problem_)) {
      forEachItem(device, storedCells(), StartPopulations<T>{view(), CellBox(), nullptr, uniformStart<T>(problem_)});
      return;
    }
    forEachStartingChunk<T>(
        problem_, Tiling(layout_.forest()), [&](const BlockChunk& chunk, std::span<const Moments<T>> moments) {
          auto* const staged = reinterpret_cast<Moments<T>*>(staging(moments.size_bytes()));
          copyBytes(device, moments.data(), staged, moments.size_bytes());
          forEachItem(
              device, chunk.cells.cellCount(),
              StartPopulations<T>{view(), boxOf(layout_.forest(), chunk.block, chunk.cells), staged, Moments<T>()});
        });
  }

  /// `kernelFor(box, staged)` gives the kernel that fills the staging buffer.
  template <class KernelFor>
  auto readerOf(std::size_t cellBytes, KernelFor kernelFor) const {
    return [=, this](int block, const CellInterval& wanted, std::span<std::byte> values) {
      for (const CellInterval& chunk : chunksOf(wanted, chunkCells)) {
        const std::size_t bytes = chunk.cellCount() * cellBytes;
        forEachItem(layout_.device(), chunk.cellCount(),
                    kernelFor(boxOf(layout_.forest(), block, chunk), staging(bytes)));
        copyBytes(layout_.device(), staging_.data(), values.data(), bytes);
        values = values.subspan(bytes);
      }
    };
  }

  /// Likewise, with the kernel that takes its values from there.
  template <class KernelFor>
  auto writerOf(std::size_t cellBytes, KernelFor kernelFor) const {
    return [=, this](int block, const CellInterval& given, std::span<const std::byte> values) {
      for (const CellInterval& chunk : chunksOf(given, chunkCells)) {
        const std::size_t bytes = chunk.cellCount() * cellBytes;
        copyBytes(layout_.device(), values.data(), staging(bytes), bytes);
        forEachItem(layout_.device(), chunk.cellCount(),
                    kernelFor(boxOf(layout_.forest(), block, chunk), staging_.data()));
        values = values.subspan(bytes);
      }
    };
  }

  CellData reader(std::string name, PopulationReading reading, int components, double unit) const {
    CellData data{std::move(name), components,
                  reading == PopulationReading::solid ? ElementType::uint8 : elementTypeOf<T>()};
    data.read = readerOf(data.cellBytes(), [=, this](const CellBox& box, std::byte* staged) {
      return ReadPopulations<T>{view(), collision_, reading, components, static_cast<T>(unit), box, staged};
    });
    return data;
  }

  Vector3<T>* notedVelocity() {
    return notedVelocity_ ? notedVelocity_->data() : notedVelocity_.emplace(layout_.device(), storedCells()).data();
  }

  CellData notedVelocityData() {
    const auto copier = [this, noted = notedVelocity()](bool intoBox) {
      return [=, this](const CellBox& box, std::byte* staged) {
        return CopyNotedVelocities<T>{layout_.map(), box, noted, reinterpret_cast<Vector3<T>*>(staged), intoBox};
      };
    };
    return {.name = "noted_velocity",
            .components = 3,
            .type = elementTypeOf<T>(),
            .read = readerOf(sizeof(Vector3<T>), copier(true)),
            .write = writerOf(sizeof(Vector3<T>), copier(false))};
  }

  /// No cell knows its neighbours on other ranks, so this takes a field with ghost layers.
  CellData rotation(std::string name, Reading reading, double unit) const {
    ForestField<T> samples(layout_.forest(), layout_.device(), {.components = 4, .ghostLayers = 1, .pitched = false});
    forEachCell(blocks_, SamplePopulations<T>{view(), collision_, true, samples.view()});
    GhostExchange exchange(samples);
    exchange();
    CellInterval domain = problem_.grid.interval();
    for (int axis = 0; axis < 3; ++axis) {
      domain.min[axis] -= problem_.periodic[axis] ? 1 : 0;
      domain.max[axis] += problem_.periodic[axis] ? 1 : 0;
    }
    ForestField<T> result(layout_.forest(), layout_.device(), {.components = componentsOf(reading), .pitched = false});
    forEachCell(blocks_, DifferentiateSamples<T>{samples.constView(), domain, reading, static_cast<T>(unit),
                                                 result.view(), blocks_.entries().data(), cover_.view()});
    return result.cellData(std::move(name));
  }

  FlowProblem problem_;
  Units units_;
  Collision<T> collision_;
  PopulationLayout layout_;
  BlockTable blocks_;
  mutable Buffer<std::byte> values_;  ///< Kernels that only read take the same view.
  std::shared_ptr<const PopulationBulk<T>> bulk_;
  PopulationBorders<T> borders_;
  PopulationWalls<T> walls_;
  OwnBoundaries<T> ownBoundaries_;
  Cover cover_;
  std::vector<std::int64_t> solidCells_;  ///< By slot.
  std::int64_t fluidCells_ = 0;
  FaceMeter faceMeter_;
  Summation summation_;
  Watchdog watchdog_;
  std::optional<Buffer<Vector3<T>>> notedVelocity_;
  mutable Buffer<std::byte> staging_;
  std::int64_t step_ = 0;
};

template <class T>
std::unique_ptr<LevelEngine<T>> makePopulationEngine(const FlowProblem& problem, const Forest& forest, Device device) {
  return std::make_unique<PopulationEngine<T>>(problem, forest, device);
}

}  // namespace coppice::lbm::detail
