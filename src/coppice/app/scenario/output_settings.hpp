#pragma once

#include <cstdint>

#include "coppice/app/scenario/schedule.hpp"
#include "coppice/app/scenario/setting.hpp"

namespace coppice::detail {

/// A scenario's [output].
struct OutputSettings {
  Words fields;
  Schedule fieldSchedule;
  Schedule historySchedule;
};

/// What `output.fields` may name.
struct FieldChoice {
  Words offered;
  Words byDefault;
};

void checkOutputKeys(const Setting& output, Words furtherKeys = {});

Words readFieldNames(const Setting& list, const FieldChoice& choice);

/// The name of an entry that its results are named after.
std::string fileNamePart(const Setting& name);

OutputSettings readOutput(const Setting& output, const FieldChoice& choice, std::int64_t steps, double timeStep);

}  // namespace coppice::detail
