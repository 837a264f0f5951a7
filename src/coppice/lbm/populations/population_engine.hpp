#pragma once

#include "coppice/device/detail/trace_range.hpp"
#include "coppice/halo/ghost_exchange.hpp"
#include "coppice/lbm/engine/engine_base.hpp"
#include "coppice/lbm/engine/state_bytes.hpp"
#include "coppice/lbm/populations/other_rates.hpp"
#include "coppice/lbm/populations/own_boundaries.hpp"
#include "coppice/lbm/populations/population_access.hpp"
#include "coppice/lbm/populations/population_borders.hpp"
#include "coppice/lbm/populations/population_engine_factory.hpp"
#include "coppice/lbm/populations/population_walls.hpp"
#include "coppice/lbm/populations/relaxing_bulk.hpp"

namespace coppice::lbm::detail {

/// Flow on one copy of the populations. Between steps, every slot holds what its cell will collide next.
template <class T>
class PopulationEngine final : public EngineBase<T, PopulationAccess<T>> {
  using Base = EngineBase<T, PopulationAccess<T>>;
  using Base::blocks, Base::collision, Base::problem, Base::stepCount;

 public:
  PopulationEngine(FlowProblem given, const Forest& forest, Device device)
      : Base(std::move(given), forest, device, Device::cpu(), false),
        layout_(problem(), this->geometry(), forest, device),
        values_(device, layout_.map().stride * static_cast<std::int64_t>(stateBytes(problem()))),
        borders_(problem(), layout_),
        walls_(problem(), layout_, collision()),
        ownBoundaries_(problem(), layout_) {
    layout_.forgetSurvey();
    takeNewCollision();
    if (!startsBlank(problem())) this->setInitialState();
  }

  void step() override {
    const std::int64_t number = stepCount() + 1;
    borders_.advanceTo(number);
    const PopulationView<T> before = view();
    const PopulationView<T> stepped = viewAfter(number);
    const Watch watch = this->watch();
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
    walls_.beforeExchange(stepped, number);
    ownBoundaries_.beforeExchange(stepped, number);
    borders_.endRoutes(stepped);
    walls_.afterExchange(stepped);
    ownBoundaries_.afterExchange(stepped);
    this->finishStep();
  }

  std::vector<BodyLoad> loads(LoadsOf what) override {
    std::vector<BodyLoad> all = walls_.loads(view(), what);
    if (what == LoadsOf::bodies) ownBoundaries_.setLoads(view(), this->summation(), this->ranks(), all);
    return all;
  }
  std::vector<OpeningState> openings() override { return walls_.openings(view()); }
  std::vector<SurfaceSample> surface() override { return walls_.surface(view()); }
  void addToSurfaceMeans() override { walls_.addToMeans(view()); }
  SurfaceMeans& surfaceMeans() override { return walls_.means(); }
  std::vector<SeamTerms> seams(bool withLoads) override { return walls_.seams(view(), withLoads); }

  /// A cell holds all that it will collide, so nothing follows from a change.
  void settle(int /*steps*/) override {}

  std::shared_ptr<Pool> releaseState() override {
    ForestField<T> state(layout_.forest(), layout_.device(),
                         {.components = layout_.map().lattice.count, .pitched = false});
    forEachCell(blocks(), CopyPopulations<T>{view(), state.view(), true});
    return state.pool();
  }

  void adoptState(const std::shared_ptr<Pool>& state, std::int64_t step) override {
    this->resumeAt(step);
    walls_.resumeAt(step);
    if (!state) return;
    const ForestView<T> field(reinterpret_cast<T*>(state->data()), state->slotShape());
    forEachCell(blocks(), CopyPopulations<T>{view(), field, false});
  }

  void registerState(StateRegistry& registry) override {
    this->registerCells(registry, "populations");
    borders_.registerState(registry);
    walls_.registerState(registry, layout_.map().lattice.count);
    this->registerProgress(registry);
    registry.afterRestore([this] { walls_.resumeAt(stepCount()); });
  }

  std::size_t bytes() const override {
    return this->commonBytes() + values_.bytes() + layout_.bytes() + borders_.bytes() + walls_.bytes() +
           ownBoundaries_.bytes();
  }

 private:
  PopulationView<T> viewAfter(std::int64_t steps) const {
    return {layout_.map(), values_.data(), steps % 2 == 1, problem().precision == Precision::fp16, Dither(steps)};
  }
  PopulationView<T> view() const { return viewAfter(stepCount()); }
  PopulationAccess<T> access() const override { return {view(), collision(), this->cover(), others_}; }

  void coverWalls(const Cover& cover) override {
    walls_.setCover(cover);
    ownBoundaries_.setCover(cover);
  }

  void takeNewCollision() final {
    others_ = otherRatesOf(problem(), this->lattice(), collision());
    if (problem().ownCollision) {
      bulk_ = std::static_pointer_cast<const PopulationBulk<T>>(problem().ownCollision->bulk);
    } else if (varies(collision())) {
      bulk_ = makeVaryingBulk(problem().lattice, collision(), others_);
    } else {
      bulk_ =
          makeRelaxingBulk(problem().lattice, collision(), static_cast<T>(1 / this->lattice().relaxationTime), others_);
    }
  }

  CellData rotation(Quantity quantity) const override {
    ForestField<T> samples(layout_.forest(), layout_.device(), {.components = 4, .ghostLayers = 1, .pitched = false});
    this->sample(samples.view());
    GhostExchange exchange(samples);
    exchange();
    const Buffer<MirroredCell<T>> mirrored(layout_.device(), mirroredCells());
    forEachItem(layout_.device(), mirrored.count(), MirrorVelocities<T>{samples.view(), mirrored.data()});
    layout_.device().synchronize();
    return this->rotationFrom(quantity, walls_.rules(), [this, samples] {
      return PopulationsAround<T>{layout_.map(), samples.constView(), walls_.linkedCells().data(),
                                  walls_.linkedCells().count()};
    });
  }

  std::vector<MirroredCell<T>> mirroredCells() const {
    const double time = static_cast<double>(stepCount()) * problem().timeStep;
    std::vector<MirroredCell<T>> cells;
    for (int face = 0; face < 6; ++face) {
      if (problem().periodic[face / 2] || setsDensity(problem().faces[face])) continue;
      Direction outside;
      outside[face / 2] = face % 2 == 0 ? -1 : 1;
      forEachCellBefore(problem().grid, layout_.forest(), face, [&](const CellAddress& address, const Cell& cell) {
        const Point velocity = faceValueAt(problem(), face, cell, time).velocity * rampAt(problem(), time);
        cells.push_back({address, outside, problem().faces[face].type == FaceType::slip, velocity.as<T>()});
      });
    }
    return cells;
  }

  PopulationLayout layout_;
  mutable Buffer<std::byte> values_;  ///< Kernels that only read take the same view.
  OtherRates<T> others_;
  std::shared_ptr<const PopulationBulk<T>> bulk_;
  PopulationBorders<T> borders_;
  PopulationWalls<T> walls_;
  OwnBoundaries<T> ownBoundaries_;
};

template <class T>
std::unique_ptr<LevelEngine<T>> makePopulationEngine(const FlowProblem& problem, const Forest& forest, Device device) {
  return std::make_unique<PopulationEngine<T>>(problem, forest, device);
}

}  // namespace coppice::lbm::detail
