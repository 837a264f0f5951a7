#include "coppice/flow/scenario/method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "coppice/app/platform/restart.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/estimates/round_off.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"
#include "coppice/flow/scenario/faces.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using lbm::CollisionModel;
using lbm::Lattice;

template <class Choice>
Choice choose(const Setting& key, std::initializer_list<std::pair<std::string, Choice>> choices) {
  detail::Words words;
  for (const auto& choice : choices) words.push_back(choice.first);
  return std::ranges::find(choices, key.choice(words), &std::pair<std::string, Choice>::first)->second;
}

Lattice readLattice(const Setting& key) {
  return choose<Lattice>(key, {{"D3Q27", Lattice::d3q27}, {"D3Q19", Lattice::d3q19}, {"D2Q9", Lattice::d2q9}});
}

lbm::Precision readPrecision(const Setting& key) {
  using lbm::Precision;
  return choose<Precision>(key, {{"fp32", Precision::fp32}, {"fp64", Precision::fp64}, {"fp16", Precision::fp16}});
}

Scheme readCollisionAndLattice(const Setting& method, int dimensions, bool porous) {
  Scheme scheme;
  const Setting collision = method["collision"].orElse("auto");
  const Setting lattice = method["lattice"];
  if (collision.choice({"auto", "cumulant", "trt", "bgk", "mrt"}) == "auto") {
    scheme.isCollisionOpen = !porous && !lattice.exists() && !method["storage"].exists();
    collision.replace(porous || (lattice.exists() && readLattice(lattice) == Lattice::d3q19) ? "trt" : "cumulant");
  }
  scheme.collision = choose<CollisionModel>(collision, {{"cumulant", CollisionModel::cumulant},
                                                        {"trt", CollisionModel::trt},
                                                        {"bgk", CollisionModel::bgk},
                                                        {"mrt", CollisionModel::mrt}});
  const bool flat = dimensions == 2;
  const bool usesPopulations = scheme.collision != CollisionModel::cumulant;
  const char* const smallest = flat ? "D2Q9" : "D3Q19";
  scheme.lattice = readLattice(lattice.orElse(usesPopulations ? smallest : "D3Q27"));
  if (scheme.lattice == Lattice::d2q9 && !flat) {
    lattice.refuse(R"(= "D2Q9" needs a 2-D run, whose vectors have two numbers)");
  }
  if (usesPopulations) return scheme;
  if (scheme.lattice == Lattice::d3q19) {
    lattice.refuse(R"(= "D3Q19" does not suit the collision "cumulant"; use "D3Q27", or "trt", "bgk" or "mrt")");
  }
  // One cell deep and periodic, D3Q27 is D2Q9.
  scheme.lattice = Lattice::d3q27;
  return scheme;
}

/// Whether a stream from a face has room to pass the bodies.
bool isOpenStream(const FlowSetup& setup) {
  return std::ranges::any_of(inletsOf(setup), [&](const Inlet& inlet) {
    if (!inlet.face || inlet.flow.isZero()) return false;
    constexpr double leastRoom = 0.8;
    const std::vector<double> shares = obstacleShares(setup, *inlet.face / 2);
    return shares.size() == setup.bodies.size() && 1 - std::accumulate(shares.begin(), shares.end(), 0.0) > leastRoom;
  });
}

/// Whether a zone's shear layers, which are √K thick, are thinner than a cell. Beside such a layer, the cumulant
/// collision's velocity zigzags (Ginzburg, Silva and Talon 2015).
bool hasTightZone(const lbm::FlowProblem& problem) {
  return std::ranges::any_of(problem.zones, [&](const lbm::Zone& zone) {
    const Point& inverse = zone.inversePermeability;
    return std::max({inverse.x, inverse.y, inverse.z}) * std::pow(problem.grid.spacing, 2) > 1;
  });
}

/// The cumulant collision lets walls slip by an amount that depends on the time step. That shows where the viscosity
/// rules a gap of few cells, and there TRT, which has no such error, is stable.
bool suitsTrt(const FlowSetup& setup, const Units& units) {
  constexpr double mostCells = 24;
  const lbm::FlowProblem& problem = setup.problem;
  const double cellReynolds = units.largestSpeed * problem.grid.spacing / problem.viscosity;
  // Beyond half of that, TRT's pressure faces brake the fluid that enters through them.
  const bool entersByPressure = std::ranges::any_of(problem.faces, isOpen, &lbm::Face::type) && inletsOf(setup).empty();
  const double largest = entersByPressure ? largestSafeForTrt / 2 : largestSafeForTrt;
  double smallest = std::min(setup.pores.size, std::sqrt(leastPermeability(setup)));
  for (const BodyReference& body : setup.bodies) {
    for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
      smallest = std::min(smallest, body.bounds.max[axis] - body.bounds.min[axis]);
    }
  }
  const bool isCoarse = smallest <= mostCells * problem.grid.spacing && !isOpenStream(setup);
  // With a rheology, the cumulant collision loses some percent of the flow where an inlet meets a wall.
  const bool isFedDuct =
      ductWidth(setup) && std::ranges::count(problem.faces, lbm::FaceType::velocity, &lbm::Face::type) > 0;
  const bool gains = (!setup.refine.refines() && (problem.rheology ? isFedDuct : isCoarse)) ||
                     (!problem.rheology && hasTightZone(problem));
  return cellReynolds > 0 && cellReynolds < largest && gains && problem.precision != lbm::Precision::fp16 &&
         !problem.hasWallModel();
}

/// Behind a tight zone, the velocity on the lattice is so much smaller than the change of density that the round-off of
/// that shows in it. This is its share.
double noiseOfSeepage(const ScheduledFlow& flow) {
  const lbm::FlowProblem& problem = flow.problem;
  const double speed = flow.units.referenceVelocity * problem.timeStep / problem.grid.spacing;
  if (!hasPorousZone(problem) || speed == 0) return 0;
  return std::numeric_limits<float>::epsilon() *
         compressionBy(estimateDrive(flow, flow.timeAt(flow.steps)).pressure, problem) / speed;
}

}  // namespace

std::optional<std::string> earlierChoice(const detail::Invocation& invocation, const char* key) {
  const detail::Value* const method = invocation.restart ? invocation.restart->scenario().find("method") : nullptr;
  const detail::Value* const choice = method != nullptr ? method->find(key) : nullptr;
  const std::string* const name = choice != nullptr ? std::get_if<std::string>(&choice->scalar) : nullptr;
  return name != nullptr ? std::optional(*name) : std::nullopt;
}

Scheme readScheme(const Setting& method, int dimensions, bool porous) {
  using lbm::Storage;
  using lbm::WallScheme;
  Scheme scheme = readCollisionAndLattice(method, dimensions, porous);
  scheme.reducedPressure = method["reduced_pressure"].orElse(true, false).flag();
  if (method["precision"].exists()) scheme.precision = readPrecision(method["precision"]);
  scheme.walls = choose<WallScheme>(method["walls"].orElse("interpolated"),
                                    {{"interpolated", WallScheme::interpolated}, {"halfway", WallScheme::halfway}});
  if (scheme.collision == CollisionModel::trt || method["magic_number"].exists()) {
    // 1/8 makes the flow between the flat sides of voxels exact.
    scheme.magicNumber = method["magic_number"].orElse(porous ? 0.125 : scheme.magicNumber).positive();
  }
  scheme.storage = choose<Storage>(method["storage"].orElse("auto"), {{"auto", Storage::automatic},
                                                                      {"all_cells", Storage::allCells},
                                                                      {"fluid_cells", Storage::fluidCells},
                                                                      {"compact", Storage::compact}});
  if (scheme.storage == Storage::compact && scheme.collision != CollisionModel::cumulant) {
    method["storage"].refuse(R"(= "compact" needs the collision "cumulant"; populations always have one copy)");
  }
  if (scheme.storage == Storage::fluidCells && scheme.collision == CollisionModel::cumulant) {
    method["storage"].refuse(R"(= "fluid_cells" needs the collision "trt", "bgk" or "mrt")");
  }
  return scheme;
}

lbm::FlowProblem withScheme(lbm::FlowProblem problem, const Scheme& scheme) {
  problem.collision = scheme.collision;
  problem.lattice = scheme.lattice;
  problem.reducedPressure = scheme.reducedPressure;
  problem.precision = scheme.precision;
  problem.walls = scheme.walls;
  problem.magicNumber = scheme.magicNumber;
  problem.storage = scheme.storage;
  return problem;
}

std::optional<Scheme> gentlerScheme(const detail::Invocation& invocation, const Attempt& attempt,
                                    const FlowSetup& setup, const Units& units) {
  if (!setup.isCollisionOpen) return std::nullopt;
  const bool suits = suitsTrt(setup, units) && !attempt.isSturdy;
  if (earlierChoice(invocation, "collision").value_or(suits ? "trt" : "cumulant") != "trt") return std::nullopt;
  const Setting method = invocation.scenario["method"];
  method["collision"].replace("trt");
  method["lattice"].replace(setup.domain.dimensions == 2 ? "D2Q9" : "D3Q19");
  return readScheme(method, setup.domain.dimensions, false);
}

lbm::Precision choosePrecision(const Setting& method, const ScheduledFlow& flow, const Log& log) {
  const lbm::FlowProblem& problem = flow.problem;
  // A velocity stalls where its gain in a step, the distance to its end over the settling time, is rounded away.
  const double settlingSteps = viscousTime(flow) / problem.timeStep;
  const double shortfall = settlingSteps * std::numeric_limits<float>::epsilon() / 4;
  const double tolerated = flow.steady ? std::max(flow.steady->tolerance, 1e-3) : 5e-3;
  const bool stalls = shortfall > tolerated && static_cast<double>(flow.steps) > settlingSteps &&
                      problem.smagorinskyConstant == 0 && isDrivenThrough(flow);
  // A steady test takes changes above the usual round-off for those of the flow.
  const bool isNoisy = noiseOfSeepage(flow) > (flow.steady ? roundOffNoise({}) : 1e-3);
  const Setting key = method["precision"];
  const bool isGiven = key.exists();
  const lbm::Precision precision = readPrecision(key.orElse(stalls || isNoisy ? "fp64" : "fp32"));
  if (!stalls || (isGiven && precision != lbm::Precision::fp32)) return precision;
  const std::string fault = fmt::format(
      "the flow settles so slowly that round-off in fp32 may stop it {:.2g}% short of its end", 100 * shortfall);
  if (precision == lbm::Precision::fp64) {
    log.info(fmt::format("note: {}, so it runs in fp64", fault));
  } else {
    log.warning(key.about(fmt::format(R"(is too coarse: {}; use "fp64")", fault)));
  }
  return precision;
}

}  // namespace coppice::flow
