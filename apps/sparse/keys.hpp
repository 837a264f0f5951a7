#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/sparse/extent.hpp"

// What the readers of a scenario's tables share.
namespace coppice::coding {

enum class Task : std::uint8_t { encode, learn, denoise };

inline constexpr std::int64_t largestSeed = std::int64_t{1} << 53;

/// Before any value is read, so that a slip in a key is never reported as something that follows from it.
void checkKeys(const detail::Setting& scenario);

Task readTask(const detail::Setting& scenario);

/// The dictionary and the initial potential, where the scenario names them.
std::vector<std::filesystem::path> namedArrayFiles(const detail::Setting& scenario);

/// One number for both axes, or [x, y].
sparse::Extent readExtent(const detail::Setting& key, int most);

/// Runs `work` on rank 0. If it throws, all ranks refuse `key` with its message. Collective.
void readOnFirstRank(const detail::Invocation& invocation, const detail::Setting& key,
                     const std::function<void()>& work);

/// Rank 0's value. Collective.
template <class T>
T fromFirstRank(const Communicator& ranks, const T& value) {
  std::vector<T> values{value};
  ranks.broadcast(values);
  return values.front();
}

}  // namespace coppice::coding
