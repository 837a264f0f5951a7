#pragma once

#include <filesystem>
#include <string>
#include <vector>
#include "coppice/app/scenario/setting.hpp"
#include "coppice/io/stored/stored_field.hpp"

// The file that holds a field, and its place in the domain. Faults are InputErrors with the cause alone.
namespace coppice::detail {

/// A `.npy`, `.vti`, `.pvti` or `.vtm` file, a checkpoint, or a results folder.
class FieldFile {
 public:
  explicit FieldFile(std::filesystem::path path);

  static bool isFieldFileName(const std::filesystem::path& path);

  /// None for a `.npy` file.
  Words names() const;
  /// Whether the fields go by Coppice's names.
  bool isRun() const;
  /// From a results folder, the latest state that has it. With no name, the file's only array.
  StoredField read(const std::string& name, int components, const Setting::Space& space, bool takesAnyShape) const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> states_;  ///< The latest first.
};

}  // namespace coppice::detail
