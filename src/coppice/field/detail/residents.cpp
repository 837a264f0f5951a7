#include "coppice/field/detail/residents.hpp"

#include <utility>

namespace coppice::detail {
namespace {

thread_local Residents* newestResidents = nullptr;

bool hasLeft(const std::weak_ptr<Resident>& resident) { return resident.expired(); }

}  // namespace

Residents::Residents() : outer_(std::exchange(newestResidents, this)) {}

Residents::~Residents() { newestResidents = outer_; }

void Residents::join(const std::shared_ptr<Resident>& resident) {
  if (newestResidents == nullptr) return;
  std::erase_if(newestResidents->joined_, hasLeft);
  newestResidents->joined_.push_back(resident);
}

bool Residents::isStandIn(const Forest& forest) {
  return newestResidents != nullptr && newestResidents->standIn_ == forest;
}

std::vector<std::weak_ptr<Resident>> Residents::present() const {
  std::vector<std::weak_ptr<Resident>> all = joined_;
  std::erase_if(all, hasLeft);
  return all;
}

}  // namespace coppice::detail
