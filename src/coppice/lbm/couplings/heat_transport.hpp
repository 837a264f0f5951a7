#pragma once

#include <memory>
#include <optional>

#include "coppice/lbm/engine/engine.hpp"

namespace coppice::lbm::detail {

/// The temperature that an engine's flow carries, and the buoyancy that it gives back.
class HeatTransport {
 public:
  virtual ~HeatTransport() = default;

  virtual void beforeStep() = 0;
  virtual void finishStep() = 0;
  /// The first state whose temperature was no number, or beyond any bound. Collective.
  virtual std::optional<Divergence> divergence() = 0;
  /// Collective.
  virtual HeatFlows heatFlows() = 0;
  virtual CellData temperature() const = 0;
  virtual void registerState(StateRegistry& registry) = 0;
  virtual std::size_t bytes() const = 0;
};

/// `engine` must outlive it. Collective.
template <class T>
std::unique_ptr<HeatTransport> makeHeatTransport(LevelEngine<T>& engine, const FlowProblem& problem,
                                                 const Forest& forest, Device device);

/// The temperature varies along z unless the domain is one cell deep.
constexpr int heatAxes(const Cell& cells) { return cells.z == 1 ? 2 : 3; }

/// The fields of the heat transport have these ghost layers.
constexpr GhostLayers heatGhostLayers(const Cell& cells) {
  return heatAxes(cells) == 2 ? GhostLayers::planar(2) : GhostLayers(2);
}

/// For each cell and ghost cell: two copies of the state, the flow that carries it, and the cell's open sides.
constexpr double heatBytesPerCell(Precision precision) { return 15 * (precision == Precision::fp64 ? 8 : 4) + 4; }

}  // namespace coppice::lbm::detail
