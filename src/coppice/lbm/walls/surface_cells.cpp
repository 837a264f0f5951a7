#include "coppice/lbm/walls/surface_cells.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace coppice::lbm::detail {

SurfaceCells::SurfaceCells(Buffer<int> indices, std::vector<std::int64_t> firsts)
    : cells(std::move(indices)), starts(std::move(firsts)), bodies(starts.size() - 1) {
  std::iota(bodies.begin(), bodies.end(), 0);
}

std::vector<int> SurfaceCells::indices() const {
  if (cells.size() > 0) return cells.download();
  std::vector<int> all(starts.back());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

SurfaceCells SurfaceCells::where(const std::function<bool(int)>& holds) const {
  const std::vector<int> all = indices();
  std::vector<int> kept;
  std::vector<std::int64_t> keptStarts{0};
  for (std::size_t run = 0; run < bodies.size(); ++run) {
    std::copy_if(all.begin() + starts[run], all.begin() + starts[run + 1], std::back_inserter(kept), holds);
    keptStarts.push_back(std::ssize(kept));
  }
  return {Buffer(cells.device(), kept), keptStarts};
}

SurfaceCells SurfaceCells::byPart(const FlowProblem& problem, std::span<const Cell> positions) const {
  const std::vector<int> all = indices();
  std::vector<int> sorted;
  std::vector<std::int64_t> partStarts{0};
  std::vector<int> owners;
  for (const int body : bodies) {
    const SurfaceParts& parts = problem.bodies[body].parts;
    if (parts.count == 0) continue;
    const std::span own = std::span(all).subspan(starts[body], starts[body + 1] - starts[body]);
    std::vector<int> found(own.size());
#pragma omp parallel for schedule(dynamic, 256)
    for (std::size_t i = 0; i < own.size(); ++i)
      found[i] = parts.nearest(problem.grid.center(positions[own[i]]), problem.grid.spacing);
    std::vector<std::vector<int>> cellsOf(parts.count);
    for (std::size_t i = 0; i < own.size(); ++i) cellsOf.at(found[i]).push_back(own[i]);
    for (const std::vector<int>& part : cellsOf) {
      sorted.insert(sorted.end(), part.begin(), part.end());
      partStarts.push_back(std::ssize(sorted));
      owners.push_back(body);
    }
  }
  SurfaceCells split(Buffer(cells.device(), sorted), partStarts);
  split.bodies = owners;
  return split;
}

}  // namespace coppice::lbm::detail
