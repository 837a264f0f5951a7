#include "keys.hpp"

#include <string>
#include <vector>

#include "coppice/app/platform/exit_status.hpp"
#include "coppice/core/error.hpp"

namespace coppice::coding {

using detail::Setting;

void checkKeys(const Setting& scenario) {
  scenario.allowOnly({"parameters", "task", "input", "dictionary", "coding", "learning", "run", "output"});
  scenario["run"].allowOnly({"wall_minutes"});
  scenario["input"].allowOnly(
      {"path", "dead_leaves", "channels", "crop", "crops", "batch", "split", "normalize", "low_pass", "noise", "seed"});
  scenario["input"]["dead_leaves"].allowOnly({"size", "count"});
  scenario["dictionary"].allowOnly({"file", "kind", "features", "patch", "seed", "stride"});
  const Setting coding = scenario["coding"];
  coding.allowOnly({"rule", "steps", "tolerance", "tau", "time_step", "adaptive", "momentum", "self_interaction",
                    "transfer", "lambda", "lambda_over_noise", "border", "keep_state", "repeat", "initial_potential",
                    "initial_reconstruction", "precision", "delivery"});
  coding["transfer"].allowOnly({"threshold", "min", "max", "shift", "width", "vertices", "slopes", "lambda"});
  coding["adaptive"].allowOnly({"base_min", "base_max", "tau_factor", "growth_factor", "knee_threshold", "knee_slope"});
  scenario["learning"].allowOnly(
      {"rate", "momentum", "epochs", "decay", "average", "immediate", "norm", "non_negative", "cutoff"});
  scenario["output"].allowOnly({"reconstruction_every_steps", "reconstruction", "code", "pictures", "fields",
                                "checkpoint", "checkpoint_minutes"});
}

Task readTask(const Setting& scenario) {
  const std::string task = scenario["task"].orElse("encode").choice({"encode", "learn", "denoise"});
  if (task == "encode") return Task::encode;
  return task == "learn" ? Task::learn : Task::denoise;
}

std::vector<std::filesystem::path> namedArrayFiles(const Setting& scenario) {
  std::vector<std::filesystem::path> files;
  for (const Setting& key : {scenario["dictionary"]["file"], scenario["coding"]["initial_potential"]}) {
    if (key.exists()) files.push_back(key.file());
  }
  return files;
}

sparse::Extent readExtent(const Setting& key, int most) {
  const std::vector<Setting> parts = key.isList() ? key.items() : std::vector{key, key};
  if (parts.size() != 2) key.refuse("must be one number or [x, y], not " + key.shown());
  return {static_cast<int>(parts[0].integer(1, most)), static_cast<int>(parts[1].integer(1, most))};
}

void readOnFirstRank(const detail::Invocation& invocation, const Setting& key, const std::function<void()>& work) {
  try {
    detail::setUpOnFirstRank(invocation.world, work);
  } catch (const InputError& error) {
    key.refuse(std::string("cannot be used: ") + error.what());
  }
}

}  // namespace coppice::coding
