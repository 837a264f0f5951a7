#include "method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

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

void readCollisionAndLattice(const Setting& method, bool porous, FlowCase& flowCase) {
  lbm::FlowProblem& problem = flowCase.problem;
  const Setting collision = method["collision"].orElse("auto");
  const Setting lattice = method["lattice"];
  if (collision.choice({"auto", "cumulant", "trt", "bgk", "mrt"}) == "auto") {
    collision.replace(porous || (lattice.exists() && readLattice(lattice) == Lattice::d3q19) ? "trt" : "cumulant");
  }
  problem.collision = choose<CollisionModel>(collision, {{"cumulant", CollisionModel::cumulant},
                                                         {"trt", CollisionModel::trt},
                                                         {"bgk", CollisionModel::bgk},
                                                         {"mrt", CollisionModel::mrt}});
  const bool flat = flowCase.domain.dimensions == 2;
  const char* const smallest = flat ? "D2Q9" : "D3Q19";
  problem.lattice = readLattice(lattice.orElse(problem.usesPopulations() ? smallest : "D3Q27"));
  if (problem.lattice == Lattice::d2q9 && !flat) {
    lattice.refuse(R"(= "D2Q9" needs a 2-D run, whose vectors have two numbers)");
  }
  if (problem.usesPopulations()) return;
  if (problem.lattice == Lattice::d3q19) {
    lattice.refuse(R"(= "D3Q19" does not suit the collision "cumulant"; use "D3Q27", or "trt", "bgk" or "mrt")");
  }
  // One cell deep and periodic, D3Q27 is D2Q9.
  problem.lattice = Lattice::d3q27;
}

void warnOfInstability(const Setting& method, double cellReynolds, const FlowCase& flowCase, const Log& log) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const bool modelled = problem.smagorinskyConstant > 0;
  constexpr double largestSafeWithoutModel = 1000;
  if (!problem.usesPopulations() && (modelled || cellReynolds <= largestSafeWithoutModel)) return;
  const std::string cause = fmt::format(
      "is likely to turn noisy or diverge at a cell Reynolds number of {:.3g}, where the relaxation time is 0.5 + "
      "{:.2g}",
      cellReynolds, flowCase.relaxationTimeOf(flowCase.resolvingLevel) - 0.5);
  if (problem.usesPopulations()) {
    log.warning(method["collision"].about(
        fmt::format(R"(= {} {}; use collision = "cumulant" with lattice = "D3Q27"{}, or a finer "domain.spacing")",
                    method["collision"].shown(), cause, modelled ? "" : R"( and turbulence = "smagorinsky")")));
  } else {
    log.warning(method["turbulence"].about(fmt::format(
        R"(gives no eddy viscosity, so the flow {}; use turbulence = "smagorinsky" with smagorinsky_constant = 0.1)",
        cause)));
  }
}

}  // namespace

void readScheme(const Setting& method, bool porous, FlowCase& flowCase) {
  using lbm::Precision;
  using lbm::Storage;
  using lbm::WallScheme;
  lbm::FlowProblem& problem = flowCase.problem;
  readCollisionAndLattice(method, porous, flowCase);
  problem.precision =
      choose<Precision>(method["precision"].orElse("fp32"),
                        {{"fp32", Precision::fp32}, {"fp64", Precision::fp64}, {"fp16", Precision::fp16}});
  problem.walls = choose<WallScheme>(method["walls"].orElse("interpolated"),
                                     {{"interpolated", WallScheme::interpolated}, {"halfway", WallScheme::halfway}});
  if (problem.collision == CollisionModel::trt || method["magic_number"].exists()) {
    problem.magicNumber = method["magic_number"].orElse(problem.magicNumber).positive();
  }
  problem.storage = choose<Storage>(method["storage"].orElse("auto"), {{"auto", Storage::automatic},
                                                                       {"all_cells", Storage::allCells},
                                                                       {"fluid_cells", Storage::fluidCells},
                                                                       {"compact", Storage::compact}});
  if (problem.storage == Storage::compact && problem.usesPopulations()) {
    method["storage"].refuse(R"(= "compact" needs the collision "cumulant"; populations always have one copy)");
  }
  if (problem.storage == Storage::fluidCells && !problem.usesPopulations()) {
    method["storage"].refuse(R"(= "fluid_cells" needs the collision "trt", "bgk" or "mrt")");
  }
}

double roundOffNoise(const lbm::FlowProblem& problem) {
  constexpr double quanta = 30;
  if (problem.precision == lbm::Precision::fp16) return quanta / (1 << 15);
  return quanta * (problem.precision == lbm::Precision::fp64 ? std::numeric_limits<double>::epsilon()
                                                             : std::numeric_limits<float>::epsilon());
}

void readTurbulence(const Setting& method, const Log& log, FlowCase& flowCase) {
  lbm::FlowProblem& problem = flowCase.problem;
  const double velocity = flowCase.units.referenceVelocity;
  constexpr double largestResolved = 30;
  const double coarseReynolds = velocity * problem.grid.spacing / problem.viscosity;
  const double cellReynolds = coarseReynolds / (1 << flowCase.resolvingLevel);
  const bool unresolved = cellReynolds > largestResolved;
  const Setting model = method["turbulence"].orElse("auto");
  if (model.choice({"auto", "smagorinsky", "none"}) == "auto") {
    model.replace(unresolved ? "smagorinsky" : "none");
    if (unresolved) {
      log.info(fmt::format(
          "note: the grid cannot resolve this flow (cell Reynolds number {:.3g}), so the Smagorinsky model is on",
          cellReynolds));
    }
  }
  const Setting constant = method["smagorinsky_constant"].orElse(0.1);
  if (constant.nonNegative() > 1) constant.refuse("must be at most 1; usual values are 0.1 to 0.2");
  problem.smagorinskyConstant = detail::lowerCase(model.text()) == "smagorinsky" ? constant.number() : 0;
  problem.outflowViscosity = coarseReynolds > largestResolved ? velocity * problem.grid.spacing / 2 : 0;
  // TRT barely damps its odd moments, and gives way sooner at the corners of an inlet.
  constexpr double largestSafeForTrt = 10;
  const bool frail = problem.collision == lbm::CollisionModel::trt && cellReynolds > largestSafeForTrt;
  if (unresolved || frail) warnOfInstability(method, cellReynolds, flowCase, log);
}

}  // namespace coppice::flow
