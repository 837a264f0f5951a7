#pragma once

#include <cstdint>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/field/detail/residents.hpp"

namespace coppice::detail {

/// Keeps the flows that an app has when its run starts in its checkpoints.
class ResidentStates {
 public:
  ResidentStates(const Invocation& invocation, const Residents& residents);

  /// What they take together, for each cell.
  double bytesPerCell() const;
  /// Each is a part of its own, and so none of the digest.
  void registerState(StateRegistry& state) const;
  /// After each of the app's steps. Refuses a restart that has stepped one whose state it could not restore.
  void settle() const;

 private:
  struct Entry {
    std::weak_ptr<Resident> resident;
    bool isSaved;
    bool isLost;  ///< By the checkpoint of a restart.
    std::int64_t firstStep;
  };

  const Invocation* invocation_;
  std::vector<Entry> entries_;
};

}  // namespace coppice::detail
