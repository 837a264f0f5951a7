#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "coppice/comm/communicator.hpp"
#include "coppice/core/log.hpp"
#include "coppice/device/device.hpp"

namespace coppice::detail {

enum class DeviceChoice : std::uint8_t { automatic, cpu, gpu };

/// The value of `--device`: "auto", "cpu" or "gpu". Anything else is an InputError.
DeviceChoice parseDeviceChoice(std::string_view text);

/// What one rank computes with.
struct Resources {
  Device device;
  int threads = 1;
  Communicator sharers;  ///< The ranks that take their memory from the same node or GPU.
  double freeBytes = 0;  ///< There, before the run has allocated anything.
};

/// Deals a node's GPUs and cores out to its ranks, and sets this rank's OpenMP thread count: `threads`, or else
/// OMP_NUM_THREADS, or else its share of the cores. Asking for a GPU where a rank has none is an InputError.
/// Collective.
Resources claimResources(const Communicator& world, DeviceChoice choice, std::optional<int> threads, const Log& log);

/// "cpu (its model), 2 ranks, 8 threads each"
std::string describe(const Resources& resources, int ranks);

}  // namespace coppice::detail
