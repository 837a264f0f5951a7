#include "coppice/flow/scenario/start.hpp"

#include <algorithm>
#include <utility>
#include "coppice/app/platform/restart.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;
using detail::Words;

/// The key of each initial field, by the field's name.
std::vector<std::pair<std::string, Words>> initialKeysOf(const Setting& scenario) {
  std::vector<std::pair<std::string, Words>> keys{{"velocity", {"fluid", "velocity"}},
                                                  {"pressure", {"fluid", "pressure"}}};
  if (scenario["temperature"].exists()) keys.push_back({"temperature", {"temperature", "initial"}});
  for (const std::string& name : scenario["scalar"].exists() ? scenario["scalar"].value().keys : Words())
    keys.push_back({name, {"scalar", name, "initial"}});
  return keys;
}

}  // namespace

void takeStartFromRun(const detail::Invocation& invocation) {
  const Setting source = invocation.scenario["fluid"]["start_from"];
  if (!source.exists()) return;
  // A restart need not find the other run, and takes what its own took.
  const Words stored = invocation.restart ? Words() : source.storedFieldNames();
  if (!invocation.restart && std::ranges::count(stored, "velocity") == 0 &&
      !invocation.scenario["fluid"]["velocity"].exists())
    source.refuse(R"(holds no "velocity"; name it in that run's "output.fields", or have that write a checkpoint)");
  source.resolvedPath();
  for (const auto& [name, path] : initialKeysOf(invocation.scenario)) {
    Setting key = invocation.scenario;
    const Value* earlier = invocation.restart ? &invocation.restart->scenario() : nullptr;
    for (const std::string& part : path) {
      key = key[part];
      if (earlier != nullptr) earlier = earlier->find(part);
    }
    const bool isTaken = earlier != nullptr ? earlier->find("run") != nullptr : std::ranges::count(stored, name) > 0;
    if (isTaken) key.orElse(Value::table({{"run", source.value()}}));
  }
}

FlowSetup withStartOfCheckpoint(FlowSetup setup, const detail::Invocation& invocation) {
  const Setting& scenario = invocation.scenario;
  setup.lacksInitialState = scenario.lacksInitialState();
  if (!invocation.restart) return setup;
  const auto restore = [&](lbm::Scalar& scalar, const Setting& table, const std::string& baseName) {
    const std::vector<double> base = invocation.restart->values(baseName).value_or(std::vector<double>());
    const bool isFromReference = scalar.expansion * scalar.gravity != Point{};
    if (!table["initial"].isStoredField() || base.empty() || isFromReference ||
        scalar.initial(setup.domain.grid.center({}), 0) == base[0])
      return;
    scalar.initial = base[0];
    setup.lacksInitialState = true;
  };
  if (setup.problem.heat) restore(*setup.problem.heat, scenario["temperature"], "heat_base");
  for (lbm::Scalar& scalar : setup.problem.scalars)
    restore(scalar, scenario["scalar"][scalar.name], "scalar_base." + scalar.name);
  return setup;
}

}  // namespace coppice::flow
