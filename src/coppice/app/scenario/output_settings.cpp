#include "coppice/app/scenario/output_settings.hpp"

#include <algorithm>

namespace coppice::detail {

void checkOutputKeys(const Setting& output, Words furtherKeys) {
  furtherKeys.insert(furtherKeys.begin(), {"every", "every_steps", "fields", "box", "axis", "position", "stride",
                                           "history_every", "checkpoint", "checkpoint_minutes"});
  output.allowOnly(furtherKeys);
}

Words readFieldNames(const Setting& list, const FieldChoice& choice) {
  Words names;
  for (const Setting& item : list.orElse(Value::list({choice.byDefault.begin(), choice.byDefault.end()})).items()) {
    const std::string name = item.choice(choice.offered);
    if (std::ranges::count(names, name) > 0) item.refuse("is a duplicate of " + item.shown());
    names.push_back(name);
  }
  return names;
}

std::string fileNamePart(const Setting& name) {
  if (name.text().find_first_of("/\\") != std::string::npos) {
    name.refuse("becomes part of a file's name, so it cannot hold a slash");
  }
  return name.text();
}

OutputSettings readOutput(const Setting& output, const FieldChoice& choice, std::int64_t steps, double timeStep) {
  OutputSettings settings{.fieldSchedule = readSchedule(output, timeStep)};
  settings.fields = readFieldNames(output["fields"], choice);
  // A row costs about as much as a step.
  constexpr std::int64_t rows = 2000;
  constexpr std::int64_t fewestSteps = 10;
  const double interval = static_cast<double>(std::max(fewestSteps, (steps + rows / 2) / rows)) * timeStep;
  settings.historySchedule = Schedule::every(output["history_every"].orElse(interval).positive() / timeStep);
  return settings;
}

}  // namespace coppice::detail
