#pragma once

#include <cstdint>
#include <vector>

#include "coppice/lbm/flow_problem.hpp"

namespace coppice::lbm::detail {

inline constexpr std::size_t domainFaces = 6;

/// What a problem says of one of its scalars.
struct ScalarSetup {
  /// `index` is its place in `allScalars`.
  ScalarSetup(const FlowProblem& problem, int index);

  /// Of the faces, the bodies and the openings: the *owners*.
  std::vector<ScalarCondition> conditionsIn(const FlowProblem& problem) const;
  /// Null for the fluid, which is negative, and for a body that does not conduct this scalar.
  const Conductor* conductorIn(const FlowProblem& problem, int body) const {
    return hasConductors && body >= 0 && problem.bodies[body].conductor ? &*problem.bodies[body].conductor : nullptr;
  }

  Scalar scalar;
  bool isHeat;
  bool hasConductors;
  Point buoyancy;  ///< For each unit of excess over the base.
  double base;     ///< What is subtracted from all values, so that the digits go to their differences.
};

/// Throws a UsageError for names that are not those of the problem's scalars, and for values that have no meaning.
void validateScalars(const FlowProblem& problem);

/// The values of formulas at points, each kept once if it is uniform in space.
class PrescribedValues {
 public:
  /// Its values are (formula − base) / unit. Gives its index.
  std::size_t addFormula(Formula<double> formula, double base = 0, double unit = 1);
  /// Gives the value's place.
  std::int64_t add(std::size_t formula, const Point& position);

  bool variesInTime() const { return !changing_.empty(); }
  const std::vector<double>& at(double time);

 private:
  struct Source {
    Formula<double> formula;
    double base, unit;
    std::int64_t sharedPlace = -1;

    double operator()(const Point& position, double time) const { return (formula(position, time) - base) / unit; }
  };
  struct Changing {
    std::int64_t place;
    std::size_t source;
    Point position;
  };

  std::vector<Source> sources_;
  std::vector<double> values_;
  std::vector<Changing> changing_;
};

/// One formula for each condition, with fluxes in `fluxUnit`.
PrescribedValues valuesOfOwners(const std::vector<ScalarCondition>& conditions, double base, double fluxUnit);

}  // namespace coppice::lbm::detail
