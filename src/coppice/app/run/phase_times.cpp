#include "coppice/app/run/phase_times.hpp"

#include <algorithm>
#include <utility>

#include "coppice/comm/detail/traffic.hpp"
#include "coppice/device/detail/trace_range.hpp"

namespace coppice::detail {
namespace {

struct Spread {
  double least, sum, most;
};

Spread spreadOver(const Communicator& ranks, double value) {
  return ranks.allReduce(Spread{value, value, value}, [](const Spread& a, const Spread& b) {
    return Spread{std::min(a.least, b.least), a.sum + b.sum, std::max(a.most, b.most)};
  });
}

}  // namespace

PhaseTimes::PhaseTimes(const Invocation& invocation) : world_(invocation.world) {
  seconds_[static_cast<int>(Phase::setup)] = invocation.sinceStart.seconds();
}

void PhaseTimes::during(Phase phase, const std::function<void()>& work) {
  const TraceRange range(names[static_cast<int>(phase)]);
  const Traffic before = trafficOf(world_);
  const Stopwatch stopwatch;
  const Phase outer = std::exchange(present_, phase);
  work();
  present_ = outer;
  const Traffic& after = trafficOf(world_);
  const double waited = after.waitSeconds - before.waitSeconds;
  const double own = stopwatch.seconds() - waited;
  seconds_[static_cast<int>(phase)] += own;
  if (outer == Phase::setup) {
    seconds_[static_cast<int>(Phase::exchange)] += waited;
  } else {
    seconds_[static_cast<int>(outer)] -= own;
  }
  const int counted = (phase == Phase::step ? 1 : 0) - (outer == Phase::step ? 1 : 0);
  messages_ += counted * (after.messages - before.messages);
  bytes_ += counted * (after.bytesSent - before.bytesSent);
}

void PhaseTimes::addTo(Value& summary, std::int64_t steps) const {
  Value timing = Value::table();
  for (std::size_t phase = 0; phase < names.size(); ++phase) {
    const auto [least, sum, most] = spreadOver(world_, seconds_[phase]);
    const double mean = std::clamp(sum / world_.size(), least, most);
    timing.set(names[phase], Value::table({{"min", least}, {"mean", mean}, {"max", most}}));
  }
  // An app may have given these names to numbers of its own.
  if (summary.find("timing") == nullptr) summary.set("timing", timing);
  const auto perStep = [&](std::int64_t count) {
    return spreadOver(world_, static_cast<double>(count)).most / static_cast<double>(std::max<std::int64_t>(steps, 1));
  };
  const Value traffic = Value::table({{"messages_per_step", perStep(messages_)}, {"bytes_per_step", perStep(bytes_)}});
  if (summary.find("traffic") == nullptr) summary.set("traffic", traffic);
}

}  // namespace coppice::detail
