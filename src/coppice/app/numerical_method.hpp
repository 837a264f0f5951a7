#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice {

/// A numerical method that keeps its own state. `App::run` gives it the time loop, the results folder, the output, the
/// probes and the checkpoints. All ranks call each member at once, so all of them may communicate.
class NumericalMethod {
 public:
  using Names = std::vector<std::string>;
  using Entries = std::vector<std::pair<std::string, double>>;

  virtual ~NumericalMethod() = default;

  /// The blocks that its fields and its state now lie on.
  virtual const Forest& forest() const = 0;
  virtual void step() = 0;

  /// The steps between two calls of `adapt`, or 0 if it keeps its forest.
  virtual std::int64_t adaptsEvery() const { return 0; }
  /// May replace the forest.
  virtual void adapt() {}
  /// At a restart, before the state is read: a method that adapts moves to the forest with these split blocks.
  virtual void restoreForest(const SplitRule& /*splits*/) {}

  /// All that decides how it goes on, for the checkpoints and the digest.
  virtual void registerState(StateRegistry& state) = 0;

  /// Comes before a state is read or saved. It keeps a state out of the results by a DivergenceError on all ranks.
  virtual void prepareReading() {}
  /// What the output, the pictures and the probes may show.
  virtual Names fieldNames() const { return {}; }
  virtual CellData field(const std::string& name);

  /// Of history.csv, after the step and the time.
  virtual Names historyColumns() const { return {}; }
  virtual std::vector<double> historyRow() { return {}; }
  /// Its entries in summary.json.
  virtual Entries summary() { return {}; }
};

}  // namespace coppice
