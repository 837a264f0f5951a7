#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/field/state_registry.hpp"

namespace coppice::detail {

/// The frames of one picture, numbered from 0 with no gap, across restarts too.
class FrameFolder {
 public:
  /// Makes the folder. If the run goes on `inPlace`, the frames up to its checkpoint stay, and otherwise none.
  /// Collective.
  FrameFolder(const Invocation& invocation, const std::filesystem::path& folder, bool inPlace);

  const std::filesystem::path& path() const { return folder_; }
  /// The file for a new frame. A last state that is not `scheduled` gives its number to the next frame, so that a run
  /// that is made longer has the frames of one that never stopped.
  std::filesystem::path next(bool scheduled);
  /// The file of the newest frame, or of a first one.
  std::filesystem::path last();
  void registerState(StateRegistry& state) const;

 private:
  std::string stateName() const { return folder_.filename().string() + ".frames"; }

  std::filesystem::path folder_;
  std::int64_t scheduled_ = 0;
  std::int64_t written_ = 0;
};

}  // namespace coppice::detail
