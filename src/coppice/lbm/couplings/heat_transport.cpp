#include "coppice/lbm/couplings/heat_transport.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>

#include "coppice/core/error.hpp"
#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/halo/ghost_exchange.hpp"
#include "coppice/lbm/couplings/heat_kernels.hpp"
#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/reduce/detail/sums.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {
namespace {

constexpr double turbulentPrandtlNumber = 0.85;

/// The share of a cell's heat that may diffuse to its neighbours in a step, without and with the eddy diffusivity.
/// The rest is left to advection, so that no new extremum can arise.
constexpr double molecularShare = 0.6;
constexpr double turbulentShare = 0.7;

int substepsOf(const FlowProblem& problem) {
  const double diffusivity = problem.heat->diffusivity / Units::of(problem).viscosity();
  const double substeps = std::ceil(2 * heatAxes(problem.grid.cells) * diffusivity / molecularShare);
  if (std::isnan(diffusivity) || diffusivity < 0 || substeps > 1e6) {
    throw UsageError("a flow problem needs a diffusivity from 0 to 10^5 cells squared a step");
  }
  return std::max(static_cast<int>(substeps), 1);
}

Point buoyancyOf(const FlowProblem& problem) {
  return problem.heat->gravity * (-problem.heat->expansion / Units::of(problem).acceleration());
}

/// What is subtracted from all temperatures, so that the digits go to their differences.
double baseOf(const FlowProblem& problem) {
  const double inCorner = problem.heat->initial(problem.grid.center({}), 0);
  return buoyancyOf(problem) == Point{} && std::isfinite(inCorner) ? inCorner : problem.heat->reference;
}

FieldOptions fieldOptions(const FlowProblem& problem, int components) {
  return {.components = components, .ghostLayers = heatGhostLayers(problem.grid.cells), .pitched = false};
}

/// Of the components [first, end), across the blocks' faces alone.
template <class T>
GhostExchange exchangeOf(const ForestField<T>& field, int first, int end) {
  std::vector<int> components(end - first);
  std::iota(components.begin(), components.end(), first);
  const auto across = [=](const Direction& d) { return dot(d, d) == 1 ? components : std::vector<int>{}; };
  return GhostExchange(field, {.components = across});
}

template <class T>
class FiniteVolumeHeat final : public HeatTransport {
 public:
  FiniteVolumeHeat(LevelEngine<T>& engine, const FlowProblem& problem, const Forest& forest, Device device)
      : engine_(engine),
        units_(Units::of(problem)),
        axes_(heatAxes(problem.grid.cells)),
        substeps_(substepsOf(problem)),
        diffusivity_(problem.heat->diffusivity / units_.viscosity()),
        eddyFactor_(std::pow(problem.smagorinskyConstant, 2) / turbulentPrandtlNumber),
        base_(baseOf(problem)),
        halfBuoyancy_((buoyancyOf(problem) / 2).template as<T>()),
        state_(forest, device, fieldOptions(problem, HeatState::count)),
        next_(state_.cloneUninitialized()),
        flow_(state_.cloneUninitialized()),
        sides_(forest, device, fieldOptions(problem, 1)),
        exchangeState_(exchangeOf(state_, 0, HeatState::remainder)),
        exchangeFlow_(exchangeOf(flow_, 0, Carrier::eddyDiffusivity)),
        boundary_(problem, base_, sides_),
        links_(device, boundary_.links()),
        cellStarts_(device, boundary_.cellStarts()),
        values_(device, boundary_.valuesAt(0)),
        summation_(device),
        watchdog_(problem.grid, device) {
    if (eddyFactor_ > 0) exchangeEddies_ = exchangeOf(flow_, Carrier::eddyDiffusivity, Carrier::eddyDiffusivity + 1);
    exchangeOf(sides_, 0, 1)();
    std::vector<std::int64_t> byOwner;
    for (const auto& indices : boundary_.linksByOwner()) byOwner.insert(byOwner.end(), indices.begin(), indices.end());
    linksByOwner_ = Buffer(device, byOwner);
    setInitialState(problem);
  }

  void beforeStep() override {
    // Between steps the engine holds the velocity that the user sees, with half of each buoyant kick.
    sampleFlow();
    kick();
  }

  void finishStep() override {
    for (int left = substeps_ - 1; left >= 0; --left) {
      advanceTo((static_cast<double>(engine_.stepCount()) - static_cast<double>(left) / substeps_) * units_.time);
    }
    watch();
    kick();
  }

  std::optional<Divergence> divergence() override { return watchdog_.divergence(ranks()); }

  HeatFlows heatFlows() override {
    const ConductionTerms<T> terms{view(), linksByOwner_.data(), links_.data(), values_.data()};
    std::vector<Sums<1>> sums;
    std::int64_t first = 0;
    for (const auto& indices : boundary_.linksByOwner()) {
      sums.push_back(summation_.overItems(first, std::ssize(indices), terms));
      first += std::ssize(indices);
    }
    ranks().allReduce(std::span(sums), std::plus{});

    HeatFlows flows;
    flows.bodies.resize(sums.size() - flows.faces.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      double& flow = i < flows.faces.size() ? flows.faces[i] : flows.bodies[i - flows.faces.size()];
      flow = sums[i].values()[0] * units_.viscosity() * units_.length;
    }
    const HeatContentTerms<T> content{state_.constView(), sides_.constView()};
    const auto [heat, mass] = summation_.overCells(state_.pool()->blocks(), content).valuesOver(ranks());
    flows.meanTemperature = base_ + (mass == 0 ? 0 : heat / mass);
    return flows;
  }

  CellData temperature() const override {
    const auto read = [this](int block, const CellInterval& cells, std::span<std::byte> values) {
      const std::vector<double> state = state_.cellData("heat").readAsDouble(block, cells);
      const std::vector<double> sides = sides_.cellData("sides").readAsDouble(block, cells);
      std::vector<T> temperatures(sides.size());
      for (std::size_t i = 0; i < sides.size(); ++i) {
        if (sides[i] != 0) temperatures[i] = static_cast<T>(base_ + state[i * HeatState::count]);
      }
      std::memcpy(values.data(), temperatures.data(), temperatures.size() * sizeof(T));
    };
    return {"temperature", 1, elementTypeOf<T>(), read};
  }

  void registerState(StateRegistry& registry) override {
    registry.add(state_.cellData("heat"));
    registry.add("heat_base", [this] { return std::vector{base_}; });
    registry.afterRestore([this] {
      sampleFlow();
      values_.upload(boundary_.valuesAt(static_cast<double>(engine_.stepCount()) * units_.time));
    });
  }

  std::size_t bytes() const override {
    return state_.pool()->bytes() + next_.pool()->bytes() + flow_.pool()->bytes() + sides_.pool()->bytes() +
           links_.bytes() + cellStarts_.bytes() + linksByOwner_.bytes() + values_.bytes();
  }

 private:
  const Communicator& ranks() const { return state_.forest().communicator(); }

  HeatView<T> view() const {
    return {state_.constView(), flow_.constView(), sides_.constView(), static_cast<T>(diffusivity_),
            static_cast<T>(1.0 / substeps_)};
  }

  void setInitialState(const FlowProblem& problem) {
    const std::vector<BlockChunk> chunks = localChunks(state_.pool()->tiling(), 1 << 17);
    std::mutex writing;
    forEachTask(std::ssize(chunks), [&, initial = problem.heat->initial](std::int64_t i) {
      const CellInterval& cells = chunks[i].cells;
      std::vector<T> values(cells.cellCount() * HeatState::count);
      cells.forEach([&](const Cell& cell) {
        values[cells.indexOf(cell) * HeatState::count] = static_cast<T>(initial(problem.grid.center(cell), 0) - base_);
      });
      const std::scoped_lock lock(writing);
      state_.pool()->write(chunks[i].block, cells, std::as_bytes(std::span(values)));
    });
    engine_.sample(flow_.view());
    forEachCell(state_, StartHeat<T>{state_.view(), flow_.constView(), sides_.constView()});
    watch();
  }

  void sampleFlow() {
    engine_.sample(flow_.view());
    exchangeFlow_();
    if (!exchangeEddies_) return;
    const double most = turbulentShare * substeps_ / (2 * axes_) - diffusivity_;
    forEachCell(flow_,
                FindEddyDiffusivity<T>{view(), flow_.view(), axes_, static_cast<T>(eddyFactor_), static_cast<T>(most)});
    (*exchangeEddies_)();
  }

  void kick() {
    if (halfBuoyancy_ != Vector3<T>{}) engine_.accelerate(state_, halfBuoyancy_);
  }

  /// Prescribed values are those of the step's end, which a cell very near a wall then takes on at once.
  void advanceTo(double time) {
    if (boundary_.variesInTime()) values_.upload(boundary_.valuesAt(time));
    exchangeState_();
    if (axes_ == 2) {
      forEachCell(state_, AdvanceHeat<T, 2>{view(), next_.view()});
    } else {
      forEachCell(state_, AdvanceHeat<T, 3>{view(), next_.view()});
    }
    forEachItem(state_.device(), cellStarts_.count() - 1,
                AdvanceLinkedHeat<T>{view(), next_.view(), axes_, cellStarts_.data(), links_.data(), values_.data()});
    state_.swapDataPointers(next_);
  }

  void watch() { forEachCell(state_, WatchHeat<T>{state_.constView(), watchdog_.watch(engine_.stepCount())}); }

  LevelEngine<T>& engine_;
  Units units_;
  int axes_;
  int substeps_;
  double diffusivity_;
  double eddyFactor_;
  double base_;
  Vector3<T> halfBuoyancy_;  ///< For each unit of excess temperature.
  ForestField<T> state_;
  ForestField<T> next_;
  ForestField<T> flow_;
  ForestField<OpenSides> sides_;
  GhostExchange exchangeState_;
  GhostExchange exchangeFlow_;
  std::optional<GhostExchange> exchangeEddies_;
  HeatBoundary boundary_;
  Buffer<HeatLink> links_;
  Buffer<std::int64_t> cellStarts_;
  Buffer<std::int64_t> linksByOwner_;
  Buffer<double> values_;
  Summation summation_;
  Watchdog watchdog_;
};

}  // namespace

template <class T>
std::unique_ptr<HeatTransport> makeHeatTransport(LevelEngine<T>& engine, const FlowProblem& problem,
                                                 const Forest& forest, Device device) {
  return std::make_unique<FiniteVolumeHeat<T>>(engine, problem, forest, device);
}

template std::unique_ptr<HeatTransport> makeHeatTransport(LevelEngine<float>&, const FlowProblem&, const Forest&,
                                                          Device);
template std::unique_ptr<HeatTransport> makeHeatTransport(LevelEngine<double>&, const FlowProblem&, const Forest&,
                                                          Device);

}  // namespace coppice::lbm::detail
