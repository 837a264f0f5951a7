#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "coppice/core/log.hpp"

// The checkpoints in a folder, as one rank sees them.
namespace coppice::detail {

std::filesystem::path checkpointFile(const std::filesystem::path& folder, std::int64_t step);

/// By step. None for a folder that cannot be read.
std::map<std::int64_t, std::filesystem::path> checkpointsIn(const std::filesystem::path& folder);

/// Removes all but the newest two.
void pruneCheckpoints(const std::filesystem::path& folder);

/// For a run that starts from `step`: removes what killed runs have left unfinished, and renames later checkpoints, so
/// that they neither get lost nor pass for this run's.
void clearWayFrom(const std::filesystem::path& folder, std::int64_t step, const Log& log);

/// Renames a file to one that ends in `.superseded`, and a number if that is taken. Returns the new name.
std::filesystem::path setAside(const std::filesystem::path& file);

}  // namespace coppice::detail
