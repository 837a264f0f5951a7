#include "coppice/app/platform/memory_check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <tuple>

#include "coppice/core/text.hpp"

namespace coppice::detail {
namespace {

/// The cells of a coarser grid over the same domain.
Cell coarsened(const Domain& domain, double spacing) {
  Cell cells{1, 1, 1};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    cells[axis] = std::llround(std::ceil(domain.size()[axis] / spacing));
  }
  return cells;
}

double roundedUpToTwoDigits(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::ceil(value / unit) * unit;
}

double spacingThatFits(const Domain& domain, const MemoryDemand& demand) {
  constexpr double headroom = 0.8;
  const double cells = std::max(1.0, headroom * product(domain.grid.cells.as<double>()) / demand.share());
  double spacing = domain.grid.spacing;
  while (product(coarsened(domain, spacing).as<double>()) > cells) spacing = roundedUpToTwoDigits(spacing * 1.01);
  return spacing;
}

MemoryDemand worstOf(const Invocation& invocation, double needed) {
  const MemoryDemand here{needed, std::max(1.0, invocation.resources.freeBytes)};
  return invocation.world.allReduce(here, [](const MemoryDemand& a, const MemoryDemand& b) {
    return std::tuple(a.share(), a.free) > std::tuple(b.share(), b.free) ? a : b;
  });
}

void require(const Invocation& invocation, const Domain& domain, const MemoryDemand& worst) {
  const Device device = invocation.resources.device;
  if (worst.share() <= 1) return;
  const double spacing = spacingThatFits(domain, worst);
  const char* const holder = device.isGpu() ? "GPU" : "node";
  const Setting resolution = invocation.scenario["domain"].oneOf({"spacing", "cells"});
  resolution.refuse(fmt::format(
      "makes {} cells, which need {} of memory on a {} that has {} free; spacing = {:.2g} ({} cells) would fit, or "
      "use more {}s",
      domain.sizeText(domain.grid.cells), bytesText(worst.needed), holder, bytesText(worst.free), spacing,
      domain.sizeText(coarsened(domain, spacing)), holder));
}

}  // namespace

MemoryDemand largestDemand(const Invocation& invocation, double bytes) {
  // Whole numbers add up to the same sum in any order.
  return worstOf(invocation, invocation.resources.sharers.allReduce(std::round(bytes), std::plus{}));
}

void requireGridFits(const Invocation& invocation, const Domain& domain, double bytesPerCell) {
  const double share = static_cast<double>(invocation.resources.sharers.size()) / invocation.world.size();
  require(invocation, domain, worstOf(invocation, product(domain.grid.cells.as<double>()) * bytesPerCell * share));
}

void requireBytesFit(const Invocation& invocation, const Domain& domain, double bytes) {
  require(invocation, domain, largestDemand(invocation, bytes));
}

}  // namespace coppice::detail
