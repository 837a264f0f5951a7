#include "exchange_case.hpp"

#include "cases.hpp"
#include "coppice/core/error.hpp"
#include "coppice/device/detail/side_stream.hpp"
#include "coppice/halo/detail/ghost_copies.hpp"
#include "coppice/lbm/moments/moment_codec.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"
#include "measurement.hpp"
#include "timing.hpp"

namespace coppice::bench {

ExchangeMeasurement measureExchange(std::int64_t blockEdge, const Options& options, const Communicator& ranks,
                                    Device device) {
  if (ranks.size() == 1) throw InputError("--case exchange needs several ranks: start it with mpirun -np 2");
  const lbm::Precision precision = options.precision.value_or(lbm::Precision::fp32);
  const auto [size, block] = flowCube(blockEdge, options, ranks, device);
  const detail::Tiling tiling(lbm::planFlow(shearWave(size), ranks, block).forest);
  detail::Pool pool(tiling, device, static_cast<std::size_t>(2 * lbm::detail::storedNumberBytes(precision)),
                    {.components = lbm::detail::wordCount, .ghostLayers = 1, .alignment = 32});
  detail::ExchangePlan plan = planExchange(tiling, 1);
  plan.local.clear();
  detail::GhostCopies copies(pool, plan, detail::allComponents(lbm::detail::wordCount));

  ExchangeMeasurement result{nameOf(precision), size, block, trafficOfStep(ranks, [&] { copies.run(pool); })};
  const auto time = [&](const char* phase, const auto& work) {
    result.phases.emplace_back(phase, medianSeconds(ranks, device, options.steps.value_or(20), work));
  };
  time("pack", [&] { copies.courier().pack(pool); });
  if (device.isGpu()) {
    detail::Buffer<std::byte> onDevice(device, result.traffic.bytes);
    detail::Buffer<std::byte> staged(device, onDevice.size(), detail::Placement::staging);
    detail::SideStream stream(device, 0);
    time("to_host", [&] { stream.copy(onDevice.data(), staged.data(), staged.bytes()); });
    time("to_device", [&] { stream.copy(staged.data(), onDevice.data(), staged.bytes()); });
  }
  time("unpack", [&] { copies.unpack(pool); });
  time("whole", [&] { copies.run(pool); });
  return result;
}

}  // namespace coppice::bench
