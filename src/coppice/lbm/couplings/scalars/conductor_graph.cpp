#include "coppice/lbm/couplings/scalars/conductor_graph.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/shares.hpp"

namespace coppice::lbm::detail {
namespace {

/// A node takes what the fluid has drawn from it only afterwards, so it must hold more than that can be.
constexpr double leastCapacityPerVolumeReached = 1.5;
/// From a node to a body of fixed temperature, in cells. A nearer one would only add stages.
constexpr double leastAnchorDistance = 0.02;

class GraphBuilder {
 public:
  GraphBuilder(const FlowLevels& flow, const ScalarSetup& setup)
      : flow_(flow),
        setup_(setup),
        whole_(flow.levels.front().problem),
        axes_(scalarAxes(whole_.grid.cells)),
        conditions_(setup.conditionsIn(whole_)),
        bodies_(whole_.bodies.size()) {
    graph_.prescribed = valuesOfOwners(conditions_, setup.base, 1);
    graph_.readings.resize(domainFaces + 2 * bodies_.size());
    findNodes();
    for (std::size_t body = 0; body < bodies_.size(); ++body) {
      const Conductor* conductor = conductorOf(static_cast<int>(body));
      if (conductor == nullptr || bodies_[body].volume == 0) continue;
      graph_.bodies.push_back(static_cast<int>(body));
      bodies_[body].source = graph_.prescribed.addFormula(conductor->source);
      bodies_[body].power = graph_.prescribed.addFormula(conductor->power);
    }
  }

  ConductorGraph build(const ItemRoutes<FluidContact>& contacts, double timeStep) {
    std::vector<std::pair<int, ItemRoutes<FluidContact>::Arrival>> touching;
    graph_.contactNodes.assign(contacts.places(), -1);
    for (const auto& arrival : contacts.arrivals()) {
      touching.emplace_back(graph_.nodeAt(flow_.forest, arrival.label.node), arrival);
      graph_.contactNodes[arrival.place] = touching.back().first;
    }
    std::ranges::sort(touching, {}, [](const auto& contact) {
      return std::tuple(contact.first, contact.second.label.fluid.key(), contact.second.label.side);
    });
    auto next = touching.begin();
    forEachLeafChunk([&](const BlockId& block, int /*slot*/, const CellInterval& cells, const SolidLabels& labels) {
      const Surroundings around(flow_, block);
      cells.forEach([&](const Cell& cell) {
        if (conductorOf(labels(cell) - 1) == nullptr) return;
        const Node node{static_cast<int>(graph_.capacities.size()), labels(cell) - 1, block.level, cell};
        for (int side = 0; side < 6; ++side) addSide(node, side, around, labels);
        double reached = 0;
        for (; next != touching.end() && next->first == node.index; ++next) {
          graph_.terms.push_back({-1 / timeStep, static_cast<int>(next->second.place), NodeTerm::Kind::contact});
          reached += next->second.label.volumeReached;
        }
        finish(node, leastCapacityPerVolumeReached * reached);
      });
    });
    return std::move(graph_);
  }

 private:
  using Beyond = Surroundings::Beyond;

  struct Node {
    int index, body, level;
    Cell cell;
  };
  struct BodyFacts {
    double volume = 0;     ///< Of its nodes.
    double trueShare = 1;  ///< The shape's volume over that of its staircase.
    std::size_t source = 0, power = 0;
  };

  const Conductor* conductorOf(int body) const { return setup_.conductorIn(whole_, body); }
  const Grid& gridOf(int level) const { return flow_.levels[level].problem.grid; }
  double volumeOf(int level) const { return std::pow(whole_.grid.spacing, 3) * cellVolume(whole_, level); }
  double areaOf(int level) const { return volumeOf(level) / gridOf(level).spacing; }

  /// Those with a solid in or beside them.
  void forEachLeafChunk(
      const std::function<void(const BlockId&, int, const CellInterval&, const SolidLabels&)>& visit) {
    const Forest& forest = flow_.forest;
    for (const int local : forest.localBlocks({.leavesOnly = true})) {
      const BlockId block = forest.localId(local);
      for (const CellInterval& cells : chunksOf(forest.interval(block))) {
        const SolidLabels labels(flow_.levels[block.level].problem, cells.grown(1));
        if (labels.hasSolid()) visit(block, slotOf(local - forest.firstLocalOf(block.level)), cells, labels);
      }
    }
  }

  /// Volumes are summed as integers, which no decomposition shows in.
  void findNodes() {
    constexpr double parts = 1 << 16;
    const std::size_t levels = flow_.levels.size();
    // By body and level: the nodes, the cells whose centres the shape holds, and the parts of cells that it fills.
    std::vector<std::int64_t> counts(bodies_.size() * levels * 3);
    graph_.levelStarts.assign(levels + 1, 0);
    forEachLeafChunk([&](const BlockId& block, int slot, const CellInterval& cells, const SolidLabels& labels) {
      const Cell origin = flow_.forest.interval(block).min;
      const Grid& grid = gridOf(block.level);
      cells.forEach([&](const Cell& cell) {
        if (conductorOf(labels(cell) - 1) == nullptr) return;
        graph_.cells.push_back({slot, (cell - origin).as<int>()});
        ++counts[((labels(cell) - 1) * levels + block.level) * 3];
      });
      std::fill(graph_.levelStarts.begin() + block.level + 1, graph_.levelStarts.end(), std::ssize(graph_.cells));
      for (std::size_t body = 0; body < bodies_.size(); ++body) {
        const CellInterval near = cellsNear(grid, whole_.bodies[body]).intersection(cells);
        if (conductorOf(static_cast<int>(body)) == nullptr || near.empty()) continue;
        const Shape& shape = *whole_.bodies[body].shape;
        std::vector<std::uint16_t> inside(near.cellCount());
        shape.voxelize(grid, near, 1, inside);
        std::int64_t* const count = &counts[(body * levels + block.level) * 3];
        count[1] += std::ranges::count(inside, 1);
        for (const double share : sharesInside(&shape, grid, near)) count[2] += std::llround(share * parts);
      }
    });
    flow_.forest.communicator().allReduce(std::span(counts), std::plus{});
    for (std::size_t body = 0; body < bodies_.size(); ++body) {
      std::array<double, 3> volumes{};
      for (std::size_t i = 0; i < levels * 3; ++i) {
        volumes[i % 3] += static_cast<double>(counts[body * levels * 3 + i]) * volumeOf(static_cast<int>(i / 3));
      }
      bodies_[body] = {volumes[0], volumes[1] > 0 ? volumes[2] / parts / volumes[1] : 1};
    }
  }

  void addSide(const Node& node, int side, const Surroundings& around, const SolidLabels& labels) {
    const Beyond beyond = around.beyond(node.cell, side);
    if (beyond == Beyond::nothing) {
      const FaceType type = whole_.faces[side].type;
      if (type == FaceType::wall || type == FaceType::slip) addPrescribed(node, side, side, 1, 0.5);
    } else if (beyond != Beyond::sameLevel) {
      for (const auto& other : around.onOtherLevel(node.cell, side)) addNeighbour(node, side, other, 0.5);
    } else if (side < 2 * axes_) {
      const Cell next = node.cell + directionOfSide(side).as<std::int64_t>();
      const int body = labels(next) - 1;
      if (body < 0) return;
      const LevelCell at{node.level, cellStoodFor(flow_.levels[node.level].problem, next)};
      const double area = body == node.body ? areaLeft(node, side, around) : 1;
      addNeighbour(node, side, {at, body, area, 1}, body == node.body ? 0.5 : reachOf(node, next, body));
    }
  }

  /// The fine cells beside a coarse one all take the flux between it and their mean (Losasso, Fedkiw and Osher 2006),
  /// which is exact for a linear field. That is the flux between it and each, less some between themselves.
  double areaLeft(const Node& node, int side, const Surroundings& around) const {
    if (node.cell[side / 2] % 2 == side % 2) return 1;
    int coarse = 0;
    for (int other = 0; other < 2 * axes_; ++other) {
      if (other / 2 == side / 2 || around.beyond(node.cell, other) != Beyond::coarser) continue;
      coarse += around.onOtherLevel(node.cell, other).front().body == node.body ? 1 : 0;
    }
    return 1 - coarse / 3.0;
  }

  /// How far a node's body goes towards a cell of another. Where they overlap, the surface is that of the first.
  double reachOf(const Node& node, const Cell& next, int other) const {
    const Point own = gridOf(node.level).center(node.cell);
    const Point far = gridOf(node.level).center(next);
    const Shape& first = *whole_.bodies[std::min(node.body, other)].shape;
    const double fraction =
        (other < node.body ? first.firstHit(own, far) : first.firstHit(far, own)).value_or(SurfaceHit{0.5}).fraction;
    return other < node.body ? fraction : 1 - fraction;
  }

  void addNeighbour(const Node& node, int side, const Surroundings::Neighbour& other, double reach) {
    if (other.body < 0) return;
    const Conductor* conductor = conductorOf(other.body);
    if (conductor == nullptr) {
      addPrescribed(node, side, domainFaces + other.body, other.area, reach);
      return;
    }
    const double resistance =
        reach / conductorOf(node.body)->conductivity + (other.distance - reach) / conductor->conductivity;
    const double weight = other.area * areaOf(node.level) / (gridOf(node.level).spacing * resistance);
    if (const int index = graph_.nodeAt(flow_.forest, other.at); index >= 0) {
      graph_.terms.push_back({weight, index, NodeTerm::Kind::node});
    } else {
      graph_.terms.push_back({weight, static_cast<int>(graph_.remoteNodes.size()), NodeTerm::Kind::remoteNode});
      graph_.remoteNodes.push_back(other.at);
    }
  }

  void addPrescribed(const Node& node, int side, std::size_t owner, double area, double distance) {
    const auto& [value, flux] = conditions_[owner];
    if (!value && !flux) return;
    const Grid& grid = gridOf(node.level);
    const Point position = grid.center(node.cell) + directionOfSide(side).as<double>() * (distance * grid.spacing);
    const auto place = static_cast<int>(graph_.prescribed.add(owner, position));
    double weight = area * areaOf(node.level);
    if (value)
      weight *= conductorOf(node.body)->conductivity / (std::max(distance, leastAnchorDistance) * grid.spacing);
    graph_.terms.push_back({weight, place, value ? NodeTerm::Kind::value : NodeTerm::Kind::supply});
    graph_.readings[owner].push_back({node.index, place, value ? -weight : 0, weight});
  }

  void finish(const Node& node, double leastCapacity) {
    const Conductor& conductor = *conductorOf(node.body);
    const BodyFacts& body = bodies_[node.body];
    const Point center = gridOf(node.level).center(node.cell);
    const double volume = volumeOf(node.level);
    const auto supply = [&](std::size_t formula, double weight) {
      graph_.terms.push_back(
          {weight, static_cast<int>(graph_.prescribed.add(formula, center)), NodeTerm::Kind::supply});
    };
    if (!conductor.source.isZero()) supply(body.source, volume * body.trueShare);
    if (!conductor.power.isZero()) supply(body.power, volume / body.volume);
    graph_.termStarts.push_back(std::ssize(graph_.terms));
    // What the staircase has too much of is fluid, so that solid and fluid together hold what they truly do.
    const double capacity = std::max(1 + (conductor.capacity - 1) * body.trueShare, conductor.capacity / 2);
    graph_.capacities.push_back(std::max(capacity * volume, leastCapacity));
    graph_.readings[domainFaces + bodies_.size() + node.body].push_back({node.index, -1, volume / body.volume});
    if (conductor.initial) graph_.initialValues.emplace_back(node.index, (*conductor.initial)(center, 0) - setup_.base);
  }

  const FlowLevels& flow_;
  const ScalarSetup& setup_;
  const FlowProblem& whole_;
  int axes_;
  std::vector<ScalarCondition> conditions_;
  std::vector<BodyFacts> bodies_;
  ConductorGraph graph_;
};

}  // namespace

int ConductorGraph::nodeAt(const Forest& forest, const LevelCell& cell) const {
  const std::optional<CellAddress> address = localAddressOf(forest, cell);
  if (!address) return -1;
  const auto found = std::lower_bound(cells.begin() + levelStarts[cell.level],
                                      cells.begin() + levelStarts[cell.level + 1], *address, precedes);
  return static_cast<int>(found - cells.begin());
}

ConductorGraph graphOfConductors(const FlowLevels& flow, const ScalarSetup& setup,
                                 const ItemRoutes<FluidContact>& contacts, double timeStep) {
  return GraphBuilder(flow, setup).build(contacts, timeStep);
}

}  // namespace coppice::lbm::detail
