#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "coppice/field/state_registry.hpp"

namespace coppice::detail {

/// What a file's name goes on with until it is whole.
inline constexpr const char* partialCheckpointMark = ".partial-";

/// Call it before MPI starts. Otherwise MPI's end has HDF5 close a failed checkpoint, which can crash or hang.
void prepareCheckpoints();

/// Writes the state, and rank 0's `texts` and small arrays, beside `file`, and gives it that name once all is on the
/// disk. Returns its size. Collective. A failure is an `Error` with the file and the cause, and leaves nothing behind.
std::int64_t writeCheckpoint(const std::filesystem::path& file, const StateRegistry& state,
                             const std::map<std::string, std::string>& texts);

}  // namespace coppice::detail
