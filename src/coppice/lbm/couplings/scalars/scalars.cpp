#include "coppice/lbm/couplings/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "coppice/lbm/couplings/level_engine.hpp"
#include "coppice/lbm/couplings/scalars/observer_kernels.hpp"
#include "coppice/lbm/couplings/scalars/transport.hpp"
#include "coppice/lbm/engine/level_states.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/detail/block_scores.hpp"

namespace coppice::lbm::detail {
namespace {

constexpr double turbulentPrandtlNumber = 0.85;

template <class T>
class TypedScalars final : public Scalars {
 public:
  void start(const FlowLevels& flow) override {
    flow_ = &flow;
    const FlowProblem& problem = flow.levels.front().problem;
    for (int index = 0; index < std::ssize(problem.allScalars()); ++index) setups_.emplace_back(problem, index);
    transports_.resize(setups_.size());
    afterRegrid(flow);
  }

  void beforeStep(const FlowLevel& level) override {
    // Between its two steps a finer level's outer cells are spoiled, so one sample serves both.
    if (level.number == 0 || level.stepCount() % 2 == 0) sampleFlow(level);
    for (const auto& transport : transports_) (*transport)[level.number].sources().prepare(level.time());
    // Between steps the engine holds the velocity that the user sees, with half of each buoyant kick.
    kick(level);
  }

  void finishStep(const FlowLevel& level) override {
    for (const auto& transport : transports_) {
      if (&level == &flow_->levels.back()) transport->advance(level);
      (*transport)[level.number].watch(level.stepCount());
    }
    kick(level);
  }

  void afterRegrid(const FlowLevels& flow) override {
    const FlowLevel& coarsest = flow.levels.front();
    const bool startsAnew = coarsest.stepCount() == 0;
    carriers_.clear();
    exchanges_.clear();
    for (const FlowLevel& level : flow.levels) {
      ForestField<T>& carrier = carriers_.emplace_back(
          level.forest, flow.device, scalarFieldOptions(level.problem.grid.cells, ScalarState::count));
      exchanges_.push_back({GhostExchange(carrier, acrossFaces(0, Carrier::eddyDiffusivity))});
      if (level.problem.smagorinskyConstant > 0) {
        exchanges_.back().eddies.emplace(carrier, acrossFaces(Carrier::eddyDiffusivity, Carrier::eddyDiffusivity + 1));
      }
      if (startsAnew) engineOf<T>(level).sample(carrier.view());
    }
    for (std::size_t index = 0; index < setups_.size(); ++index) {
      if (startsAnew) transports_[index].reset();
      auto next = std::make_unique<Transport<T>>(flow, setups_[index], carriers_);
      if (startsAnew) {
        next->start();
      } else {
        next->takeOver(*transports_[index]);
        next->prescribeAt(coarsest.time());
      }
      flow.device.synchronize();
      transports_[index] = std::move(next);
    }
  }

  void registerState(StateRegistry& registry) override {
    for (const auto& transport : transports_) {
      const ScalarSetup& setup = transport->setup();
      const std::string name = setup.isHeat ? "heat" : "scalar." + setup.scalar.name;
      registry.add(joined(*transport, [&](const ScalarLevel<T>& level) { return level.state().cellData(name); }));
      registry.add(setup.isHeat ? "heat_base" : "scalar_base." + setup.scalar.name,
                   [base = setup.base] { return std::vector{base}; });
    }
    registry.afterRestore([this] {
      for (const auto& transport : transports_) transport->prescribeAt(flow_->levels.front().time());
    });
  }

  std::optional<Divergence> divergence() override {
    std::vector<std::optional<Divergence>> byLevel(flow_->levels.size());
    for (const auto& transport : transports_) {
      for (std::size_t level = 0; level < byLevel.size(); ++level) {
        const std::optional<Divergence> found = (*transport)[static_cast<int>(level)].divergence();
        if (found && (!byLevel[level] || found->step < byLevel[level]->step)) byLevel[level] = found;
      }
    }
    return firstOfLevels(byLevel);
  }

  std::size_t bytes() const override {
    std::size_t sum = 0;
    for (const ForestField<T>& carrier : carriers_) sum += carrier.pool()->bytes();
    for (const auto& transport : transports_) sum += transport->bytes();
    return sum;
  }

  HeatFlows flows(int index) override { return transports_.at(index)->flows(); }

  CellData values(int index) const override {
    const std::string& name = setups_.at(index).scalar.name;
    return joined(*transports_[index], [&](const ScalarLevel<T>& level) { return level.values(name); });
  }

  void sample(int index, const ForestView<float>& values) const override {
    exportTo(values, index, setups_.at(index).base, 1, false);
  }
  void addTo(int index, const ForestView<double>& sums) const override {
    exportTo(sums, index, setups_.at(index).base, 1, true);
  }
  void mark(int index, const ForestView<double>& marks) const override { exportTo(marks, index, 1, 0, false); }

  std::vector<double> scores(const std::string& name, int level, double threshold) override {
    const auto found = std::ranges::find(setups_, name, [](const ScalarSetup& setup) { return setup.scalar.name; });
    ScalarLevel<T>& own = (*transports_.at(found - setups_.begin()))[level];
    const FlowLevel& cells = flow_->levels[level];
    own.exchange();
    return blockScores(own.state().pool()->blocks(), cells.forest.localBlockCount(),
                       ScalarGradientScore<T>{own.view(), own.axes(), threshold * cells.problem.grid.spacing});
  }

  void setSource(int index, const ForestView<const float>& source) override {
    for (const FlowLevel& level : flow_->levels) {
      (*transports_.at(index))[level.number].sources().setGiven(source.fromSlot(level.firstSlot));
    }
  }

 private:
  struct CarrierExchanges {
    GhostExchange flow;
    std::optional<GhostExchange> eddies;
  };

  void sampleFlow(const FlowLevel& level) {
    ForestField<T>& carrier = carriers_[level.number];
    auto& [exchangeFlow, exchangeEddies] = exchanges_[level.number];
    engineOf<T>(level).sample(carrier.view());
    exchangeFlow();
    if (!exchangeEddies) return;
    const ScalarLevel<T>& any = (*transports_.front())[level.number];
    const double factor = std::pow(level.problem.smagorinskyConstant, 2) / turbulentPrandtlNumber;
    forEachCell(carrier, FindEddyDiffusivity<T>{any.view(), carrier.view(), any.axes(), static_cast<T>(factor)});
    (*exchangeEddies)();
  }

  void kick(const FlowLevel& level) {
    for (const auto& transport : transports_) {
      const Scalar& scalar = transport->setup().scalar;
      const Point buoyancy = scalar.gravity * (-scalar.expansion / Units::of(level.problem).acceleration());
      const Vector3<T> half = (buoyancy / 2).template as<T>();
      if (half != Vector3<T>{}) engineOf<T>(level).accelerate((*transport)[level.number].state(), half);
    }
  }

  template <class Read>
  CellData joined(const Transport<T>& transport, const Read& read) const {
    std::vector<CellData> parts;
    parts.reserve(flow_->levels.size());
    for (const FlowLevel& level : flow_->levels) parts.push_back(read(transport[level.number]));
    return joinedLevels(flow_->forest, std::move(parts));
  }

  template <class Out>
  void exportTo(const ForestView<Out>& out, int index, double base, double factor, bool adds) const {
    for (const FlowLevel& level : flow_->levels) {
      const ScalarLevel<T>& own = std::as_const(*transports_.at(index))[level.number];
      forEachCell(own.state(), ExportScalar<T, Out>{own.state().constView(), own.flags().constView(), base, factor,
                                                    adds, out.fromSlot(level.firstSlot)});
    }
  }

  const FlowLevels* flow_ = nullptr;
  std::vector<ScalarSetup> setups_;
  std::vector<ForestField<T>> carriers_;  ///< By level: the flow as all scalars read it.
  std::vector<CarrierExchanges> exchanges_;
  std::vector<std::unique_ptr<Transport<T>>> transports_;
};

}  // namespace

template <class T>
std::shared_ptr<Scalars> makeScalars() {
  return std::make_shared<TypedScalars<T>>();
}

template std::shared_ptr<Scalars> makeScalars<float>();
template std::shared_ptr<Scalars> makeScalars<double>();

}  // namespace coppice::lbm::detail
