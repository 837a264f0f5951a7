#pragma once

#include <optional>
#include <vector>

#include "coppice/field/forest_field.hpp"
#include "coppice/halo/ghost_exchange.hpp"
#include "coppice/lbm/cells/input_kernels.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

/// Which inputs the couplings prescribe.
struct GivenKinds {
  bool acceleration = false;
  bool viscosity = false;
  bool drag = false;

  bool operator==(const GivenKinds&) const = default;
};

/// The inputs of a rank's cells on one level: those of the zones, and room for those of the couplings and the wall
/// model.
template <class T>
class InputFields {
 public:
  /// Keeps a reference to `problem`. With `hasGhosts`, the layer around each block holds its inputs too.
  InputFields(const FlowProblem& problem, const Forest& forest, Device device, bool hasGhosts, GivenKinds given = {});

  const InputView<T>& view() const { return view_; }
  const GivenKinds& given() const { return given_; }
  const ForestField<T>& field() const { return field_.value(); }
  std::size_t bytes() const;

  /// For the blocks whose slots have a mark other than 0.
  void reachWholeBlocks(const std::vector<std::int64_t>& marks);

  /// Sets the accelerations that change in time, for the state after so many steps.
  void prescribeAt(std::int64_t step);
  /// After the given inputs have been written. Collective.
  void shareGiven();

 private:
  struct ChangingZone {
    const Zone* zone;
    std::vector<Point> positions;  ///< Empty if it is uniform.
    Buffer<SharedCell<T>> cells;
    Buffer<Vector3<T>> values;
  };

  /// Gives each block's reach.
  std::vector<InputReach> writeZones(const InputLayout& layout);
  CellInterval withGhosts(const CellInterval& cells) const;

  const FlowProblem* problem_;
  GivenKinds given_;
  std::optional<ForestField<T>> field_;
  std::optional<GhostExchange> exchangeGiven_;
  Buffer<InputReach> reaches_;
  bool reachesAlongZ_ = false;  ///< A 2-D flow's one layer stands for its ghosts too.
  std::vector<ChangingZone> changing_;
  InputView<T> view_;
};

}  // namespace coppice::lbm::detail
