#include "coppice/app/platform/resources.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <limits>
#include <thread>
#include <vector>

#include "coppice/app/scenario/words.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

constexpr int maxThreads = 4096;

/// 1 for each core that this rank may run on.
std::vector<int> allowedCores() {
  std::vector<int> allowed(CPU_SETSIZE);
  cpu_set_t mask;
  CPU_ZERO(&mask);
  sched_getaffinity(0, sizeof(mask), &mask);
  for (int core = 0; core < CPU_SETSIZE; ++core) allowed[core] = CPU_ISSET(core, &mask) ? 1 : 0;
  // With OMP_PROC_BIND, the mask is already that of the first place alone.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) allowed[core % CPU_SETSIZE] = 1;
  }
  return allowed;
}

/// The cores' worth of time that a container may use.
double coreQuota() {
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) return quota / period;
  return std::numeric_limits<double>::infinity();
}

int chooseThreads(const Communicator& node, std::optional<int> wanted, Device device, const Log& log) {
  const std::vector<int> allowed = allowedCores();
  std::vector<int> users = allowed;
  node.allReduce(std::span(users), std::plus{});
  double cores = 0;
  for (std::size_t core = 0; core < allowed.size(); ++core) cores += allowed[core] != 0 ? 1.0 / users[core] : 0;
  const int share = std::max(1, static_cast<int>(std::min(cores, coreQuota() / node.size()) + 1e-6));

  const auto reachable = static_cast<double>(std::ranges::count_if(users, [](int count) { return count > 0; }));
  const double present = std::min<double>(std::thread::hardware_concurrency(), coreQuota());
  const bool pinned = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr && reachable + 1 <= present;
  const char* const remedy = "`mpirun --bind-to none` frees the others";

  if (!wanted && std::getenv("OMP_NUM_THREADS") != nullptr) wanted = omp_get_max_threads();
  if (wanted && *wanted > share) {
    log.warning(fmt::format("{} threads share {} on each rank, which is slow{}", *wanted, counted(share, "core"),
                            pinned ? fmt::format("; {}", remedy) : ""));
  } else if (!wanted && pinned && !device.isGpu()) {
    log.info(
        fmt::format("note: the ranks are bound to {} of this node's {:.0f} cores; {}", reachable, present, remedy));
  }
  return wanted.value_or(share);
}

/// The same number on the ranks of a node that use the same device. A launcher may show each rank its own GPUs.
int deviceIdentity(Device device) {
  if (!device.isGpu()) return 0;
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::string identity = fmt::format("{} of {}", device.gpuIndex(), visible != nullptr ? visible : "all");
  return static_cast<int>(std::hash<std::string>{}(identity) % std::numeric_limits<int>::max());
}

}  // namespace

DeviceChoice parseDeviceChoice(std::string_view text) {
  const std::string name = lowerCase(text);
  if (name == "auto") return DeviceChoice::automatic;
  if (name == "cpu") return DeviceChoice::cpu;
  if (name == "gpu") return DeviceChoice::gpu;
  throw InputError(fmt::format(R"(--device must be auto, cpu or gpu, not "{}")", text));
}

Resources claimResources(const Communicator& world, DeviceChoice choice, std::optional<int> threads, const Log& log) {
  if (threads && (*threads < 1 || *threads > maxThreads)) {
    throw InputError(fmt::format("--threads must be from 1 to {}, not {}", maxThreads, *threads));
  }
  const int gpus = choice == DeviceChoice::cpu ? 0 : gpuCount();
  const bool allHaveOne = world.allReduce(gpus, [](int a, int b) { return std::min(a, b); }) > 0;
  if (choice == DeviceChoice::gpu && !allHaveOne) {
    throw InputError(
        fmt::format("--device gpu: {}; use --device cpu",
                    COPPICE_HAS_CUDA ? "CUDA finds no GPU" : "no GPU can be used by a build without CUDA"));
  }
  const Communicator node = world.node();
  const Device device = allHaveOne && gpus > 0 ? Device::gpu(node.rank() % gpus) : Device::cpu();
  const int threadCount = chooseThreads(node, threads, device, log);
  omp_set_num_threads(threadCount);
  // Measured before the split, which no rank leaves, to allocate, until all have come to it.
  const auto freeBytes = static_cast<double>(device.freeBytes());
  return {device, threadCount, node.split(deviceIdentity(device)), freeBytes};
}

std::string describe(const Resources& resources, int ranks) {
  return fmt::format("{} ({}), {}, {}{}", resources.device.isGpu() ? "gpu" : "cpu", resources.device.name(),
                     counted(ranks, "rank"), counted(resources.threads, "thread"), ranks > 1 ? " each" : "");
}

}  // namespace coppice::detail
