#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/run/app_readings.hpp"
#include "coppice/app/run/field_list.hpp"
#include "coppice/app/run/field_watch.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow.hpp"

namespace coppice::flow {

class OwnPhysics;
using SetUp = std::function<void(OwnPhysics&)>;

/// All that may refer to the local variables of an app's set-up.
struct Callbacks {
  std::vector<std::function<void()>> beforeStep;
  std::vector<std::function<void()>> afterStep;
  detail::AppReadings readings;
};

/// What the rehearsal of an app's set-up has shown.
struct OwnNeeds {
  struct Field {
    std::string name;
    ElementType type;
    FieldOptions options;
  };

  /// For all its fields, and those of the flow that it uses.
  double bytesPerCell(const Cell& blockCells) const;

  std::vector<Field> fields;
  double flowFieldBytesPerCell = 0;
  double longestStep = std::numeric_limits<double>::infinity();
  /// If the set-up does not call `run`, the run starts within the hand-over of this number, from 1.
  int lastHandOver = 0;
};

/// What an app adds to a flow. All that is not const is collective.
class OwnPhysics {
 public:
  OwnPhysics(const detail::Invocation& invocation, const ScheduledFlow& scheduled, lbm::Flow& flow);
  OwnPhysics(const OwnPhysics&) = delete;
  OwnPhysics& operator=(const OwnPhysics&) = delete;

  /// Calls `setUp` on a corner of the domain. That makes its keys known, and fills their defaults in.
  static OwnNeeds rehearse(const detail::Invocation& invocation, const ScheduledFlow& scheduled, const SetUp& setUp);
  /// Calls `setUp`, and `run` while that one's variables live. `run` tells whether the set-up may go on after it.
  void perform(const SetUp& setUp, const OwnNeeds& needs, std::function<bool()> run);

  // For the set-up.
  const detail::Invocation& invocation() const { return *invocation_; }
  const ScheduledFlow& scheduled() const { return *scheduled_; }
  lbm::Flow& flow() const { return *flow_; }
  void requireScalar(const std::string& name) const;
  void limitTimeStep(double longest);
  const detail::AppField& addField(const std::string& name, ElementType type, const FieldOptions& options);
  void handOver(const std::function<void(Callbacks&)>& add);
  void run();

  // For the run.
  const detail::FieldList& fields() const { return fields_; }
  const detail::AppReadings& readings() const { return callbacks_.readings; }
  /// Whether it may drive the flow, or diverge, in ways that the scenario does not show.
  bool isActive() const {
    return !callbacks_.beforeStep.empty() || !callbacks_.afterStep.empty() || flow_->fields().hasInputs();
  }
  /// The flow's, between the callbacks.
  void step();
  /// After a regrid, and after a restart.
  void followFlow();
  /// The mean and the root mean square of its fields. Throws a DivergenceError if one is not finite.
  const std::vector<double>& check() { return watch_.check(); }
  const std::optional<Cell>& divergedCell() const { return watch_.divergedCell(); }
  /// Whether that mean and root mean square have changed by less than a share since the last call, for an earlier step.
  bool isSteady(double tolerance);
  /// Its fields. The readings are the driver's.
  void registerState(StateRegistry& state);
  /// Before their cell data is read.
  void restrictLevels();

 private:
  void requireNotStarted() const;
  std::string digest();

  const detail::Invocation* invocation_;
  const ScheduledFlow* scheduled_;
  lbm::Flow* flow_;
  detail::FieldList fields_;
  Callbacks callbacks_;
  detail::Clock clock_;
  detail::FieldWatch watch_;
  std::int64_t restrictedStep_ = -1;
  std::vector<double> steadyMeasures_;
  std::int64_t steadyStep_ = -1;
  bool wasSteady_ = false;

  OwnNeeds needs_;
  int handOvers_ = 0;
  std::string digestAtHandOver_;  ///< In the rehearsal.
  std::function<bool()> run_;     ///< Null in the rehearsal.
  bool started_ = false;
};

}  // namespace coppice::flow
