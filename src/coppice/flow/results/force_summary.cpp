#include "coppice/flow/results/force_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "coppice/flow/estimates/time_scales.hpp"

namespace coppice::flow {
namespace {

using detail::Value;

Value summarizeMeans(const std::optional<ForceRecord::Summary>& means, Value entries) {
  for (std::size_t k = 0; k < coefficientNames.size(); ++k) {
    Value& entry = entries.set(coefficientNames.at(k), {});
    if (!means) continue;
    const auto& [mean, min, max, uncertainty] = means->of.at(k);
    entry = Value::table({{"mean", mean},
                          {"min", min},
                          {"max", max},
                          {"uncertainty", uncertainty},
                          {"settled", means->trend == ForceRecord::Trend::settled}});
  }
  return entries;
}

Value summarizeBody(const FlowCase& flowCase, const Account& account, double coarseCells, const FinalState& state,
                    const std::optional<ForceRecord::Summary>& means) {
  const detail::Domain& domain = flowCase.domain;
  const std::size_t body = account.body;
  const lbm::BodyLoad& load = state.loads.at(body);
  const Coefficients last = coefficientsOf(account, flowCase, load);
  Value entries =
      summarizeMeans(means, Value::table({{"volume", coarseCells * std::pow(domain.grid.spacing, domain.dimensions)},
                                          {"force", Value::vector(load.force / domain.depth())},
                                          {"torque", Value::vector(load.torque / domain.depth())},
                                          {"drag_coefficient", last[drag]},
                                          {"lift_coefficient", last[lift]}}));
  Value& strouhal = entries.set("strouhal", {});
  if (means && means->strouhal) strouhal.scalar = *means->strouhal;
  Value& blockage = entries.set("blockage_ratio", {});
  if (!flowCase.bodies[body].isHollow) blockage.scalar = flowCase.bodies[body].blockage;
  if (state.heat && flowCase.problem.bodies[body].conductor && coarseCells > 0)
    entries.set("mean_temperature", state.heat->bodyTemperatures.at(body));
  return entries;
}

/// Why the grid is too coarse to trust the drag, or nothing.
std::string doubtOfGrid(const FlowCase& flowCase, const ForceRecord& forces) {
  const double spacing = flowCase.resolvingSpacing();
  const bool isTurbulent = flowCase.tunnel ? flowCase.problem.smagorinskyConstant > 0 : flowCase.problem.hasWallModel();
  double width = 0;
  for (const BodyReference& body : flowCase.bodies) {
    if (body.velocity > 0) width = std::max(width, body.width);
  }
  const double trusted = flowCase.tunnel ? flowCase.tunnel->trustedSpacing : width / fewestCellsAcross;
  if (isTurbulent && spacing > trusted && trusted > 0)
    return fmt::format("its cells are {:.2g} m, and this turbulent flow needs {:.2g} m or less", spacing, trusted);
  const std::optional<double> change = flowCase.tunnel ? forces.gridChange() : std::nullopt;
  const auto total = change ? forces.summary(forces.accounts().size() - 1) : std::nullopt;
  // With an error of the second order, a third of the change is left.
  constexpr double largestChange = 0.3;
  return change && total && std::abs(*change) > largestChange * std::abs(total->of[drag].mean)
             ? "the drag still changes with it"
             : "";
}

std::string meanText(const Statistics& statistics) {
  return fmt::format("{:.4g}{}", statistics.mean,
                     std::isfinite(statistics.uncertainty) ? fmt::format(" ± {:.2g}", statistics.uncertainty) : "");
}

std::string sinceText(const FlowCase& flowCase, const ForceRecord::Summary& means) {
  return fmt::format("mean coefficient {} since {:.4g} s{}", meanText(means.of[drag]),
                     flowCase.timeAt(flowCase.averageFromStep),
                     means.trend == ForceRecord::Trend::settled ? "" : ", not settled");
}

std::string forceText(const FlowCase& flowCase, std::size_t body, const FinalState& state, const ForceRecord& forces) {
  const detail::Domain& domain = flowCase.domain;
  const lbm::BodyLoad& load = state.loads.at(body);
  const std::string& name = flowCase.bodies.at(body).name;
  const Point force = load.force / domain.depth();
  const char* const unit = domain.dimensions == 2 ? "N/m" : "N";
  if (flowCase.bodies[body].velocity == 0) {
    const std::array components{force.x, force.y, force.z};
    return fmt::format("force on {}: ({:.4g}) {}", name,
                       fmt::join(std::span(components).first(domain.dimensions), ", "), unit);
  }
  std::string text = fmt::format("drag on {}: {:.4g} {}", name, dot(force, flowCase.wind.direction), unit);
  const auto means = forces.summary(body);
  if (!means) return text;
  text += fmt::format(", coefficient {:.4g}", coefficientsOf(forces.accounts()[body], flowCase, load)[drag]);
  return state.step <= flowCase.averageFromStep ? text : text + " at the end; " + sinceText(flowCase, *means);
}

/// In a tunnel, only means count.
std::string tunnelText(const FlowCase& flowCase, const Account& account, const ForceRecord::Summary& means) {
  const double unit = flowCase.problem.density * account.velocity * account.velocity / 2 * account.area;
  const bool isOfAll = account.kind == Account::Kind::total && flowCase.bodies.size() > 1;
  return fmt::format("drag on {}: {:.4g} N, {}", isOfAll ? "all bodies" : flowCase.bodies[account.body].name,
                     means.of[drag].mean * unit, sinceText(flowCase, means));
}

void announceTotal(const FlowCase& flowCase, const ForceRecord& forces, const std::string& doubt, const Log& log) {
  const Account& total = forces.accounts().back();
  const auto means = forces.summary(forces.accounts().size() - 1);
  if (!means) return;
  const std::optional<double> change = forces.gridChange();
  log.info(tunnelText(flowCase, total, *means) +
           (change ? fmt::format(", {:+.2g} from a grid twice as coarse", *change) : "") + doubt);
  detail::Words others;
  for (std::size_t k = lift; k < coefficientNames.size(); ++k)
    others.push_back(fmt::format("{} {}", coefficientNames.at(k), meanText(means->of.at(k))));
  log.info(fmt::format("on {:.4g} m² and {:.4g} m: {}", total.area, total.chord, fmt::join(others, ", ")));
}

/// Of the first body whose force has a trend. A run that ended as steady is judged by its last state.
void warnOfTrend(const FlowCase& flowCase, const FinalState& state, const ForceRecord& forces, const Log& log) {
  // Nobody expects means of a trial that ends before the sound has crossed the domain.
  if (state.converged.value_or(false) || static_cast<double>(state.step) < soundCrossingSteps(flowCase.domain)) return;
  for (std::size_t body = 0; body < flowCase.bodies.size(); ++body) {
    const auto means = forces.summary(body);
    if (!means || means->trend == ForceRecord::Trend::settled) continue;
    log.warning(fmt::format(
        R"(the force on {} has not settled: {} since {:.4g} s, so its mean is not yet that of the developed flow. )"
        R"(For that, run longer, with a later "run.average_from")",
        detail::inQuotes(flowCase.bodies[body].name),
        means->trend == ForceRecord::Trend::grows ? "its swings have kept growing" : "it has kept drifting",
        flowCase.timeAt(flowCase.averageFromStep)));
    return;
  }
}

}  // namespace

void summarizeForces(const FlowCase& flowCase, const lbm::FlowPlan& plan, const FinalState& state,
                     const ForceRecord& forces, Value& summary) {
  Value bodies = Value::table();
  for (std::size_t index = 0; index < forces.accounts().size(); ++index) {
    const Account& account = forces.accounts()[index];
    const auto means = state.divergence ? std::nullopt : forces.summary(index);
    if (account.kind == Account::Kind::body) {
      bodies.set(account.name, summarizeBody(flowCase, account, plan.bodyVolumes.at(index), state, means))
          .set("groups", Value::table());
    } else if (account.kind == Account::Kind::group) {
      bodies.items[account.body].find("groups")->set(account.name.substr(flowCase.bodies[account.body].name.size() + 1),
                                                     summarizeMeans(means, Value::table()));
    } else {
      Value& total = summary.set("total", summarizeMeans(means, Value::table()));
      const std::optional<double> change = forces.gridChange();
      if (Value& entry = *total.find("drag"); !entry.items.empty())
        entry.set("grid_change", change ? Value(*change) : Value());
      total.set("too_coarse", !doubtOfGrid(flowCase, forces).empty());
    }
  }
  summary.set("bodies", bodies);
}

void announceForces(const FlowCase& flowCase, const FinalState& state, const ForceRecord& forces, const Log& log) {
  std::string doubt = doubtOfGrid(flowCase, forces);
  if (!doubt.empty()) doubt = "; the grid is too coarse to trust: " + doubt;
  for (std::size_t body = 0; body < flowCase.bodies.size(); ++body) {
    const auto means = flowCase.tunnel ? forces.summary(body) : std::nullopt;
    if (means && flowCase.bodies.size() == 1) continue;
    const std::string text =
        means ? tunnelText(flowCase, forces.accounts()[body], *means) : forceText(flowCase, body, state, forces);
    log.info(flowCase.bodies[body].velocity > 0 ? text + doubt : text);
  }
  if (flowCase.tunnel) announceTotal(flowCase, forces, doubt, log);
  warnOfTrend(flowCase, state, forces, log);
}

}  // namespace coppice::flow
