#include "coppice/lbm/walls/surface_means.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "coppice/lbm/cells/listed_state.hpp"

namespace coppice::lbm::detail {

SurfaceMeans::SurfaceMeans(std::vector<Cell> cells, Device device)
    : cells_(std::move(cells)), sums_(device, std::vector<SurfaceSums>(cells_.size())) {}

void SurfaceMeans::clear() { sums_.upload(std::vector<SurfaceSums>(cells_.size())); }

void SurfaceMeans::registerState(StateRegistry& registry) {
  const auto place = [](std::vector<SurfaceSums>& sums, std::size_t i, int k) -> double& { return sums[i].values[k]; };
  registry.add(listedIn(sums_, "average_surface_sums", SurfaceSums::count, cells_, place), StateRegistry::Role::record);
}

std::vector<SurfaceMeans::Entry> SurfaceMeans::entries() const {
  const std::vector<SurfaceSums> sums = sums_.download();
  std::vector<Entry> sampled;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].values[SurfaceSums::samples] > 0) sampled.push_back({cells_[i], sums[i]});
  }
  return sampled;
}

void SurfaceMeans::adopt(std::span<const Entry> earlier, const Communicator& ranks) {
  if (ranks.allReduce(earlier.size(), std::plus{}) == 0) return;
  const auto keyOf = [](const Cell& cell) { return std::array{cell.z, cell.y, cell.x}; };
  std::map<std::array<std::int64_t, 3>, std::size_t> places;
  for (std::size_t i = 0; i < cells_.size(); ++i) places.emplace(keyOf(cells_[i]), i);
  std::vector<SurfaceSums> sums(cells_.size());
  const auto take = [&](const Entry& entry) {
    const auto found = places.find(keyOf(entry.cell));
    if (found != places.end()) sums[found->second] = entry.sums;
    return found != places.end();
  };
  std::vector<Entry> ofOthers;
  std::ranges::copy_if(earlier, std::back_inserter(ofOthers), std::not_fn(take));
  ofOthers = ranks.gather<Entry>(ofOthers);
  ranks.broadcast(ofOthers);
  std::ranges::for_each(ofOthers, take);
  sums_.upload(sums);
}

}  // namespace coppice::lbm::detail
