#include "coppice/lbm/couplings/scalars/scalar_survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/physics/units.hpp"

namespace coppice::lbm::detail {
namespace {

/// Nearer to a wall than this, in cells, the round-off of a cell's value would show in its flux.
constexpr double leastWallDistance = 0.005;

class ScalarSurveyor {
 public:
  ScalarSurveyor(const FlowLevels& flow, int level, WallGeometry& walls, const ScalarSetup& setup)
      : flow_(flow),
        level_(level),
        problem_(flow.levels[level].problem),
        list_(walls.links()),
        solid_(walls.solid()),
        setup_(setup),
        axes_(scalarAxes(problem_.grid.cells)),
        conditions_(setup.conditionsIn(problem_)),
        nextLinked_(list_.cells.begin()) {
    found_.values = valuesOfOwners(conditions_, setup.base, Units::of(problem_).velocity());
  }

  /// Chunks must come in the order of the list of links.
  std::vector<CellFlags> survey(const BlockChunk& chunk) {
    const BlockId block = flow_.forest.localId(flow_.forest.firstLocalOf(level_) + chunk.block);
    const Surroundings around(flow_, block);
    const std::optional<SolidLabels> labels =
        setup_.hasConductors ? std::optional(SolidLabels(problem_, chunk.cells.grown(1))) : std::nullopt;
    const CellInterval cells = flow_.forest.interval(block);
    const CellInterval inner = flow_.forest.trees().grown(cells, -1);
    const bool isLeaf = flow_.forest.isLeaf(block);
    const CellFlags fluid = fluidBit | (isLeaf ? fluidLeafBit : 0);

    std::vector<std::uint8_t> isSolid(chunk.cells.cellCount());
    solid_.pool()->read(chunk.block, chunk.cells, std::as_writable_bytes(std::span(isSolid)));
    std::vector<CellFlags> flags;
    flags.reserve(isSolid.size());
    chunk.cells.forEach([&](const Cell& cell) {
      const CellAddress address{slotOf(chunk.block), (cell - cells.min).as<int>()};
      const bool isLinked = nextLinked_ != list_.cells.end() && !precedes(address, nextLinked_->address);
      const Place place{cell, address, isLinked ? &*nextLinked_++ : nullptr, &around, labels ? &*labels : nullptr};
      if (isSolid[flags.size()] != 0) {
        flags.push_back(labels ? flagsOfSolid(place) : 0);
      } else if (!isLinked && inner.contains(cell) && (axes_ == 3 || problem_.periodic[2])) {
        flags.push_back(fluid | ((1 << 2 * axes_) - 1));
      } else {
        flags.push_back(fluid | surveySides(place, isLeaf, cells.size()));
      }
    });
    return flags;
  }

  ScalarSurvey take() { return std::move(found_); }

 private:
  using Beyond = Surroundings::Beyond;
  using Kind = ScalarLink::Kind;
  using Passage = ScalarLink::Passage;

  struct Place {
    Cell cell;
    CellAddress address;
    const LinkedCell* linked;
    const Surroundings* around;
    const SolidLabels* labels;  ///< Null without conductors.

    Cell next(int side) const { return cell + directionOfSide(side).as<std::int64_t>(); }
  };
  struct CutSide {
    Link link;
    Point normal;
  };

  CellFlags flagsOfSolid(const Place& place) const {
    const int label = (*place.labels)(place.cell);
    if (setup_.conductorIn(problem_, label - 1) == nullptr) return 0;
    CellFlags flags = conductorBit;
    for (int side = 0; side < 2 * axes_; ++side) {
      if (place.around->beyond(place.cell, side) == Beyond::nothing) continue;
      if ((*place.labels)(place.next(side)) == label) flags |= 1 << side;
    }
    return flags;
  }

  std::optional<CutSide> cutAt(const Place& place, int side) const {
    const int direction = directionIndex(directionOfSide(side));
    const LinkedCell* linked = place.linked;
    if (linked == nullptr || !holds(linked->directions, direction)) return std::nullopt;
    const int index = std::popcount(linked->directions & ((1U << direction) - 1));
    return CutSide{list_.links[linked->firstLink + index],
                   linked->firstNormal < 0 ? Point{} : list_.normals[linked->firstNormal + index].as<double>()};
  }

  CellFlags surveySides(const Place& place, bool isLeaf, const Cell& blockSize) {
    CellFlags flags = 0;
    const std::size_t firstLink = found_.links.size();
    for (int side = 0; side < 6; ++side) {
      const std::optional<CutSide> cut = cutAt(place, side);
      const Beyond beyond = place.around->beyond(place.cell, side);
      bool isOpen = !cut && beyond != Beyond::nothing && side < 2 * axes_;
      if (isLeaf && cut) addCut(place, side, *cut, beyond);
      if (isLeaf && !cut && beyond == Beyond::nothing) addFace(place, side, false);
      if (beyond == Beyond::finer) addFinerConductors(place, side);
      // The next block's stencils could not reach the ghost cell behind a block that is one cell thick.
      if (beyond == Beyond::coarser) isOpen = addCoarser(place, side, cut) && blockSize[side / 2] > 1;
      if (isOpen) flags |= 1 << side;
    }
    for (std::size_t i = firstLink; i < found_.links.size(); ++i) {
      const ScalarLink& link = found_.links[i].link;
      if (link.kind != Kind::nothing && link.kind != Kind::coarser) flags |= wallBit(link.side);
    }
    return flags;
  }

  Point pointAt(const Place& place, int side, double distance) const {
    return problem_.grid.center(place.cell) + directionOfSide(side).as<double>() * (distance * problem_.grid.spacing);
  }

  void addFace(const Place& place, int side, bool isLined) {
    const Face& face = problem_.faces[side];
    const Point position = pointAt(place, side, 0.5);
    ScalarLink link{.cell = place.address, .side = side, .weight = conditions_[side].value ? 2.0 : 1.0};
    if (face.type == FaceType::pressure || face.type == FaceType::outflow) link.passage = Passage::free;
    if (face.type == FaceType::velocity &&
        (face.velocity.variesInTime() || face.velocity(position, 0)[side / 2] != 0)) {
      link.passage = Passage::driven;
    }
    if (!isLined || link.passage == Passage::closed) addPrescribed(link, side, position);
  }

  void addCut(const Place& place, int side, const CutSide& cut, Beyond beyond) {
    if (cut.link.kind == LinkKind::openingBack) return;
    const int body = cut.link.body;
    const double fraction = cut.link.wallFraction;
    if (cut.link.kind == LinkKind::body && setup_.conductorIn(problem_, body) != nullptr) {
      if (beyond == Beyond::nothing) addFace(place, side, true);
      if (beyond == Beyond::sameLevel && side < 2 * axes_) addCutByConductor(place, side, body, fraction);
      return;
    }
    ScalarLink link{place.address, side};
    const std::size_t owner = domainFaces + (cut.link.kind == LinkKind::body ? 0 : problem_.bodies.size()) + body;
    if (cut.link.kind == LinkKind::openingFront) {
      link.passage = problem_.openings[body].kind == Opening::Kind::pressure ? Passage::free : Passage::driven;
    } else if (conditions_[owner].value) {
      link.weight = 1 / std::max(fraction, leastWallDistance);
    } else {
      // A unit of wall is crossed by |n| links along each axis, so giving each the area |n| sums to that unit.
      link.weight = cut.normal == Point{} ? 1 : std::abs(cut.normal[side / 2]);
    }
    addPrescribed(link, owner, pointAt(place, side, fraction));
  }

  void addPrescribed(ScalarLink link, std::size_t owner, const Point& position) {
    link.kind = conditions_[owner].value ? Kind::value : (conditions_[owner].flux ? Kind::flux : Kind::nothing);
    if (link.kind == Kind::nothing && link.passage == Passage::closed) return;
    link.place = found_.values.add(owner, position);
    found_.links.push_back({link, static_cast<std::int64_t>(owner)});
  }

  /// Of fluid and solid in series, over the fluid's for one cell.
  double resistance(int body, double inFluid, double inSolid) const {
    return inFluid + inSolid * setup_.scalar.diffusivity / setup_.conductorIn(problem_, body)->conductivity;
  }

  void addCutByConductor(const Place& place, int side, int body, double fraction) {
    const Cell next = place.next(side);
    if (const int label = (*place.labels)(next); label != 0) {
      addContact(place, side, {{level_, cellStoodFor(problem_, next)}, label - 1, 1, 1}, fraction);
      return;
    }
    const Shape& shape = *problem_.bodies[body].shape;
    const auto reach = [&](const Cell& from, const Cell& to) {
      return shape.firstHit(problem_.grid.center(from), problem_.grid.center(to)).value_or(SurfaceHit{0.5}).fraction;
    };
    const double inFluid = std::min(reach(place.cell, next) + reach(next, place.cell), 1.0);
    // Both ends must take the same flux, so neither may take it implicitly.
    const double weight = 1 / std::max(resistance(body, inFluid, 1 - inFluid), 0.5);
    found_.links.push_back({{.cell = place.address, .side = side, .kind = Kind::sheet, .weight = weight}});
  }

  void addContact(const Place& place, int side, const Surroundings::Neighbour& other, double inFluid) {
    if (setup_.conductorIn(problem_, other.body) == nullptr) return;
    const double weight =
        other.area / std::max(resistance(other.body, inFluid, other.distance - inFluid), leastWallDistance);
    found_.withConductors.push_back({found_.links.size(), {level_, place.cell}, other.at});
    found_.links.push_back({{.cell = place.address, .side = side, .kind = Kind::conductor, .weight = weight},
                            static_cast<std::int64_t>(domainFaces) + other.body});
  }

  void addFinerConductors(const Place& place, int side) {
    if (!setup_.hasConductors) return;
    for (const Surroundings::Neighbour& other : place.around->onOtherLevel(place.cell, side)) {
      addContact(place, side, other, 0.5);
    }
  }

  /// The staircases of two levels differ, so fluid passes only where both have it. Says whether it does.
  bool addCoarser(const Place& place, int side, const std::optional<CutSide>& cut) {
    const Surroundings::Neighbour other = place.around->onOtherLevel(place.cell, side).front();
    if (other.body < 0) {
      if (cut) return false;
      found_.withCoarser.push_back({found_.links.size(), {level_, place.cell}, other.at});
      found_.links.push_back({{.cell = place.address, .side = side, .kind = Kind::coarser}});
      return true;
    }
    if (!cut || (cut->link.kind == LinkKind::body && setup_.conductorIn(problem_, cut->link.body) != nullptr)) {
      addContact(place, side, other, cut ? static_cast<double>(cut->link.wallFraction) : 1);
    }
    if (const std::size_t owner = domainFaces + other.body; !cut && conditions_[owner].value) {
      addPrescribed({.cell = place.address, .side = side, .weight = 1}, owner, pointAt(place, side, 1));
    }
    return false;
  }

  const FlowLevels& flow_;
  int level_;
  const FlowProblem& problem_;
  const LinkList& list_;
  ForestField<std::uint8_t> solid_;
  const ScalarSetup& setup_;
  int axes_;
  std::vector<ScalarCondition> conditions_;
  std::vector<LinkedCell>::const_iterator nextLinked_;
  ScalarSurvey found_;
};

}  // namespace

ScalarSurvey surveyScalar(const FlowLevels& flow, int level, WallGeometry& walls, const ScalarSetup& setup,
                          ForestField<CellFlags>& flags) {
  ScalarSurveyor surveyor(flow, level, walls, setup);
  for (const BlockChunk& chunk : localChunks(flags.pool()->tiling())) {
    const std::vector<CellFlags> found = surveyor.survey(chunk);
    flags.pool()->write(chunk.block, chunk.cells, std::as_bytes(std::span(found)));
  }
  return surveyor.take();
}

}  // namespace coppice::lbm::detail
