#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "coppice/core/vector3.hpp"
#include "coppice/io/files/input_file.hpp"

namespace coppice::detail {

using PageVisitor = std::function<void(std::span<const float>)>;

/// Gives `visit` each page's samples as they are stored, whatever colours they stand for. Returns the stack's size.
Cell readTiffStack(InputFile& file, const PageVisitor& visit);

/// The same for a folder of TIFF files, in the order of the last number in their names. `note`, which may be empty, is
/// told of files that are no slices.
Cell readSliceFolder(const std::filesystem::path& folder, const PageVisitor& visit,
                     const std::function<void(const std::string&)>& note);

/// Those that are not hidden, by name.
std::vector<std::filesystem::path> tiffFilesIn(const std::filesystem::path& folder);

bool isTiffName(const std::filesystem::path& file);

}  // namespace coppice::detail
