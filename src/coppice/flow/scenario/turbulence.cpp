#include "coppice/flow/scenario/turbulence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/scenario/method.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

void warnOfInstability(const Setting& method, double cellReynolds, bool modelled, const ScheduledFlow& flow,
                       const Log& log) {
  const lbm::FlowProblem& problem = flow.problem;
  constexpr double largestSafeWithoutModel = 1000;
  if (!problem.usesPopulations() && (modelled || cellReynolds <= largestSafeWithoutModel)) return;
  const std::string cause = fmt::format(
      "is likely to turn noisy or diverge at a cell Reynolds number of {:.3g}, where the relaxation time is 0.5 + "
      "{:.2g}",
      cellReynolds, flow.relaxationTimeOf(flow.resolvingLevel) - 0.5);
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
bool isLaminarDuct(const ScheduledFlow& flow) {
  constexpr double transition = 2500;
  const std::optional<double> width = ductWidth(flow);
  return width && flow.units.referenceVelocity * *width < transition * flow.problem.viscosity;
}

/// With no body or inlet to stir up noise, the cumulant collision damps what the grid misses, and nothing else.
bool isEmptyBox(const ScheduledFlow& flow) {
  const lbm::FlowProblem& problem = flow.problem;
  return problem.bodies.empty() && problem.openings.empty() && problem.allScalars().empty() &&
         !problem.usesPopulations() && std::ranges::all_of(problem.faces, [](const lbm::Face& face) {
           return face.type == lbm::FaceType::wall || face.type == lbm::FaceType::slip;
         });
}

}  // namespace

Turbulence readTurbulence(const detail::Invocation& invocation, const Attempt& attempt, const ScheduledFlow& flow) {
  const Setting method = invocation.scenario["method"];
  const Log& log = invocation.log;
  const lbm::FlowProblem& problem = flow.problem;
  const double velocity = flow.units.referenceVelocity;
  constexpr double largestResolved = 30;
  constexpr double largestWithoutNeed = 200;
  const double coarseReynolds = velocity * problem.grid.spacing / problem.viscosity;
  const double cellReynolds = coarseReynolds / (1 << flow.resolvingLevel);
  const bool unresolved = cellReynolds > largestResolved;
  const bool doesWithout =
      unresolved && cellReynolds <= largestWithoutNeed && (isLaminarDuct(flow) || isEmptyBox(flow));
  Turbulence turbulence;
  const Setting model = method["turbulence"].orElse("auto");
  if (model.choice({"auto", "smagorinsky", "qr", "none"}) == "auto") {
    const bool isNeeded = unresolved && (!doesWithout || attempt.isSturdy);
    // The QR model has no effect on a plane flow.
    const char* const usual =
        problem.grid.cells.z == 1 || attempt.isSturdy || problem.usesPopulations() ? "smagorinsky" : "qr";
    model.replace(earlierChoice(invocation, "turbulence").value_or(isNeeded ? usual : "none"));
    turbulence.hasSturdierChoice =
        (model.text() == "qr" || (doesWithout && model.text() == "none")) && !attempt.isFinal();
    if (model.text() != "none") {
      log.info(
          fmt::format("note: the grid cannot resolve this flow (cell Reynolds number {:.3g}), so the {} model is on",
                      cellReynolds, model.text() == "qr" ? "QR subgrid" : "Smagorinsky"));
    }
  }
  const Setting constant = method["smagorinsky_constant"].orElse(0.1);
  if (constant.nonNegative() > 1) constant.refuse("must be at most 1; usual values are 0.1 to 0.2");
  turbulence.smagorinskyConstant = detail::lowerCase(model.text()) != "none" ? constant.number() : 0;
  if (detail::lowerCase(model.text()) == "qr") turbulence.model = lbm::SubgridModel::qr;
  const bool modelled = turbulence.smagorinskyConstant > 0;
  const bool needsSponge = coarseReynolds > largestResolved && (!doesWithout || modelled);
  turbulence.outflowViscosity = needsSponge ? velocity * problem.grid.spacing / 2 : 0;
  const bool frail = problem.collision == lbm::CollisionModel::trt && cellReynolds > largestSafeForTrt;
  if (unresolved || frail) warnOfInstability(method, cellReynolds, modelled, flow, log);
  return turbulence;
}

}  // namespace coppice::flow
