#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "coppice/app/numerical_method.hpp"
#include "coppice/app/scenario.hpp"
#include "coppice/comm/communicator.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/core/log.hpp"
#include "coppice/device/device.hpp"
#include "coppice/field/forest_field.hpp"

namespace coppice {

class App;

namespace detail {
struct Invocation;
struct Shorthand;
const Invocation& invocationOf(const App& app);
int runAppWith(const Shorthand* shorthand, int argc, const char* const* argv, const std::function<void(App&)>& body);

template <class T>
concept WritableToFiles =
    std::same_as<T, double> || std::same_as<T, float> || std::same_as<T, std::int32_t> || std::same_as<T, std::uint8_t>;
}  // namespace detail

/// What an app has to work with, once its command line and scenario file are read.
/// All ranks make the same calls in the same order, and those that set the app up come before `run`.
class App {
 public:
  explicit App(const detail::Invocation& invocation);
  ~App();
  App(const App&) = delete;
  App& operator=(const App&) = delete;

  const Scenario& scenario() const { return scenario_; }
  /// All ranks of the run.
  const Communicator& communicator() const;
  /// This rank's.
  Device device() const;
  /// Prints once for all ranks, and heeds `--quiet`.
  const Log& log() const;

  /// The scenario's [domain]. A 2-D one is one cell deep and periodic along z.
  const Grid& grid() const;
  /// 2 or 3.
  int dimensions() const;
  /// Lets the scenario have [[refine]], and returns the finest level that it may reach. The app then gives each level's
  /// kernels their `spacing`, and takes time steps that suit the finest. `gradient_above` may name `gradientFields`.
  /// It comes before `addField`, `reserveMemory` and `forest`.
  int allowRefinement(const std::vector<std::string>& gradientFields = {});
  double spacing(int level) const;
  /// The blocks of the app's fields. Under `--check` they cover only a small corner of the grid. An adaptive run
  /// replaces them before a step.
  const Forest& forest() const;

  /// Makes a field of `double`, `float`, `std::int32_t` or `std::uint8_t` that is part of the results, the digest and
  /// the checkpoints.
  /// The scenario's [initial] and [boundary] give its values and its faces under `name`. The defaults are 0 and no
  /// gradient; a field of integers reads 0 beyond the faces.
  template <detail::WritableToFiles T>
  ForestField<T> addField(const std::string& name, const FieldOptions& options = {});
  /// Has the memory check count what the app is about to allocate besides its fields and their sweeps.
  void reserveMemory(double bytesPerCell);

  /// In seconds. Without one, time counts steps.
  void setTimeStep(double timeStep);
  /// Sets the time step from `run.time_step` and returns it. One above `largestStable` is refused, and the default is
  /// a little below that.
  double readTimeStep(double largestStable = std::numeric_limits<double>::infinity());
  /// The same, with a default of at most `accurate(duration)`, for a scheme whose error grows with the run's length.
  double readTimeStep(double largestStable, const std::function<double(double duration)>& accurate);
  double timeStep() const;
  /// Within a step, these two are those of its start.
  std::int64_t stepsDone() const;
  double time() const;

  /// All ranks call `value`, for each row of history.csv.
  void addHistoryColumn(const std::string& name, std::function<double()> value);
  /// All ranks call `value`, once, for summary.json.
  void addSummaryEntry(const std::string& name, std::function<double()> value);

  /// Makes numbers outside the fields part of the checkpoints and the digest. They are the same on all ranks, and must
  /// outlive `run`.
  void addState(const std::string& name, std::span<double> numbers);

  /// Refuses any key that the app has not read by now, calls `step` as often as [run] says, and writes the results.
  /// A value that is not finite is a DivergenceError. Under `--check` it describes the run and ends the app.
  /// `--restart` replaces the fields and the time before the first step, and an interruption ends the app too.
  /// Each `lbm::Flow` that exists by now is part of the checkpoints too.
  void run(const std::function<void()>& step);
  /// The same for a method that has its own fields, in place of those from `addField`.
  void run(NumericalMethod& method);

 private:
  friend const detail::Invocation& detail::invocationOf(const App& app);
  struct State;

  const detail::Invocation* invocation_;
  Scenario scenario_;
  std::unique_ptr<State> state_;
};

/// An app's whole `main`: starts MPI, reads the command line and the scenario, chooses the device and the threads, and
/// calls `body` on every rank. Returns the exit status: 0, or 2 after an InputError or MemoryError, 3 after a
/// DivergenceError, and 1 after any other exception. An exception on one rank ends all of them.
int runApp(int argc, const char* const* argv, const std::function<void(App&)>& body);

}  // namespace coppice
