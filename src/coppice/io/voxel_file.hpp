#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coppice/geometry/voxel_shape.hpp"

namespace coppice {

struct VoxelFileOptions {
  std::vector<double> solid;  ///< The stored values that are solid, compared in single precision.
  std::optional<Cell> size;   ///< A raw file needs it. Any other file must agree with it.
  /// Of a raw file's values, which are little-endian: "uint8", "int8", "uint16", "int16", "uint32", "int32", "float32"
  /// or "float64".
  std::string type = "uint8";
  std::string array{};  ///< The one to read from a `.vti` file that has several.
  /// Segments a grey scan. Values from this one up are solid, or those below it if `solid` lists such a value.
  std::optional<double> threshold{};
  std::function<void(const std::string&)> note{};  ///< Is told what was left out, such as a preview among the slices.
};

/// Whether it is raw: it is no folder, and its name ends in none of `.tif`, `.tiff` and `.vti`, in any letter case.
bool isRawVoxelFile(const std::filesystem::path& file);

/// Reads a segmented volume from a raw file, binary or text, a TIFF stack, a folder of TIFF slices or a `.vti` file.
/// Only the last states a spacing and an origin. Throws InputError with the file's name and the cause, also if no voxel
/// is solid, and for a grey scan without a threshold. Not collective.
VoxelImage readVoxels(const std::filesystem::path& file, const VoxelFileOptions& options);

/// Like `readVoxels`, but a raw file is mapped into memory, so that a rank reads and holds only the pages that it looks
/// at. Such an image has `lookUp` in place of `solid`, and its file must not change while it lives.
VoxelImage mapVoxels(const std::filesystem::path& file, const VoxelFileOptions& options);

}  // namespace coppice
