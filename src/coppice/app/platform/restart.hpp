#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/platform/command_line.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"
#include "coppice/io/checkpoint/checkpoint_reader.hpp"

namespace coppice::detail {

/// The checkpoint that `--restart` continues from. A refusal is an InputError on all ranks, which names the file, the
/// cause, and the checkpoint before it. All that reads the file is collective.
class Restart {
 public:
  Restart(const CommandLine& options, const Communicator& world);

  const std::filesystem::path& file() const { return file_; }
  std::filesystem::path folder() const { return std::filesystem::absolute(file_).parent_path(); }
  const RunPosition& position() const { return position_; }
  /// As it was run, with all that was chosen for it.
  const Value& scenario() const { return scenario_; }
  /// Those that the run has filled in, which hold for the rest of it.
  const Value& defaults() const { return defaults_; }

  /// Once the app has read its whole scenario, and knows how many steps it has. Its files must be the same too.
  void requireContinuedBy(const Setting& scenario, const CheckpointSettings& settings, std::int64_t steps) const;
  std::optional<std::vector<double>> values(const std::string& name) const;
  /// Splits the blocks that were split.
  SplitRule splitRule() const;
  /// "domain.block" as it was, if the run had one.
  const Value* blockShape() const;
  void restore(const StateRegistry& state) const;

  /// `statement` goes on from the file's name.
  [[noreturn]] void refuse(const std::string& statement) const;

 private:
  template <class Work>
  auto refusing(const Work& work) const;
  void requireSameFiles(const Setting& scenario, const Words& freeKeys) const;

  Communicator world_;
  std::filesystem::path file_;
  std::string earlierFile_;
  std::unique_ptr<CheckpointReader> reader_;
  RunPosition position_;
  Value scenario_;
  Value defaults_;
};

}  // namespace coppice::detail
