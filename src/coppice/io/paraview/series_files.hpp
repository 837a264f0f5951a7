#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

// The names of a ParaView series' files, and their removal. Files with other names always stay.
namespace coppice::detail {

std::string stepName(std::int64_t step);
std::optional<std::int64_t> stepOf(const std::filesystem::path& entry);
/// Relative to `fields/`.
std::string pieceFile(std::int64_t step, int rank, int number);

/// Removes the pieces in a step's folder, and the folder if that was all.
void removePieces(const std::filesystem::path& folder);
/// From a series' `fields/`.
void removeStepsAfter(const std::filesystem::path& data, std::int64_t lastKept);

}  // namespace coppice::detail
