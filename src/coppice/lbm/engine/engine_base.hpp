#pragma once

#include "coppice/core/error.hpp"
#include "coppice/lbm/engine/engine.hpp"
#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/engine/initial_state.hpp"
#include "coppice/lbm/engine/level_cells_of.hpp"
#include "coppice/lbm/engine/level_physics.hpp"
#include "coppice/lbm/engine/rotation_kernel.hpp"
#include "coppice/lbm/engine/total_kernels.hpp"
#include "coppice/lbm/faces/face_meter.hpp"

namespace coppice::lbm::detail {

/// All of an engine that does not depend on how it stores and advances its cells. `Access` is as in cell_kernels.hpp.
template <class T, class Access>
class EngineBase : public LevelEngine<T> {
 public:
  std::int64_t stepCount() const final { return step_; }
  std::optional<Divergence> divergence() final { return watchdog_.divergence(ranks()); }
  std::int64_t fluidCells() const final { return fluidCells_; }
  WallGeometry& geometry() final { return geometry_; }

  FlowTotals totals() final {
    const auto [excessMass, energy, dissipation, x, y, z, unyielded] = sum<SumEach>(TotalTerms<T, Access>{access()});
    if (std::isnan(excessMass)) forEachCell(blocks_, FindImplausible<Access>{access(), watch()});
    const Units& unit = units();
    return {.mass = (static_cast<double>(fluidCells_) + excessMass) * unit.mass(),
            .kineticEnergy = energy * unit.energy(),
            .dissipation = dissipation * unit.energy() / unit.time,
            .meanVelocity = Point{x, y, z} * unit.velocity() / product(problem_.grid.cells.as<double>()),
            .unyieldedVolume = unyielded * unit.mass() / unit.density};
  }

  FlowExtremes extremes() final {
    const auto [squaredSpeed, deficit, excess] = sum<Largest>(ExtremeTerms<T, Access>{access()});
    return {std::sqrt(std::max(squaredSpeed, 0.0)) * units().velocity(), -deficit * units().pressure(),
            excess * units().pressure()};
  }

  VelocityChange velocityChange() final {
    const bool first = !notedVelocity_;
    const VelocityChange sums = sum<SumEach>(ChangeTerms<T, Access>{access(), notedVelocity()});
    return first ? std::nullopt : sums;
  }

  FaceFlows faceFlows() final {
    return faceMeter_.measure(problem_, forest_, device(), summation_, access(), fluidCells_);
  }

  void sample(const ForestView<T>& state) const final { forEachCell(blocks_, SampleCells<T, Access>{access(), state}); }

  void accelerate(const ForestField<T>& amounts, const Vector3<T>& perUnit) final {
    forEachCell(blocks_, AccelerateCells<T, Access>{access(), amounts.constView(), perUnit, false});
    this->settle(0);
  }

  void setInputs(const GivenInputs& given) final {
    if (problem_.ownCollision)
      throw UsageError("a collision of your own takes no acceleration, viscosity or drag by cell");
    if (physics_.makeRoomFor({given.acceleration.has_value(), given.viscosity.has_value(), given.drag.has_value()})) {
      physics_.inputs().prescribeAt(step_);
      takeNewCollision();
    }
    if (physics_.inputs().given() != GivenKinds()) {
      const ForestView<const float> none;
      forEachCell(blocks_, CopyGivenInputs<T, Access>{
                               access(), given.acceleration.value_or(none), given.viscosity.value_or(none),
                               given.drag.value_or(none), static_cast<T>(1 / units().acceleration()),
                               static_cast<T>(1 / units().viscosity()), static_cast<T>(units().time)});
      physics_.inputs().shareGiven();
    }
    takeNewInputs();
  }

  void setCover(Cover cover) final {
    cover_ = std::move(cover);
    fluidCells_ = cover_.fluidCells(forest_, solidCells_);
    coverWalls(cover_);
  }

  std::unique_ptr<LevelCells> cells() final { return std::make_unique<LevelCellsOf<T, Access>>(access(), blocks_); }

  CellData cellData(Quantity quantity) const final {
    if (quantity == Quantity::vorticity || quantity == Quantity::qCriterion) return rotation(quantity);
    if (quantity == Quantity::velocity) return reader("velocity", Reading::velocity, 3, units().velocity());
    if (quantity == Quantity::pressure) return reader("pressure", Reading::pressure, 1, units().pressure());
    if (quantity == Quantity::viscosity) return reader("viscosity", Reading::viscosity, 1, units().viscosity());
    if (quantity == Quantity::shearRate) return reader("shear_rate", Reading::shearRate, 1, 1 / units().time);
    CellData solid = reader("solid", Reading::solid, 1, 1);
    solid.absent = 1;
    return solid;
  }

 protected:
  /// The flags of the solid cells are made on `flagDevice`. `hasGhosts` is that of `InputFields`.
  EngineBase(FlowProblem problem, const Forest& forest, Device device, Device flagDevice, bool hasGhosts)
      : problem_(std::move(problem)),
        forest_(forest),
        blocks_(Tiling(forest), device),
        geometry_(problem_, forest, flagDevice),
        physics_(problem_, geometry_, forest, device, hasGhosts),
        solidCells_(geometry_.links().solidCells),
        fluidCells_(cover_.fluidCells(forest, solidCells_)),
        summation_(device),
        watchdog_(problem_.grid, device) {}

  /// It serves until the next step.
  virtual Access access() const = 0;
  /// `rotationFrom` its own way to reach a cell's neighbours.
  virtual CellData rotation(Quantity quantity) const = 0;
  virtual void coverWalls(const Cover& cover) = 0;
  virtual void takeNewCollision() {}
  virtual void takeNewInputs() {}

  const FlowProblem& problem() const { return problem_; }
  const Forest& forest() const { return forest_; }
  const Communicator& ranks() const { return forest_.communicator(); }
  Device device() const { return blocks_.device(); }
  const BlockTable& blocks() const { return blocks_; }
  const LatticeParameters& lattice() const { return physics_.lattice(); }
  const Units& units() const { return lattice().units; }
  const Collision<T>& collision() const { return physics_.collision(); }
  CoverView cover() const { return cover_.view(); }
  Summation& summation() { return summation_; }
  Watch watch() { return watchdog_.watch(step_, cover()); }

  /// Counts a step, once nothing reads its inputs any more.
  void finishStep() {
    geometry_.drop();
    resumeAt(step_ + 1);
  }
  void resumeAt(std::int64_t step) { physics_.inputs().prescribeAt(step_ = step); }

  void setInitialState() {
    resumeAt(0);
    if (startsUniform(problem_)) {
      forEachCell(blocks_, StartUniformly<T, Access>{access(), uniformStart<T>(problem_)});
    } else {
      forEachStartingChunk<T>(
          problem_, Tiling(forest_), [&](const BlockChunk& chunk, std::span<const Moments<T>> moments) {
            auto* const staged = reinterpret_cast<Moments<T>*>(staging(moments.size_bytes()));
            copyBytes(device(), moments.data(), staged, moments.size_bytes());
            forEachItem(device(), chunk.cells.cellCount(),
                        StartBox<T, Access>{access(), boxOf(forest_, chunk.block, chunk.cells), staged});
          });
    }
    if (collision().inputs.origin != nullptr) forEachCell(blocks_, AccelerateCells<T, Access>{access(), {}, {}, true});
  }

  /// The state of the cells, which comes before the engine's own.
  void registerCells(StateRegistry& registry, std::string name) {
    CellData state = reader(std::move(name), Reading::state, access().stateSize(), 1);
    state.write = writer(state.cellBytes(), nullptr);
    registry.add(std::move(state));
  }

  /// What comes after it. The step comes back before the cells do, whose places may depend on it.
  void registerProgress(StateRegistry& registry) {
    registry.addNumber("flow_step", step_);
    registerOnceMade(registry, "noted_velocity", 3, elementTypeOf<T>(), notedVelocity_.has_value(), [this] {
      Vector3<T>* const noted = notedVelocity();
      CellData data = reader("noted_velocity", Reading::notedVelocity, 3, 1, noted);
      data.write = writer(data.cellBytes(), noted);
      return data;
    });
    registry.afterRestore([this] { resumeAt(step_); });
  }

  /// `around()` gives the accessor of `ReadRotation`.
  template <class AroundOf>
  CellData rotationFrom(Quantity quantity, const WallView<T>& walls, const AroundOf& around) const {
    const bool isVorticity = quantity == Quantity::vorticity;
    const auto unit = static_cast<T>(isVorticity ? 1 / units().time : 1 / (units().time * units().time));
    CellInterval known = problem_.grid.interval().grown(1);
    for (int face = 0; face < 6; ++face) {
      if (problem_.periodic[face / 2] || !setsDensity(problem_.faces[face])) continue;
      face % 2 == 0 ? ++known.min[face / 2] : --known.max[face / 2];
    }
    CellData data{isVorticity ? "vorticity" : "q_criterion", isVorticity ? 3 : 1, elementTypeOf<T>()};
    data.read = readerOf(data.cellBytes(), [=, this, &walls](const CellBox& box, std::byte* staged) {
      return ReadRotation<T, decltype(around())>{around(),    walls, cover(), known,
                                                 isVorticity, unit,  box,     reinterpret_cast<T*>(staged)};
    });
    return data;
  }

  std::size_t commonBytes() const {
    return blocks_.entries().bytes() + physics_.bytes() + staging_.bytes() +
           (notedVelocity_ ? notedVelocity_->bytes() : 0);
  }

 private:
  /// The cells that pass through the staging buffer at once.
  static std::int64_t chunkCells(std::size_t cellBytes) {
    return cellBytes > sizeof(Moments<T>) ? usualChunkCells / 8 : usualChunkCells;
  }

  template <template <int> class Each, class Terms>
  auto sum(const Terms& terms) {
    if constexpr (std::is_same_v<typename Access::Tiles, CellTiles>) {
      return summation_.overCells<Each>(blocks_, terms).valuesOver(ranks());
    } else {
      return summation_.overItems<Each>(0, terms.access.storedCells(), terms).valuesOver(ranks());
    }
  }

  Vector3<T>* notedVelocity() {
    return notedVelocity_ ? notedVelocity_->data() : notedVelocity_.emplace(device(), access().storedCells()).data();
  }

  std::byte* staging(std::size_t bytes) const {
    if (staging_.size() < bytes) staging_ = Buffer<std::byte>(device(), bytes);
    return staging_.data();
  }

  /// `kernelFor(box, staged)` gives the kernel that fills the staging buffer.
  template <class KernelFor>
  auto readerOf(std::size_t cellBytes, const KernelFor& kernelFor) const {
    return [=, this](int block, const CellInterval& wanted, std::span<std::byte> values) {
      for (const CellInterval& chunk : chunksOf(wanted, chunkCells(cellBytes))) {
        const std::size_t bytes = chunk.cellCount() * cellBytes;
        forEachItem(device(), chunk.cellCount(), kernelFor(boxOf(forest_, block, chunk), staging(bytes)));
        copyBytes(device(), staging_.data(), values.data(), bytes);
        values = values.subspan(bytes);
      }
    };
  }

  CellData reader(std::string name, Reading reading, int components, double unit,
                  const Vector3<T>* noted = nullptr) const {
    CellData data{std::move(name), components, reading == Reading::solid ? ElementType::uint8 : elementTypeOf<T>()};
    data.read = readerOf(data.cellBytes(), [=, this](const CellBox& box, std::byte* staged) {
      return ReadCells<T, Access>{access(), reading, components, static_cast<T>(unit), noted, box, staged};
    });
    return data;
  }

  decltype(CellData::write) writer(std::size_t cellBytes, Vector3<T>* noted) const {
    return [=, this](int block, const CellInterval& given, std::span<const std::byte> values) {
      for (const CellInterval& chunk : chunksOf(given, chunkCells(cellBytes))) {
        const std::size_t bytes = chunk.cellCount() * cellBytes;
        copyBytes(device(), values.data(), staging(bytes), bytes);
        forEachItem(device(), chunk.cellCount(),
                    WriteCells<T, Access>{access(), noted, boxOf(forest_, block, chunk),
                                          reinterpret_cast<const T*>(staging_.data())});
        values = values.subspan(bytes);
      }
    };
  }

  FlowProblem problem_;
  Forest forest_;
  BlockTable blocks_;
  WallGeometry geometry_;
  LevelPhysics<T> physics_;
  Cover cover_;
  std::vector<std::int64_t> solidCells_;  ///< By slot.
  std::int64_t fluidCells_;
  FaceMeter faceMeter_;
  Summation summation_;
  Watchdog watchdog_;
  std::optional<Buffer<Vector3<T>>> notedVelocity_;
  mutable Buffer<std::byte> staging_;
  std::int64_t step_ = 0;
};

}  // namespace coppice::lbm::detail
