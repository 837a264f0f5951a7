#pragma once

#include <cstdint>
#include <type_traits>

#include "coppice/device/detail/tile.hpp"
#include "coppice/device/device.hpp"
#include "coppice/device/kernel.hpp"

// A tile kernel is a trivially copyable struct with
//   static constexpr int threads, tilesPerMultiprocessor;   the latter bounds the registers
//   int mostTiles;                                          optional; if not 0, bounds the tiles on a multiprocessor
//   struct Shared;                                          the tile's shared memory, not initialised
//   COPPICE_KERNEL void operator()(const Tile&, Shared&) const;
namespace coppice::detail {

/// Only nvcc sees the definition. Code that the host compiler builds names its kernels in a `.cu` file.
template <class Kernel>
void launchOnGpu(Device device, std::int64_t tiles, const Kernel& kernel);

/// For a device that `runsTiles`.
template <class Kernel>
void launchTiles(Device device, std::int64_t tiles, const Kernel& kernel) {
  static_assert(std::is_trivially_copyable_v<Kernel>, "a kernel is copied to the GPU: give it views, not fields");
  if (tiles == 0) return;
#ifdef COPPICE_EMULATES_TILES  // Only the tests do, and it compiles each kernel once more.
  if (TileEmulator* emulator = TileEmulator::of(device)) {
    using Shared = typename Kernel::Shared;
    return emulator->run({tiles, Kernel::threads, sizeof(Shared),
                          [&](const Tile& tile, void* shared) { kernel(tile, *static_cast<Shared*>(shared)); }});
  }
#endif
  if constexpr (COPPICE_HAS_CUDA) launchOnGpu(device, tiles, kernel);
}

/// One thread for each item.
template <class Body>
struct ItemKernel {
  static constexpr int threads = 128;
  static constexpr int tilesPerMultiprocessor = 1;
  struct Shared {};

  Body body;
  std::int64_t count;

  COPPICE_KERNEL void operator()(const Tile& tile, Shared& /*shared*/) const {
    if (const std::int64_t item = tile.index() * threads + tile.thread(); item < count) body(item);
  }
};

/// Calls `body(item)` for each item of [0, count), in any order.
template <class Body>
void forEachItem(Device device, std::int64_t count, const Body& body) {
  using Kernel = ItemKernel<Body>;
  if (runsTiles(device)) {
    launchTiles(device, (count + Kernel::threads - 1) / Kernel::threads, Kernel{body, count});
    return;
  }
#pragma omp parallel for schedule(static) if (count > 256)
  for (std::int64_t item = 0; item < count; ++item) body(item);
}

}  // namespace coppice::detail

#ifdef __CUDACC__
#include "coppice/device/detail/launch.cuh"
#endif
