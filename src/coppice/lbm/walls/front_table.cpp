#include "coppice/lbm/walls/front_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>

#include "coppice/core/error.hpp"
#include "coppice/lbm/cells/disk.hpp"
#include "coppice/lbm/cells/listed_state.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"

namespace coppice::lbm::detail {
namespace {

constexpr int modeCount = DevelopedFlow::modeCount;

/// Sums over an opening's cells on all ranks. They are kept as integers, which add up in any order.
struct FrontSums {
  static constexpr double unit = 0x1p-40;
  static std::int64_t count(double term) { return std::llround(term / unit); }
  static double valueOf(std::int64_t sum) { return static_cast<double>(sum) * unit; }

  std::array<std::int64_t, modeCount> flows{};  ///< Of each mode.
  std::int64_t area = 0;
  std::int64_t heights = 0;
  std::int64_t weights = 0;

  friend FrontSums operator+(FrontSums a, const FrontSums& b) {
    for (int mode = 0; mode < modeCount; ++mode) a.flows[mode] += b.flows[mode];
    return {a.flows, a.area + b.area, a.heights + b.heights, a.weights + b.weights};
  }
};

/// Adds a cell's links through one front, if it has any.
void addFrontCell(const FlowProblem& problem, FrontCell front, const Cell& position, DirectionSet directions,
                  std::span<const Link> links, int firstLink, const LatticeWeights& weights, FrontTable& table,
                  FrontSums& sums) {
  const Disk disk(problem, problem.openings[front.opening]);
  std::vector<CrossSection::Sample> modes{{.value = 1}};
  if (const DevelopedFlow* const duct = problem.openBoundaries->ductOf(front.opening))
    modes = duct->modesAt(disk.offsetOf(problem.grid.center(position)) / problem.grid.spacing);
  front.firstLink = static_cast<int>(table.links.size());
  double area = 0;
  double weight = 0;
  double height = 0;
  int index = 0;
  for (DirectionSet rest = directions; rest != 0; rest &= rest - 1, ++index) {
    const int d = firstOf(rest);
    if (links[index].kind != LinkKind::openingFront || links[index].body != front.opening || weights[d] == 0) continue;
    const Point c = withinPlane(problem, directionAt(d).as<double>());
    FrontLink<double>& link = table.links.emplace_back(FrontLink<double>{firstLink + index, c * (-6 * weights[d])});
    const double own = dot(link.area, disk.normal());
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
      // At a low viscosity, bounce-back is exact for a parabola with this speed, and not with that of the link's
      // middle.
      link.speeds[mode] = modes[mode].value + dot(c, modes[mode].gradient) / 2;
      sums.flows[mode] += FrontSums::count(own * link.speeds[mode]);
    }
    area += own;
    weight += own * link.speeds[0];
    height -= own * links[index].wallFraction * dot(c, disk.normal());
  }
  front.linkCount = static_cast<int>(table.links.size()) - front.firstLink;
  if (front.linkCount == 0) return;
  front.area = static_cast<float>(std::max(area, 1e-3));
  front.height = static_cast<float>(height) / front.area;
  // The floor serves a front that the profile misses.
  front.weight = static_cast<float>(std::max(weight, 1e-6 * area));
  sums.area += FrontSums::count(area);
  sums.heights += FrontSums::count(front.weight * front.height);
  sums.weights += FrontSums::count(front.weight);
  table.cells.push_back(front);
  table.positions.push_back(position);
}

/// Where a duct's walls pass mass along their staircase, a little of its flow crosses the rim that way. This is the
/// whole flow over that of the front's own links. A larger gap than a rim explains comes from the cross-section.
double rimFactorOf(const FlowProblem& problem, std::size_t opening, const FrontSums& sums) {
  const DevelopedFlow* const duct = problem.openBoundaries->ductOf(opening);
  const Point normal = Disk(problem, problem.openings[opening]).normal();
  const bool isAligned = std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)}) > 1 - 1e-6;
  if (duct == nullptr || isAligned || !passesMass(problem)) return 1;
  const double factor = duct->flows()[0] / FrontSums::valueOf(sums.flows[0]);
  return std::abs(factor - 1) < 0.03 ? factor : 1;
}

/// Makes the links carry just the flow that each mode stands for. Where they have little to do with the cross-section,
/// as at a mouth that a body all but fills, the profile is uniform.
void matchFlows(const DevelopedFlow* duct, const FrontSums& sums, double rimFactor,
                std::span<FrontLink<double>> links) {
  DevelopedFlow::Amplitudes wanted = duct != nullptr ? duct->flows() : DevelopedFlow::Amplitudes{1};
  for (double& flow : wanted) flow /= rimFactor;
  const bool fits = duct != nullptr && FrontSums::valueOf(sums.flows[0]) > wanted[0] / 4;
  for (FrontLink<double>& link : links) {
    const double perFlow =
        fits ? link.speeds[0] / FrontSums::valueOf(sums.flows[0]) : 1 / FrontSums::valueOf(sums.area);
    for (int mode = 0; mode < modeCount; ++mode)
      link.speeds[mode] = fits ? link.speeds[mode] + perFlow * (wanted[mode] - FrontSums::valueOf(sums.flows[mode]))
                               : perFlow * wanted[mode];
  }
}

}  // namespace

FrontTable::FrontTable(const FlowProblem& problem, const LinkList& list, const WallTable& walls, const Forest& forest,
                       const LatticeWeights& weights) {
  if (problem.openings.empty()) return;
  std::vector<FrontSums> sums(problem.openings.size());
  std::vector<int> candidates;
  const auto linksOf = [&](int i) {
    return std::span(list.links).subspan(list.cells[i].firstLink, std::popcount(list.cells[i].directions));
  };
  for (int i = 0; i < std::ssize(list.cells); ++i) {
    if (std::ranges::count(linksOf(i), LinkKind::openingFront, &Link::kind) > 0) candidates.push_back(i);
  }
  starts = {0};
  for (int opening = 0; opening < std::ssize(sums); ++opening) {
    for (const int i : candidates) {
      const auto isOwn = [&](const Link& link) { return link.kind == LinkKind::openingFront && link.body == opening; };
      if (std::ranges::none_of(linksOf(i), isOwn)) continue;
      addFrontCell(problem, {.linked = i, .opening = opening}, globalCellOf(forest, list.cells[i].address),
                   list.cells[i].directions, linksOf(i), walls.cells[walls.entries[i]].firstLink, weights, *this,
                   sums[opening]);
    }
    starts.push_back(std::ssize(cells));
  }
  forest.communicator().allReduce(std::span(sums), std::plus{});
  for (std::size_t opening = 0; opening < sums.size(); ++opening) {
    if (sums[opening].area <= 0) {
      throw InputError("opening " + std::to_string(opening) +
                       " (counted from 0) cuts no link of the fluid: check its center and radius, and that its normal "
                       "points into the fluid");
    }
    rimFactors.push_back(rimFactorOf(problem, opening, sums[opening]));
    meanHeights.push_back(static_cast<double>(sums[opening].heights) / static_cast<double>(sums[opening].weights));
  }
  for (FrontCell& cell : cells) {
    cell.weight = static_cast<float>(cell.weight / FrontSums::valueOf(sums[cell.opening].weights));
    matchFlows(problem.openBoundaries->ductOf(cell.opening), sums[cell.opening], rimFactors[cell.opening],
               std::span(links).subspan(cell.firstLink, cell.linkCount));
  }
}

}  // namespace coppice::lbm::detail
