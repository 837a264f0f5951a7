#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "coppice/app/app.hpp"
#include "coppice/core/error.hpp"
#include "coppice/forest/refinement.hpp"
#include "coppice/lbm/flow.hpp"
#include "coppice/reduce/integral.hpp"
#include "coppice/reduce/reduce.hpp"
#include "coppice/sweep/sweep.hpp"

namespace coppice {

namespace flow {
class OwnPhysics;
}  // namespace flow

/// A flow scenario, for adding physics of one's own to it. All is in SI units, and all ranks make the same calls in the
/// same order.
///
/// The set-up ends with `run`, during which its local variables live, so callbacks may refer to them. Without `run`,
/// the last call that hands over a callback or a state takes its place.
class FlowApp {
 public:
  using Field = ForestField<float>;

  explicit FlowApp(flow::OwnPhysics& physics);
  FlowApp(const FlowApp&) = delete;
  FlowApp& operator=(const FlowApp&) = delete;

  const Scenario& scenario() const { return scenario_; }
  const Communicator& communicator() const;
  Device device() const;
  /// Prints once for all ranks, and nothing in the rehearsal.
  const Log& log() const;

  /// What the scenario says, with its defaults: the fluid's density and viscosity, for example.
  const lbm::FlowProblem& problem() const;
  const Grid& grid() const { return problem().grid; }
  /// 2 or 3.
  int dimensions() const;
  /// The finest that the run may reach.
  int finestLevel() const;
  double spacing(int level = 0) const;
  /// The blocks of all fields. An adaptive run replaces them before a step.
  const Forest& forest() const;
  /// For its loads and totals. The run steps and adapts it.
  lbm::Flow& flow() const;

  /// Of level 0, and so the time between two calls of a callback.
  double timeStep() const { return problem().timeStep; }
  /// Shortens the default time step to what the app's own scheme bears, and refuses a longer one from the scenario.
  void limitTimeStep(double longest);
  std::int64_t stepsDone() const;
  double time() const;

  // The flow's fields, as `lbm::FlowFields` describes them. The first four are for reading, and the others for writing.
  Field velocity() const { return flow().fields().velocity(); }
  Field pressure() const { return flow().fields().pressure(); }
  Field fluid() const { return flow().fields().fluid(); }
  Field scalar(const std::string& name) const;
  Field acceleration() const { return flow().fields().acceleration(); }
  Field viscosity() const { return flow().fields().viscosity(); }
  Field drag() const { return flow().fields().drag(); }
  Field source(const std::string& scalar) const;

  /// As `App::addField`. The field has values in solids too.
  template <detail::WritableToFiles T>
  ForestField<T> addField(const std::string& name, const FieldOptions& options = {});

  /// Callbacks run in the order in which they were added.
  void beforeStep(std::function<void()> callback);
  void afterStep(std::function<void()> callback);
  // As those of `App`.
  void addHistoryColumn(const std::string& name, std::function<double()> value);
  void addSummaryEntry(const std::string& name, std::function<double()> value);
  void addState(const std::string& name, std::span<double> numbers);

  /// Runs the flow, and writes its results. It returns only once the run has reached its end.
  void run();

 private:
  flow::OwnPhysics* physics_;
  Scenario scenario_;
};

/// The whole `main` of a flow app, with the command line, the scenarios and the exit status of coppice-flow.
///
/// `setUp` is called more than once, and starts from nothing each time: first as a rehearsal on a corner of the domain,
/// which shows its keys, fields and memory, and then on the whole domain. Both repeat if the run starts again with a
/// shorter time step. Under `--check` there is only the rehearsal.
int runFlowApp(int argc, const char* const* argv, const std::function<void(FlowApp&)>& setUp = {});

}  // namespace coppice
