#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/scenario/value.hpp"

namespace coppice::detail {

enum class Phase : std::uint8_t {
  setup,
  step,
  exchange,  ///< The waiting for messages, in whatever phase.
  observe,   ///< Checks, statistics, histories and probes.
  output,
  checkpoint,
  regrid
};

/// Where a rank's wall-clock time goes. The set-up ends when this is made.
class PhaseTimes {
 public:
  explicit PhaseTimes(const Invocation& invocation);

  /// It is an NVTX range too, and may hold other phases. What a GPU has left to do falls to the phase that next waits
  /// for it.
  void during(Phase phase, const std::function<void()>& work);

  /// Adds "timing", and "traffic" for so many steps. Collective.
  void addTo(Value& summary, std::int64_t steps) const;

 private:
  static constexpr std::array names{"setup", "step", "exchange", "observe", "output", "checkpoint", "regrid"};

  Communicator world_;
  std::array<double, names.size()> seconds_{};
  Phase present_ = Phase::setup;
  std::int64_t messages_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace coppice::detail
