#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/results/result_record.hpp"

namespace coppice::detail {

/// Whether a run restarts from a checkpoint in its own results folder.
bool goesOnInPlace(const Invocation& invocation);

/// What a run finds in its results folder: earlier results, its own inputs, and the user's files. For rank 0. A failure
/// is an `Error` or a `filesystem_error`.
class FolderContents {
 public:
  /// Changes nothing. `appResults` are as for `resultPatterns`.
  FolderContents(const Invocation& invocation, const Words& appResults);

  /// Throws if the run would replace one of its inputs, or a file that Coppice did not write.
  void requireRoom() const;
  /// "scenario.toml", unless that is an input or the user's.
  std::string scenarioName() const;

  /// Each of these three leaves the inputs and the user's files as they are, and loses no result that was edited.
  void moveResultsAside();
  void discardResults();
  /// For a restart in place: only the outcome of the run so far goes.
  void keepResults();

  /// Records that what matches the run's patterns from now on is its own.
  void claim() const;

 private:
  bool isInput(const std::string& name) const;
  bool isFree(const std::string& name) const;
  void setAside(const FileNames& names, const std::string& what, bool copies);
  void forget(const std::string& name);

  const Invocation& invocation_;
  std::filesystem::path folder_;
  Words patterns_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> inputs_;  ///< By device and inode.
  FileNames results_;
  FileNames edited_;  ///< Among the results.
};

}  // namespace coppice::detail
