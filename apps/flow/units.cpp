#include "units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "boundaries.hpp"
#include "coppice/app/detail/schedule.hpp"
#include "drive.hpp"
#include "prescribed.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

constexpr double usualLatticeVelocity = 0.05;
constexpr double largestDefaultRelaxationTime = 1;
constexpr double restingRelaxationTime = 0.8;

/// How hard a scenario pushes the fluid up to some time.
struct Scales {
  double prescribedSpeed = 0;
  Drive drive;
};

class UnitChooser {
 public:
  UnitChooser(const Setting& method, const FlowCase& flowCase)
      : method_(method),
        case_(&flowCase),
        problem_(&flowCase.problem),
        spacing_(problem_->grid.spacing),
        initialSpeed_(sample(speed(problem_->initialVelocity), problem_->grid.bounds(), flowCase.domain, 0, 0).most),
        key_(method.atMostOneOf({"lattice_velocity", "relaxation_time", "time_step"})) {}

  Units forDuration(double duration) {
    const Scales scales = scalesUntil(duration);
    // The defaults go through the scenario, so that running it as written, or restarting it, gives the same bits.
    if (referenceVelocity(scales) > 0) method_["reference_velocity"].orElse(referenceVelocity(scales));
    const double reference = referenceVelocity(scales);
    const double cost = key_ || reference == 0 ? 1 : costOfPressureOffset(scales);
    if (!key_) {
      key_ = reference > 0 ? method_["lattice_velocity"].orElse(defaultLatticeVelocity(scales))
                           : method_["relaxation_time"].orElse(0.5 + (restingRelaxationTime - 0.5) * viscousShare());
    }
    if (reference == 0 && key_->key() == "lattice_velocity") {
      key_->refuse(R"(needs "method.reference_velocity", as the scenario prescribes no speed and no driving force)");
    }
    const double step = timeStep(scales);
    return {.timeStep = step,
            .referenceVelocity = reference,
            .isReferenceGiven = givenReference_,
            .machNumber = std::max(reference, scales.prescribedSpeed) * step / spacing_ * std::numbers::sqrt3,
            .costOfPressureOffset = cost};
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
    return {std::max(initialSpeed_, largestBoundarySpeed(*case_, duration)), estimateDrive(*case_, duration)};
  }

  double referenceVelocity(const Scales& scales) const {
    if (method_["reference_velocity"].exists()) return method_["reference_velocity"].positive();
    return scales.prescribedSpeed > 0 ? scales.prescribedSpeed : scales.drive.speed;
  }

  double stepOfRelaxationTime(double relaxationTime) const {
    return (relaxationTime - 0.5) / 3 * spacing_ * spacing_ / problem_->viscosity;
  }

  /// Below 1 where heat diffuses faster than momentum, as a longer step would only be cut into substeps; and with
  /// levels, as each doubles the lattice viscosity.
  double viscousShare() const {
    if (problem_->heat) return std::min(1.0, problem_->viscosity / problem_->heat->diffusivity);
    return 1.0 / (1 << case_->refine.finestLevel);
  }

  /// TRT's permeability is the same at any relaxation time, so this is the one that converges soonest. A longer one
  /// speeds the viscous diffusion across a pore, and slows the pressure's diffusion through the sample.
  double longestRelaxationTime() const {
    if (problem_->collision != lbm::CollisionModel::trt) return largestDefaultRelaxationTime;
    const double finest = spacing_ / (1 << case_->refine.finestLevel);
    const double balanced = 0.5 + 0.3 * std::pow(case_->pores.size, 2) / (case_->domain.longestSide() * finest);
    return std::clamp(balanced, 0.55, largestDefaultRelaxationTime);
  }

  /// Beyond it walls lose accuracy, pressure compresses the fluid, or a driven flow outruns the lattice.
  double longestDefaultStep(const Scales& scales) const {
    const double compressing =
        spacing_ * std::sqrt(largestDefaultCompression / 3 * problem_->density / scales.drive.pressure);
    const double outrunning = 2 * usualLatticeVelocity * spacing_ / scales.drive.speed;
    const double longest = std::min(stepOfRelaxationTime(longestRelaxationTime()) * viscousShare(), compressing);
    return givenReference_ ? longest : std::min(longest, outrunning);
  }

  double defaultLatticeVelocity(const Scales& scales) const {
    return std::min(usualLatticeVelocity, referenceVelocity(scales) * longestDefaultStep(scales) / spacing_);
  }

  double costOfPressureOffset(const Scales& scales) const {
    Scales without = scales;
    without.drive.pressure -= scales.drive.offset;
    return defaultLatticeVelocity(without) / defaultLatticeVelocity(scales);
  }

  double timeStep(const Scales& scales) const {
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
  const FlowCase* case_;
  const lbm::FlowProblem* problem_;
  double spacing_;
  double initialSpeed_;
  std::optional<Setting> key_;  ///< The one that sets the time step.
  bool givenReference_ = method_["reference_velocity"].exists();
};

}  // namespace

Units chooseUnits(const Setting& scenario, const FlowCase& flowCase) {
  UnitChooser chooser(scenario["method"], flowCase);
  const Setting length = scenario["run"].oneOf({"time", "steps"});
  return chooser.forDuration(length.key() == "time"
                                 ? length.nonNegative()
                                 : chooser.durationOf(static_cast<double>(length.integer(0, detail::maxSteps))));
}

}  // namespace coppice::flow
