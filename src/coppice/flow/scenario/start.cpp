#include "coppice/flow/scenario/start.hpp"

#include <algorithm>
#include <utility>
#include "coppice/app/platform/restart.hpp"
#include "coppice/core/detail/lower_case.hpp"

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

/// A restart need not find the other run, and takes what its own took.
Words storedNames(const detail::Invocation& invocation) {
  return invocation.restart ? Words() : invocation.scenario["fluid"]["start_from"].storedFieldNames();
}

void takeField(const detail::Invocation& invocation, const Words& stored, const std::string& name, const Words& path) {
  Setting key = invocation.scenario;
  const Value* earlier = invocation.restart ? &invocation.restart->scenario() : nullptr;
  for (const std::string& part : path) {
    key = key[part];
    if (earlier != nullptr) earlier = earlier->find(part);
  }
  const bool isTaken = earlier != nullptr ? earlier->find("run") != nullptr : std::ranges::count(stored, name) > 0;
  if (isTaken) key.orElse(Value::table({{"run", invocation.scenario["fluid"]["start_from"].value()}}));
}

}  // namespace

void takeStartFromRun(const detail::Invocation& invocation) {
  const Setting source = invocation.scenario["fluid"]["start_from"];
  if (!source.exists()) return;
  const Words stored = storedNames(invocation);
  if (detail::extensionOf(source.resolvedPath()) == ".npy")
    source.refuse(R"(needs a run; give an array to the key of its field, such as "fluid.velocity")");
  if (!invocation.restart && std::ranges::count(stored, "velocity") == 0 &&
      !invocation.scenario["fluid"]["velocity"].exists())
    source.refuse(R"(holds no "velocity"; name it in that run's "output.fields", or have that write a checkpoint)");
  for (const auto& [name, path] : initialKeysOf(invocation.scenario)) takeField(invocation, stored, name, path);
}

void takeStartOfOwnField(const detail::Invocation& invocation, const std::string& name) {
  if (invocation.scenario["fluid"]["start_from"].exists())
    takeField(invocation, storedNames(invocation), name, {"initial", name});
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
