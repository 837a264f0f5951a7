#include "coppice/flow/monitors/divergence_watch.hpp"

#include <fmt/format.h>

#include "coppice/app/run/divergence.hpp"
#include "coppice/core/error.hpp"

namespace coppice::flow {
namespace {

const char* sturdierMethod(const lbm::FlowProblem& problem) {
  if (problem.usesPopulations()) return R"(method.collision = "cumulant")";
  return problem.smagorinskyConstant > 0 ? R"(a larger "method.smagorinsky_constant")"
                                         : R"(method.turbulence = "smagorinsky")";
}

std::string remedy(const FlowCase& flowCase, std::int64_t step) {
  if (step == 0) return R"(Check that "fluid.velocity" and "fluid.pressure" are finite and of a sensible size there)";
  return fmt::format(
      R"(Check that the scenario's expressions are finite there. If they are, try a lower "method.lattice_velocity" )"
      R"((the Mach number is {:.2g}), a finer "domain.spacing", a longer "run.ramp", or {})",
      flowCase.units.machNumber, sturdierMethod(flowCase.problem));
}

}  // namespace

void DivergenceWatch::checkPast() {
  const std::optional<lbm::Divergence> found = flow_->divergence();
  if (!found) return;
  hasThrown_ = true;
  const std::string place =
      detail::divergenceText(flowCase_->domain, found->step, flowCase_->timeAt(found->step), found->cell);
  const bool isFixed = flowCase_->problem.precision == lbm::Precision::fp16;
  throw DivergenceError(fmt::format(
      "the flow {} {}. {}{}{}", isFixed ? "diverged, or saturated its 16-bit storage," : "diverged", place,
      flow_->fields().hasInputs() ? "Check first what the app's own sweeps write there. " : "",
      remedy(*flowCase_, found->step), isFixed ? R"(. With method.precision = "fp32" it has a wider range)" : ""));
}

const lbm::FlowTotals& DivergenceWatch::checkPresent() {
  if (totalsStep_ != flow_->stepCount()) {
    totals_ = flow_->totals();
    checkPast();
    totalsStep_ = flow_->stepCount();
  }
  return totals_;
}

}  // namespace coppice::flow
