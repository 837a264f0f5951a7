#include "coppice/lbm/couplings/heat_boundary.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/couplings/heat_transport.hpp"
#include "coppice/lbm/physics/units.hpp"

namespace coppice::lbm::detail {
namespace {

using Given = HeatLink::Given;
using Passage = HeatLink::Passage;

constexpr std::size_t faceCount = 6;

/// Nearer to a wall than this, in cells, the round-off of a cell's temperature would show in its heat flow.
constexpr double leastWallDistance = 0.005;

Direction directionOf(int side) {
  Direction direction;
  direction[side / 2] = side % 2 == 0 ? -1 : 1;
  return direction;
}

/// The place of the link through a side among the cell's cut links, unless it is whole.
std::optional<int> cutAt(const LinkedCell* linked, int side) {
  const int direction = directionIndex(directionOf(side));
  if (linked == nullptr || !holds(linked->directions, direction)) return std::nullopt;
  return std::popcount(linked->directions & ((1U << direction) - 1));
}

Passage passageAt(const Face& face, int axis, const Point& position) {
  if (face.type == FaceType::pressure || face.type == FaceType::outflow) return Passage::free;
  if (face.type != FaceType::velocity) return Passage::closed;
  return !face.velocity.variesInTime() && face.velocity(position, 0)[axis] == 0 ? Passage::closed : Passage::driven;
}

}  // namespace

HeatBoundary::HeatBoundary(const FlowProblem& problem, double base, ForestField<OpenSides>& sides)
    : linksByOwner_(faceCount + problem.bodies.size()) {
  const auto sourceOf = [&](const HeatCondition& heat) {
    if (heat.temperature) return Source{*heat.temperature, Given::temperature, base};
    return heat.flux ? Source{*heat.flux, Given::flux, 0, Units::of(problem).velocity()} : Source{};
  };
  for (const Face& face : problem.faces) sources_.push_back(sourceOf(face.heat));
  for (const Body& body : problem.bodies) sources_.push_back(sourceOf(body.heat));
  for (const Opening& opening : problem.openings) sources_.push_back(sourceOf({opening.temperature, std::nullopt}));

  ForestField<std::uint8_t> solid(sides.forest(), sides.device(), {.pitched = false});
  const LinkList list = findLinks(problem, solid);
  const Grid& grid = problem.grid;
  // Chunks and their cells come in the order of the list.
  auto next = list.cells.begin();
  for (const BlockChunk& chunk : localChunks(sides.pool()->tiling())) {
    std::vector<std::uint8_t> isSolid(chunk.cells.cellCount());
    solid.pool()->read(chunk.block, chunk.cells, std::as_writable_bytes(std::span(isSolid)));
    std::vector<OpenSides> open(isSolid.size());
    const Cell origin = sides.interval(chunk.block).min;
    chunk.cells.forEach([&](const Cell& cell) {
      const CellAddress address{slotOf(chunk.block), (cell - origin).as<int>()};
      const LinkedCell* linked = next != list.cells.end() && !precedes(address, next->address) ? &*next++ : nullptr;
      const std::int64_t index = chunk.cells.indexOf(cell);
      if (isSolid[index] != 0) return;
      open[index] = fluidBit;
      for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        if (const std::optional<int> cut = cutAt(linked, side)) {
          const Point normal =
              linked->firstNormal < 0 ? Point{} : list.normals[linked->firstNormal + *cut].as<double>();
          addCutLink(problem, {address, side}, grid.center(cell), list.links[linked->firstLink + *cut], normal);
        } else if (!problem.periodic[axis] && cell[axis] == (side % 2 == 0 ? 0 : grid.cells[axis] - 1)) {
          addFaceLink(problem, {address, side}, grid.center(cell));
        } else if (axis < heatAxes(grid.cells)) {
          open[index] |= 1 << side;
        }
      }
    });
    sides.pool()->write(chunk.block, chunk.cells, std::as_bytes(std::span(open)));
  }
}

void HeatBoundary::addFaceLink(const FlowProblem& problem, HeatLink link, const Point& center) {
  const Point position = center + directionOf(link.side).as<double>() * (problem.grid.spacing / 2);
  link.passage = passageAt(problem.faces[link.side], link.side / 2, position);
  link.weight = sources_[link.side].given == Given::temperature ? 2 : 1;
  add(link, link.side, position);
}

void HeatBoundary::addCutLink(const FlowProblem& problem, HeatLink link, const Point& center, const Link& cut,
                              const Point& normal) {
  if (cut.kind == LinkKind::openingBack) return;
  const double fraction = cut.wallFraction;
  const std::size_t owner = faceCount + (cut.kind == LinkKind::body ? 0 : problem.bodies.size()) + cut.body;
  if (cut.kind == LinkKind::openingFront) {
    link.passage = problem.openings[cut.body].kind == Opening::Kind::pressure ? Passage::free : Passage::driven;
  } else if (sources_[owner].given == Given::flux) {
    // A unit of wall is crossed by |n| links along each axis, so giving each the area |n| sums to that unit.
    link.weight = normal == Point{} ? 1 : std::abs(normal[link.side / 2]);
  } else {
    link.weight = 1 / std::max(fraction, leastWallDistance);
  }
  add(link, owner, center + directionOf(link.side).as<double>() * (fraction * problem.grid.spacing));
}

void HeatBoundary::add(HeatLink link, std::size_t owner, const Point& position) {
  Source& source = sources_[owner];
  link.given = source.given;
  if (link.given == Given::nothing && link.passage == Passage::closed) return;
  link.value = source.sharedValue;
  if (link.value < 0) {
    link.value = std::ssize(values_);
    values_.push_back(source(position, 0));
    if (source.formula.variesInTime()) changing_.push_back({link.value, owner, position});
    if (!source.formula.variesInSpace()) source.sharedValue = link.value;
  }
  if (owner < linksByOwner_.size()) linksByOwner_[owner].push_back(std::ssize(links_));
  links_.push_back(link);
}

std::vector<std::int64_t> HeatBoundary::cellStarts() const {
  std::vector<std::int64_t> starts;
  for (std::int64_t i = 0; i < std::ssize(links_); ++i) {
    if (i == 0 || precedes(links_[i - 1].cell, links_[i].cell)) starts.push_back(i);
  }
  starts.push_back(std::ssize(links_));
  return starts;
}

const std::vector<double>& HeatBoundary::valuesAt(double time) {
  for (const auto& [value, source, position] : changing_) values_[value] = sources_[source](position, time);
  return values_;
}

}  // namespace coppice::lbm::detail
