#include "coppice/flow/scenario/turbulence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "coppice/flow/scenario/method.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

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

/// An eddy viscosity would only add to the friction of such a flow.
bool isLaminarDuct(const FlowCase& flowCase) {
  constexpr double transition = 2500;
  const std::optional<double> width = ductWidth(flowCase);
  return width && flowCase.units.referenceVelocity * *width < transition * flowCase.problem.viscosity;
}

/// With no body or inlet to stir up noise, the cumulant collision damps what the grid misses, and nothing else.
bool isEmptyBox(const FlowCase& flowCase) {
  const lbm::FlowProblem& problem = flowCase.problem;
  return problem.bodies.empty() && problem.openings.empty() && !problem.heat && !problem.usesPopulations() &&
         std::ranges::all_of(problem.faces, [](const lbm::Face& face) {
           return face.type == lbm::FaceType::wall || face.type == lbm::FaceType::slip;
         });
}

}  // namespace

void readTurbulence(const detail::Invocation& invocation, const Attempt& attempt, FlowCase& flowCase) {
  const Setting method = invocation.scenario["method"];
  const Log& log = invocation.log;
  lbm::FlowProblem& problem = flowCase.problem;
  const double velocity = flowCase.units.referenceVelocity;
  constexpr double largestResolved = 30;
  constexpr double largestWithoutNeed = 200;
  const double coarseReynolds = velocity * problem.grid.spacing / problem.viscosity;
  const double cellReynolds = coarseReynolds / (1 << flowCase.resolvingLevel);
  const bool unresolved = cellReynolds > largestResolved;
  const bool doesWithout =
      unresolved && cellReynolds <= largestWithoutNeed && (isLaminarDuct(flowCase) || isEmptyBox(flowCase));
  const Setting model = method["turbulence"].orElse("auto");
  if (model.choice({"auto", "smagorinsky", "none"}) == "auto") {
    const bool isNeeded = unresolved && (!doesWithout || attempt.isSturdy);
    model.replace(earlierChoice(invocation, "turbulence").value_or(isNeeded ? "smagorinsky" : "none"));
    flowCase.hasSturdierMethod |= doesWithout && model.text() == "none" && !attempt.isFinal();
    if (model.text() == "smagorinsky") {
      log.info(fmt::format(
          "note: the grid cannot resolve this flow (cell Reynolds number {:.3g}), so the Smagorinsky model is on",
          cellReynolds));
    }
  }
  const Setting constant = method["smagorinsky_constant"].orElse(0.1);
  if (constant.nonNegative() > 1) constant.refuse("must be at most 1; usual values are 0.1 to 0.2");
  problem.smagorinskyConstant = detail::lowerCase(model.text()) == "smagorinsky" ? constant.number() : 0;
  const bool needsSponge = coarseReynolds > largestResolved && (!doesWithout || problem.smagorinskyConstant > 0);
  problem.outflowViscosity = needsSponge ? velocity * problem.grid.spacing / 2 : 0;
  const bool frail = problem.collision == lbm::CollisionModel::trt && cellReynolds > largestSafeForTrt;
  if (unresolved || frail) warnOfInstability(method, cellReynolds, flowCase, log);
}

}  // namespace coppice::flow
