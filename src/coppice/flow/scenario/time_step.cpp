#include "coppice/flow/scenario/time_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "coppice/app/platform/restart.hpp"
#include "coppice/app/scenario/schedule.hpp"
#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/compression.hpp"
#include "coppice/flow/estimates/drive.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/pace.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/estimates/time_scales.hpp"
#include "coppice/flow/estimates/transients.hpp"
#include "coppice/flow/estimates/zone_drive.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

constexpr double usualLatticeVelocity = 0.05;
/// A Mach number of 0.14, at which the stagnation pressure is high by M^2 / 4, or half a percent.
constexpr double tunnelLatticeVelocity = 0.08;
constexpr double largestDefaultRelaxationTime = 1;
/// Near where the cumulant collision puts a wall halfway, which the thin layers of a porous zone need.
constexpr double porousRelaxationTime = 0.8;
constexpr double restingRelaxationTime = 0.8;
/// Of the domain by the lattice's sound, within the drive's time scale. A duct then amplifies a sine by 1/cos(1/6).
constexpr double crossingsInChange = 6;

detail::Words stepKeys() { return {"lattice_velocity", "relaxation_time", "time_step"}; }

/// Whichever keys set a checkpoint's time step set that of its restart.
void keepEarlierStep(const Setting& method, const detail::Restart& restart, bool isStepGiven) {
  detail::Words keys = isStepGiven ? detail::Words() : stepKeys();
  keys.emplace_back("reference_velocity");
  for (const std::string& key : keys) {
    if (const detail::Value* const earlier = restart.defaults().find("method." + key)) method[key].orElse(*earlier);
  }
}

/// How hard a scenario pushes the fluid up to some time.
struct Scales {
  double prescribedSpeed = 0;
  Drive drive;
};

class UnitChooser {
 public:
  UnitChooser(const Setting& method, const FlowSetup& setup, double longest)
      : method_(method),
        setup_(&setup),
        problem_(&setup.problem),
        spacing_(problem_->grid.spacing),
        initialSpeed_(sample(speed(problem_->initialVelocity), problem_->grid.bounds(), setup.domain, 0, 0).most),
        longest_(longest),
        key_(method.atMostOneOf(stepKeys())) {}

  /// For a run whose course in time is the answer.
  void resolveStart(double duration, bool hasDefaultRamp) {
    constexpr double fewestSteps = 100;
    if (duration > 0) longestAtRest_ = duration / fewestSteps;
    if (hasDefaultRamp) longest_ = std::min(longest_, longestStepForRamp(*setup_, duration));
  }

  Units forDuration(double duration, bool followsChanges) {
    Scales scales = scalesUntil(duration);
    // The defaults go through the scenario, so that running it as written, or restarting it, gives the same bits.
    if (referenceVelocity(scales) > 0) method_["reference_velocity"].orElse(referenceVelocity(scales));
    const double reference = referenceVelocity(scales);
    if (!key_ && followsChanges) allowForChange(duration, scales);
    if (!key_) {
      key_ = reference > 0 ? method_["lattice_velocity"].orElse(defaultLatticeVelocity(scales))
                           : method_["relaxation_time"].orElse(relaxationTimeAtRest());
    }
    if (reference == 0 && key_->key() == "lattice_velocity") {
      key_->refuse(R"(needs "method.reference_velocity", as the scenario prescribes no speed and no driving force)");
    }
    const double step = timeStep(scales);
    return {.timeStep = step,
            .referenceVelocity = reference,
            .largestSpeed = std::max({reference, scales.prescribedSpeed, scales.drive.speed}),

            .machNumber = std::max(reference, scales.prescribedSpeed) * step / spacing_ * std::numbers::sqrt3};
  }

  /// The time step depends on the speeds that the run meets, and those on how far its steps reach. This finds where
  /// the two agree, by bisection: a longer reach can only shorten the step.
  double durationOf(double steps) const {
    if (key_ && key_->key() != "lattice_velocity") return steps * timeStep({});
    double longest = std::min(timeStep(scalesUntil(0)), 1e3 * stepOfRelaxationTime(largestDefaultRelaxationTime));
    double shortest = std::max(timeStep(scalesUntil(steps * longest)), 1e-15 * longest);
    while (longest > 1.01 * shortest) {
      const double middle = std::sqrt(shortest * longest);
      (timeStep(scalesUntil(steps * middle)) >= middle ? shortest : longest) = middle;
    }
    return steps * longest;
  }

 private:
  Scales scalesUntil(double duration) const {
    return {std::max(initialSpeed_, largestBoundarySpeed(*setup_, duration)), estimateDrive(*setup_, duration)};
  }

  /// A change of the drive spreads as sound, or against friction by diffusion, and the fluid's inertia resists it.
  void allowForChange(double duration, Scales& scales) {
    const double timeScale = driveTimeScale(*setup_, duration);
    if (!std::isfinite(timeScale) || referenceVelocity(scales) == 0) return;
    longest_ = std::min(longest_, timeScale / (crossingsInChange * soundCrossingSteps(setup_->domain)));
    // By diffusion, it lags by the compression times half of the fluid's passage.
    const double length = setup_->domain.longestSide();
    const double passages = length / (referenceVelocity(scales) * timeScale);
    constexpr double largestLag = 0.05;
    scales.drive.pressure *= std::max(1.0, largestDefaultCompression * passages / (2 * largestLag));
    if (largestFlow(*setup_, duration) > 0) {
      scales.drive.pressure += problem_->density * length * scales.prescribedSpeed / timeScale;
    }
  }

  double relaxationTimeAtRest() const {
    const double longest = std::min(longest_, longestAtRest_) / stepOfRelaxationTime(1.5);
    return 0.5 + std::min((restingRelaxationTime - 0.5) * viscousShare(), longest);
  }

  double referenceVelocity(const Scales& scales) const {
    if (method_["reference_velocity"].exists()) return method_["reference_velocity"].positive();
    return scales.prescribedSpeed > 0 ? scales.prescribedSpeed : scales.drive.speed;
  }

  double stepOfRelaxationTime(double relaxationTime) const {
    return (relaxationTime - 0.5) / 3 * spacing_ * spacing_ / problem_->viscosity;
  }

  /// Below 1 where a scalar diffuses faster than momentum, as a longer step would only be cut into substeps; and with
  /// levels, as each doubles the lattice viscosity.
  double viscousShare() const {
    double fastest = problem_->viscosity;
    for (const lbm::Scalar& scalar : problem_->allScalars()) fastest = std::max(fastest, scalar.diffusivity);
    return problem_->viscosity / fastest / (1 << setup_->refine.finestLevel);
  }

  /// TRT's permeability is the same at any relaxation time, so this is the one that converges soonest. A longer one
  /// speeds the viscous diffusion across a pore, and slows the pressure's diffusion through the sample.
  double longestRelaxationTime() const {
    if (problem_->collision != lbm::CollisionModel::trt)
      return hasPorousZone(*problem_) ? porousRelaxationTime : largestDefaultRelaxationTime;
    const double finest = spacing_ / (1 << setup_->refine.finestLevel);
    const double balanced = 0.5 + 0.3 * std::pow(setup_->pores.size, 2) / (setup_->domain.longestSide() * finest);
    return std::clamp(balanced, 0.55, largestDefaultRelaxationTime);
  }

  /// Beyond it walls lose accuracy, pressure compresses the fluid, or a driven flow outruns the lattice.
  double longestDefaultStep(const Scales& scales) const {
    const double compressing =
        spacing_ * std::sqrt(defaultCompression(*problem_) / 3 * problem_->density / scales.drive.pressure);
    const double outrunning = 2 * usualLatticeVelocity * spacing_ / scales.drive.speed;
    const double longest =
        std::min({stepOfRelaxationTime(longestRelaxationTime()) * viscousShare(), compressing, longest_});
    return givenReference_ ? longest : std::min(longest, outrunning);
  }

  double defaultLatticeVelocity(const Scales& scales) const {
    if (setup_->tunnel) {
      const double longest = std::min(stepOfRelaxationTime(longestRelaxationTime()) * viscousShare(), longest_);
      return std::min(tunnelLatticeVelocity, referenceVelocity(scales) * longest / spacing_);
    }
    return std::min(usualLatticeVelocity, referenceVelocity(scales) * longestDefaultStep(scales) / spacing_);
  }

  double timeStep(const Scales& scales) const {
    if (!key_ && setup_->tunnel) return defaultLatticeVelocity(scales) * spacing_ / referenceVelocity(scales);
    if (!key_) return std::min(usualLatticeVelocity * spacing_ / referenceVelocity(scales), longestDefaultStep(scales));
    const double given = key_->positive();
    if (key_->key() == "time_step") return given;
    if (key_->key() == "lattice_velocity") {
      if (given > 1) key_->refuse(fmt::format("must be at most 1 cell a step, not {}; 0.05 is usual", given));
      return given * spacing_ / referenceVelocity(scales);
    }
    if (given <= 0.5) key_->refuse(fmt::format("must exceed 0.5, not {}", given));
    return stepOfRelaxationTime(given);
  }

  Setting method_;
  const FlowSetup* setup_;
  const lbm::FlowProblem* problem_;
  double spacing_;
  double initialSpeed_;
  double longest_;
  double longestAtRest_ = std::numeric_limits<double>::infinity();
  std::optional<Setting> key_;  ///< The one that sets the time step.
  bool givenReference_ = method_["reference_velocity"].exists();
};

}  // namespace

Units chooseUnits(const detail::Invocation& invocation, const Attempt& attempt, const FlowSetup& setup) {
  const Setting method = invocation.scenario["method"];
  const Setting run = invocation.scenario["run"];
  const bool isReferenceGiven = method["reference_velocity"].exists();
  const bool isStepGiven = method.atMostOneOf(stepKeys()).has_value();
  if (invocation.restart) keepEarlierStep(method, *invocation.restart, isStepGiven);

  UnitChooser chooser(method, setup, attempt.longestStep);
  const Setting length = run.oneOf({"time", "steps"});
  const double duration = length.key() == "time"
                              ? length.nonNegative()
                              : chooser.durationOf(static_cast<double>(length.integer(0, detail::maxSteps)));
  // A run of so many steps has no duration to keep, and a steady one only its end.
  const bool showsStart = length.key() == "time" && !setup.steady;
  if (showsStart) chooser.resolveStart(duration, !run["ramp"].exists());
  // So few steps resolve no change of the drive, however short they are.
  const bool isBrief =
      length.key() == "steps" && length.number() < crossingsInChange * soundCrossingSteps(setup.domain);
  Units units = chooser.forDuration(duration, !isBrief);
  units.largestSpeed = std::max(units.largestSpeed, attempt.speed);
  units.isReferenceGiven = isReferenceGiven;
  // A checkpoint that was not watched goes on with its step.
  const bool isWatched = !invocation.restart || invocation.restart->values("step_watch").has_value();
  units.mayShortenStep = !isStepGiven && !attempt.isFinal() && isWatched;
  return units;
}

}  // namespace coppice::flow
