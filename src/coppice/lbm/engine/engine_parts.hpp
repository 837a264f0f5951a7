#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <mutex>
#include <numbers>
#include <optional>
#include <tuple>
#include <vector>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/engine/initial_state.hpp"
#include "coppice/lbm/engine/observer_kernels.hpp"
#include "coppice/lbm/flow_results.hpp"
#include "coppice/lbm/physics/units.hpp"

// What both engines do on the host.
namespace coppice::lbm::detail {

template <class T>
Collision<T> collisionWithoutSponge(const FlowProblem& problem) {
  return {.relaxationTime = static_cast<T>(problem.relaxationTime()),
          .smagorinsky = static_cast<T>(18 * std::numbers::sqrt2 * std::pow(problem.smagorinskyConstant, 2)),
          .acceleration = (problem.acceleration / Units::of(problem).acceleration()).as<T>()};
}

/// Holds the record that a `Watch` writes.
class Watchdog {
 public:
  Watchdog(const Grid& grid, Device device)
      : domain_(grid.interval()), record_(device, std::vector<Watch::Record>(1)) {}

  Watch watch(std::int64_t step, const CoverView& cover = {}) {
    return {record_.data(), static_cast<std::uint64_t>(step), domain_, cover};
  }

  /// Collective.
  std::optional<Divergence> divergence(const Communicator& ranks) const {
    const auto earlier = [](const Watch::Record& a, const Watch::Record& b) {
      return std::tie(a.step, a.cell) < std::tie(b.step, b.cell) ? a : b;
    };
    const Watch::Record first = ranks.allReduce(record_.download().front(), earlier);
    if (first.step == Watch::nothing) return std::nullopt;
    return Divergence{static_cast<std::int64_t>(first.step), domain_.cellAt(static_cast<std::int64_t>(first.cell))};
  }

 private:
  CellInterval domain_;
  Buffer<Watch::Record> record_;
};

/// From the sums of `totalTermsOf`.
inline FlowTotals totalsOf(const FlowProblem& problem, std::int64_t fluidCells, const std::array<double, 6>& sums) {
  const Units units = Units::of(problem);
  const auto [excessMass, energy, dissipation, x, y, z] = sums;
  return {.mass = (static_cast<double>(fluidCells) + excessMass) * units.mass(),
          .kineticEnergy = energy * units.energy(),
          .dissipation = dissipation * units.energy() / units.time,
          .meanVelocity = Point{x, y, z} * units.velocity() / product(problem.grid.cells.as<double>())};
}

/// From the largest of `extremeTermsOf`.
inline FlowExtremes extremesOf(const FlowProblem& problem, const std::array<double, 3>& largest) {
  const Units units = Units::of(problem);
  return {std::sqrt(std::max(largest[0], 0.0)) * units.velocity(), -largest[1] * units.pressure(),
          largest[2] * units.pressure()};
}

/// Registers a field that takes memory only from its first use on. `make` gives it, and makes it if need be.
inline void registerOnceMade(StateRegistry& registry, const std::string& name, int components, ElementType type,
                             bool isMade, const std::function<CellData()>& make,
                             StateRegistry::Role role = StateRegistry::Role::record) {
  constexpr auto record = StateRegistry::Role::record;
  registry.add(
      name + "_made", [isMade] { return std::vector{isMade ? 1.0 : 0.0}; },
      [make](std::span<const double> stored) {
        if (std::ranges::count(stored, 1.0) > 0) make();
      },
      record);
  CellData data =
      isMade ? make() : CellData{.name = name, .components = components, .type = type, .region = CellInterval{}};
  data.write = [make](int block, const CellInterval& cells, std::span<const std::byte> values) {
    make().write(block, cells, values);
  };
  registry.add(std::move(data), role);
}

/// `cells` lie in a local block, and are given in global indices.
inline CellBox boxOf(const Forest& forest, int block, const CellInterval& cells) {
  const Cell first = cells.min - forest.interval(forest.localId(block)).min;
  return {slotOf(block), first.as<int>(), cells.size().as<unsigned>()};
}

inline bool startsUniform(const FlowProblem& problem) {
  return !problem.initialVelocity.variesInSpace() && !problem.initialPressure.variesInSpace();
}

template <class T>
Moments<T> uniformStart(const FlowProblem& problem) {
  return rounded<T>(initialMoments(problem, CellInterval::ofSize({1, 1, 1})).front());
}

/// Calls `write(chunk, moments)` for each chunk of a rank's blocks, from one thread at a time.
template <class T, class Write>
void forEachStartingChunk(const FlowProblem& problem, const Tiling& tiling, const Write& write) {
  // Thick along each axis, as the gradient takes the formulas' values in a layer round each chunk.
  const std::vector<BlockChunk> chunks = localChunks(tiling, Cell{128, 32, 32});
  std::mutex writing;
  forEachTask(std::ssize(chunks), [&, problem](std::int64_t i) {
    const std::vector<Moments<double>> exact = initialMoments(problem, chunks[i].cells);
    std::vector<Moments<T>> values(exact.size());
    std::ranges::transform(exact, values.begin(), rounded<T>);
    const std::scoped_lock lock(writing);
    write(chunks[i], std::span<const Moments<T>>(values));
  });
}

}  // namespace coppice::lbm::detail
