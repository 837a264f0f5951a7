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

#include "coppice/core/grid.hpp"
#include "coppice/device/detail/buffer.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/flow_results.hpp"

// What engines and couplings share on the host.
namespace coppice::lbm::detail {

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

}  // namespace coppice::lbm::detail
