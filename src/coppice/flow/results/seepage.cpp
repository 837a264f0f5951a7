#include "coppice/flow/results/seepage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "coppice/field/detail/chunks.hpp"
#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

constexpr double darcy = 9.869233e-13;  // m²

/// Whether nearly all fluid moves more slowly than `slowest` across a direction.
bool isParallel(const lbm::FlowPlan& plan, const CellData& velocity, const Point& direction, double slowest) {
  std::int64_t crossing = 0;
  for (const int block : plan.forest.localBlocks({.leavesOnly = true})) {
    for (const CellInterval& cells : detail::chunksOf(plan.forest.interval(plan.forest.localId(block)))) {
      const std::vector<double> u = velocity.readAsDouble(block, cells);
      for (std::size_t i = 0; i < u.size(); i += 3) {
        if (magnitude(cross(Point{u[i], u[i + 1], u[i + 2]}, direction)) > slowest) ++crossing;
      }
    }
  }
  return 20 * plan.forest.communicator().allReduce(crossing, std::plus{}) < plan.fluidCells;
}

/// From a cell over the length √(k / porosity), which is a slit's width over √12. Between smooth walls the error is of
/// second order, and that of the slit. On voxels it is that of walls which are out of place by 3% of a cell.
double gridErrorOf(const Seepage& seepage, const FlowCase& flowCase) {
  const double cell = std::ldexp(flowCase.domain.grid.spacing, -flowCase.resolvingLevel);
  const double coarseness = cell / std::sqrt(std::abs(seepage.permeability) / seepage.porosity);
  return flowCase.hasVoxels() ? 0.05 * coarseness : coarseness * coarseness / 6;
}

}  // namespace

std::optional<Seepage> measureSeepage(const FlowCase& flowCase, const lbm::FlowPlan& plan, lbm::Flow& flow) {
  const lbm::FlowProblem& problem = flowCase.problem;
  const Point gradient = drivingGradient(problem, flowCase.domain, flowCase.timeAt(flow.stepCount()));
  if (gradient == Point{} || !isDrivenThrough(flowCase)) return std::nullopt;
  if (problem.rheology || hasDrivingZone(problem) || hasPorousZone(problem)) return std::nullopt;
  const Point mean = flow.totals().meanVelocity;
  const double porosity = plan.fluidVolume / product(problem.grid.cells.as<double>());
  const double poreSize = std::min(flowCase.pores.size, flowCase.domain.longestSide());
  Seepage seepage{.porosity = porosity,
                  .permeability = problem.density * problem.viscosity * dot(mean, gradient) / dot(gradient, gradient),
                  .reynolds = magnitude(mean) / porosity * poreSize / problem.viscosity};
  seepage.uncertainty = gridErrorOf(seepage, flowCase);
  if (seepage.reynolds <= 1) return seepage;
  // Inertia acts only through the motion across the stream, which a laminar flow in a straight duct lacks.
  const bool isModelled = problem.smagorinskyConstant > 0 || problem.hasWallModel();
  seepage.isDarcys = !isModelled && isParallel(plan, flow.cellData(lbm::Quantity::velocity), mean / magnitude(mean),
                                               problem.viscosity / poreSize);
  if (!seepage.isDarcys && std::ranges::all_of(flowCase.bodies, &BodyReference::isHollow)) return std::nullopt;
  return seepage;
}

void summarizeSeepage(const Seepage& seepage, detail::Value& summary) {
  summary.set("porosity", seepage.porosity);
  summary.set(seepage.isDarcys ? "permeability" : "apparent_permeability", seepage.permeability);
  if (seepage.isDarcys) summary.set("permeability_darcy", seepage.permeability / darcy);
  if (seepage.isDarcys) summary.set("permeability_uncertainty", seepage.uncertainty);
  summary.set("pore_reynolds", seepage.reynolds);
}

void announceSeepage(const FlowCase& flowCase, const Seepage& seepage, bool converged, const Log& log) {
  if (seepage.isDarcys) {
    log.info(fmt::format(
        "porosity: {:.4g}; permeability: {:.5g} m² = {:.5g} darcy{} (dynamic viscosity × mean velocity over "
        "the whole section, solid included, ÷ driving pressure gradient); the grid's error is estimated at up to "
        "{:.2g}%",
        seepage.porosity, seepage.permeability, seepage.permeability / darcy, converged ? "" : ", not converged",
        100 * seepage.uncertainty));
    return;
  }
  const std::string text = fmt::format(
      "the pore Reynolds number is {:.3g}, so the flow is not creeping, and Darcy's law does not hold; for a "
      "permeability, drive it at least {:.2g} times more gently",
      seepage.reynolds, 10 * seepage.reynolds);
  if (flowCase.hasVoxels()) {
    log.warning(text);
  } else {
    log.info("note: " + text);
  }
}

}  // namespace coppice::flow
