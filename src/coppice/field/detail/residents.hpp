#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "coppice/field/state_registry.hpp"

namespace coppice::detail {

/// A solver that keeps a state of its own. An app that it lives in finds it here, and so saves and restores that state
/// without being told to.
struct Resident {
  std::function<const Forest&()> forest;
  std::function<void(StateRegistry&)> registerState;
  std::function<std::int64_t()> stepCount;
  /// Takes in what the app has written for it. Collective.
  std::function<void()> settle;
  double bytesPerCell = 0;
};

/// The residents that this thread makes while it exists.
class Residents {
 public:
  Residents();
  ~Residents();
  Residents(const Residents&) = delete;
  Residents& operator=(const Residents&) = delete;

  /// It belongs to the newest `Residents`, if there are any, until its owner lets go of it.
  static void join(const std::shared_ptr<Resident>& resident);
  /// Whether a forest is only the corner of a domain on which an app is set up under `--check`.
  static bool isStandIn(const Forest& forest);

  void setStandIn(const Forest& forest) { standIn_ = forest; }
  /// In the order in which they have joined.
  std::vector<std::weak_ptr<Resident>> present() const;

 private:
  Residents* outer_;
  std::vector<std::weak_ptr<Resident>> joined_;
  std::optional<Forest> standIn_;
};

}  // namespace coppice::detail
