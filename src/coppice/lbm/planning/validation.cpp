#include "coppice/lbm/planning/validation.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "coppice/core/error.hpp"
#include "coppice/lbm/populations/own_physics.hpp"

namespace coppice::lbm::detail {

void validate(const FlowProblem& problem) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw UsageError(std::string("a flow problem needs ") + what);
  };
  const auto positive = [](double value) { return std::isfinite(value) && value > 0; };
  constexpr std::int64_t longest = std::int64_t{1} << 30;
  require(CellInterval{{1, 1, 1}, {longest, longest, longest}}.contains(problem.grid.cells),
          "1 to 2^30 cells along each axis");
  require(positive(problem.grid.spacing), "a positive spacing");
  require(positive(problem.timeStep), "a positive time step");
  require(positive(problem.density), "a positive density");
  require(positive(problem.viscosity), "a positive viscosity");
  require(problem.smagorinskyConstant >= 0, "a Smagorinsky constant of 0 or more");
  require(positive(problem.magicNumber), "a positive magic number");
  require(problem.lattice != Lattice::d2q9 || (problem.grid.cells.z == 1 && problem.periodic[2]),
          "one periodic cell along z for D2Q9");
  require(problem.lattice != Lattice::d3q19 || problem.usesPopulations(),
          "another lattice than D3Q19 for the cumulant collision");
  if (const auto& own = problem.ownCollision) {
    require(own->lattice == problem.lattice && own->precision == computedIn(problem.precision),
            "the lattice and precision of its own collision");
  }
  for (const Body& body : problem.bodies) {
    require(!body.ownBoundary ||
                (problem.usesPopulations() && body.ownBoundary->precision == computedIn(problem.precision)),
            "a collision on populations for a boundary of its own, and the precision of that boundary");
  }
  for (const Opening& opening : problem.openings) {
    if (!opening.windkessel) continue;
    const auto& [proximal, distal, compliance, initial] = *opening.windkessel;
    require(opening.kind == Opening::Kind::pressure && std::min({proximal, distal, compliance}) >= 0,
            "a pressure for an opening with a Windkessel, whose resistances and compliance are 0 or more");
  }
  require(!problem.ownCollision || (!problem.rheology && problem.zones.empty()),
          "no rheology and no zones with a collision of its own");
  if (const auto& rheology = problem.rheology) {
    const double slow = 1e-6 / problem.timeStep;
    require(rheology->viscousStress && rheology->yieldStress >= 0 && std::isfinite(rheology->yieldStress) &&
                positive(rheology->viscousStress(slow)),
            "a yield stress of 0 or more, and a positive viscous stress");
  }
  for (const Zone& zone : problem.zones) {
    const auto resists = [](const Point& p) { return std::isfinite(dot(p, p)) && std::min({p.x, p.y, p.z}) >= 0; };
    require(resists(zone.inversePermeability) && resists(zone.inertialResistance),
            "finite resistances of 0 or more in each zone");
  }
  for (const Criterion& criterion : problem.refinement.criteria) {
    require(positive(criterion.threshold), "a positive threshold for each criterion");
    require(criterion.kind != Criterion::Kind::function || criterion.function, "the function of its criterion");
  }
  require(std::ranges::all_of(problem.refinement.regions,
                              [](const RefinedRegion& region) { return region.overlaps != nullptr; }),
          "the extent of each refined region");
  require(problem.storage != Storage::compact || (!problem.usesPopulations() && problem.refinement.finestLevel() == 0),
          "the cumulant collision and no refinement for compact storage");
  for (int face = 0; face < 6; ++face) {
    require(!problem.modelsFace(face) || !problem.usesPopulations(), "the cumulant collision for a face's wall model");
    require(problem.faces[face].roughness >= 0, "a roughness of 0 or more");
  }
  require(std::ranges::all_of(problem.bodies, [](const Body& body) { return body.roughness >= 0; }),
          "a roughness of 0 or more");
  require(!problem.ownCollision || !problem.hasWallModel(), "no wall model with a collision of its own");
  require(problem.rampTime >= 0, "a ramp time of 0 or more");
  require(problem.bodies.size() <= FlowProblem::maxBodies, "at most 65535 bodies");
  require(std::ranges::all_of(problem.bodies, [](const Body& body) { return body.shape != nullptr; }),
          "a shape for each body");
}

}  // namespace coppice::lbm::detail
