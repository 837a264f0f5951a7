#include "coppice/app/run/resident_states.hpp"

#include <fmt/format.h>

#include "coppice/app/platform/restart.hpp"

namespace coppice::detail {
namespace {

std::string prefixOfResident(std::size_t index) { return fmt::format("flow{}.", index + 1); }

}  // namespace

ResidentStates::ResidentStates(const Invocation& invocation, const Residents& residents) : invocation_(&invocation) {
  const std::vector<std::weak_ptr<Resident>> present = residents.present();
  // Flows on only some of the ranks cannot share a file with the fields.
  bool areShared = invocation.world.allReduce(present.size(), [](auto a, auto b) { return a == b ? a : 0; }) > 0;
  for (const auto& resident : present) {
    areShared = areShared && resident.lock()->forest().communicator().size() == invocation.world.size();
  }
  areShared = invocation.world.allReduce(areShared, std::logical_and{});
  for (const auto& resident : present) {
    const bool isHeld =
        areShared && invocation.restart && invocation.restart->values(prefixOfResident(entries_.size()) + "present");
    entries_.push_back({resident, areShared, invocation.restart && !isHeld, resident.lock()->stepCount()});
  }
}

double ResidentStates::bytesPerCell() const {
  double bytes = 0;
  for (const Entry& entry : entries_) {
    if (const auto resident = entry.resident.lock()) bytes += resident->bytesPerCell;
  }
  return bytes;
}

void ResidentStates::registerState(StateRegistry& state) const {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const auto resident = entries_[i].resident.lock();
    if (!resident || !entries_[i].isSaved || entries_[i].isLost) continue;
    StateRegistry part(resident->forest());
    resident->registerState(part);
    part.add("present", [] { return std::vector{1.0}; });
    state.addPart(prefixOfResident(i), std::move(part));
  }
}

void ResidentStates::settle() const {
  for (const Entry& entry : entries_) {
    const auto resident = entry.resident.lock();
    if (!resident) continue;
    if (entry.isLost && resident->stepCount() != entry.firstStep) {
      invocation_->restart->refuse("does not hold the app's flow, which would start anew: run without --restart");
    }
    if (entry.isSaved) resident->settle();
  }
}

}  // namespace coppice::detail
