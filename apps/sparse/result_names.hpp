#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "job.hpp"

// The results whose names depend on the input. Images are numbered from 0, in the order in which they are coded.
namespace coppice::coding {

/// Patterns of all that only this app writes.
detail::Words ownResults();

/// "code.pvp" for the first series of one size, and "code_0007.pvp" for a later one that starts with image 7.
std::string layerFileName(const std::string& layer, const std::string& extension, std::int64_t firstImage,
                          bool firstSeries);

/// "reconstruction_0007_camera.png"
std::string pictureName(std::int64_t image, const std::string& inputName);

/// Throws an InputError if results would replace an input, or pass for one in the next run. Collective.
void checkResultFolder(const detail::Invocation& invocation);

/// Those in a folder, with the partial files of frames. Like the rest, it is not collective.
std::vector<std::filesystem::path> resultsIn(const std::filesystem::path& folder);

/// The number in the name of one of them, or 0 if it has none.
std::int64_t firstImageOf(const std::filesystem::path& result);

/// Removes those of an earlier run, which would pass for this one's.
void removeResults(const std::filesystem::path& folder, const std::function<bool(const std::filesystem::path&)>& stays);

}  // namespace coppice::coding
