#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <functional>
#include <span>
#include "coppice/field/state_registry.hpp"

namespace coppice::detail {

/// A checkpoint, which each rank opens for itself. All members are collective. What is wrong with the file is an
/// `InputError` on all ranks, whose message goes on from the file's name: "is truncated".
class CheckpointReader {
 public:
  CheckpointReader(const std::filesystem::path& file, Communicator ranks);
  ~CheckpointReader();
  CheckpointReader(const CheckpointReader&) = delete;
  CheckpointReader& operator=(const CheckpointReader&) = delete;

  std::string text(const std::string& name) const;
  std::optional<std::vector<double>> values(const std::string& name) const;
  /// The blocks that were split.
  BlockSet splits() const;
  /// Of level 0.
  Cell domainCells() const;
  /// The names of the fields.
  std::vector<std::string> fields() const;
  /// Shows every rank all pieces of a field, with a row of values for each cell.
  void readField(const std::string& name,
                 const std::function<void(int level, const CellInterval&, std::span<const double>)>& visit) const;
  /// On any ranks, and unless the forest is refined on any blocks. A rank reads, and checks, only the pieces that touch
  /// its cells.
  void restore(const StateRegistry& state) const;

 private:
  class File;
  Communicator ranks_;
  std::unique_ptr<File> file_;
};

}  // namespace coppice::detail
