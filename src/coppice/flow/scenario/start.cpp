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

}  // namespace coppice::flow
