#pragma once

#include "coppice/device/detail/launch_graphs.hpp"
#include "coppice/device/detail/trace_range.hpp"
#include "coppice/halo/detail/borrowed_ghosts.hpp"
#include "coppice/lbm/engine/engine_base.hpp"
#include "coppice/lbm/moments/bulk_sweep.hpp"
#include "coppice/lbm/moments/faces.hpp"
#include "coppice/lbm/moments/moment_access.hpp"
#include "coppice/lbm/moments/moment_storage.hpp"
#include "coppice/lbm/moments/walls.hpp"

namespace coppice::lbm::detail {

/// D3Q27 cumulant flow on ten moments a cell. Between steps the borrowed ghosts are always current.
template <class T>
class MomentEngine final : public EngineBase<T, MomentAccess<T>> {
  using Base = EngineBase<T, MomentAccess<T>>;
  using Base::collision, Base::problem, Base::stepCount;

 public:
  MomentEngine(FlowProblem given, const Forest& forest, Device device)
      : Base(std::move(given), forest, device, device, true),
        moments_(problem(), forest, device),
        solid_(this->geometry().solid()),
        ghosts_(moments_.pool()),
        walls_(problem(), this->geometry().links(), forest, collision(), device, touchesBorder()),
        bulk_(makeBulk()),
        faces_(problem(), listFaceCells(problem(), forest, ghosts_), device) {
    if (startsBlank(problem())) return;
    this->setInitialState();
    settle(0);
  }

  void step() override {
    walls_.surfaces().driveFronts(walls_.cells(view()));
    const BulkStep<T> bulk{view(), moments_.next<T>(stepCount() + 1), this->watch()};
    // A sweep that slides overwrites what the walls read. Any other runs beside them. A lone rank has no border.
    const bool slides = moments_.pool()->slack() > 0;
    const StepPart firstPart = this->ranks().size() > 1 ? StepPart::border : StepPart::inner;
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
    this->finishStep();
    walls_.surfaces().advanceTo(stepCount());
    // A refined flow settles each level when its cells are right again.
    fillFaces(problem().level ? 0 : 1);
  }

  std::vector<BodyLoad> loads(LoadsOf what) override { return walls_.surfaces().loads(walls_.cells(view()), what); }
  void addToSurfaceMeans() override { walls_.surfaces().addToMeans(walls_.cells(view()), walls_.cells(view())); }
  SurfaceMeans& surfaceMeans() override { return walls_.surfaces().means(); }
  std::vector<OpeningState> openings() override { return walls_.surfaces().openings(walls_.cells(view())); }
  std::vector<SurfaceSample> surface() override { return walls_.surfaces().samples(walls_.cells(view())); }
  std::vector<SeamTerms> seams(bool withLoads) override {
    return walls_.surfaces().seams(walls_.cells(view()), withLoads);
  }

  void settle(int steps) override {
    ghosts_.exchange();
    fillFaces(steps);
  }

  std::shared_ptr<Pool> releaseState() override { return moments_.pool(); }

  void adoptState(const std::shared_ptr<Pool>& state, std::int64_t step) override {
    if (state) moments_.pool()->swapData(*state);
    this->resumeAt(step);
    walls_.surfaces().prescribeAt(step);
  }

  void registerState(StateRegistry& registry) override {
    this->registerCells(registry, "moments");
    faces_.registerState(registry);
    walls_.surfaces().registerState(registry);
    this->registerProgress(registry);
    registry.afterRestore([this] {
      walls_.surfaces().prescribeAt(stepCount());
      settle(0);
    });
  }

  std::size_t bytes() const override {
    return this->commonBytes() + moments_.bytes() + solid_.pool()->bytes() + ghosts_.bytes() + bulk_->bytes() +
           walls_.bytes() + faces_.bytes();
  }

 private:
  FlowView<T> view() const {
    const double time = static_cast<double>(stepCount()) * problem().timeStep;
    const Point drive = problem().rheology ? pressureDriveAt(problem(), time) : Point();
    return {ghosts_.view<std::byte>(), solid_.constView(), collision(), moments_.isFixed(), drive.as<T>()};
  }

  MomentAccess<T> access() const override {
    return {moments_.present<T>(stepCount()), solid_.constView(), collision(), this->cover(),
            static_cast<std::int64_t>(solid_.pool()->bytes())};
  }

  CellData rotation(Quantity quantity) const override {
    return this->rotationFrom(quantity, walls_.surfaces().view(),
                              [this] { return MomentsAround<T>{view(), walls_.linkedCells()}; });
  }

  void coverWalls(const Cover& cover) override { walls_.surfaces().setCover(cover); }
  void takeNewInputs() override { fillFaces(0); }

  /// Waves must keep their order, so with them all cells are swept before the messages leave.
  TouchesBorder touchesBorder() const {
    if (moments_.pool()->slack() > 0) return [](int /*slot*/, const CellInterval& /*cells*/) { return true; };
    return std::bind_front(&BorrowedGhosts::sendsAnyOf, &ghosts_);
  }

  std::unique_ptr<BulkSweep<T>> makeBulk() const {
    return withCodec<T>(moments_.isFixed(), [&]<class Codec>(Codec) {
      return makeBulkSweep<Codec>(*moments_.pool(), touchesBorder(), walls_.hasWork());
    });
  }

  void fillFaces(int meanSteps) { faces_.fill(view(), ghosts_.spare(), stepCount(), meanSteps); }

  MomentStorage moments_;
  ForestField<std::uint8_t> solid_;
  BorrowedGhosts ghosts_;
  Walls<T> walls_;
  std::unique_ptr<BulkSweep<T>> bulk_;
  Faces<T> faces_;
};

template <class T>
std::unique_ptr<LevelEngine<T>> makeMomentEngine(const FlowProblem& problem, const Forest& forest, Device device) {
  return std::make_unique<MomentEngine<T>>(problem, forest, device);
}

}  // namespace coppice::lbm::detail
