#include "coppice/lbm/faces/developed_flow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "coppice/lbm/physics/lattice_parameters.hpp"

namespace coppice::lbm::detail {
namespace {

template <class Values>
double innerProduct(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Makes `values` orthogonal to the modes and of unit length, and returns the length that was left. What is left may be
/// mere round-off, in a section of few nodes or with no wall: it then becomes zero.
double orthonormalise(CrossSection::Values& values, const std::vector<CrossSection::Values>& modes) {
  const double whole = std::sqrt(innerProduct(values, values));
  for (int pass = 0; pass < 2; ++pass) {
    for (const CrossSection::Values& mode : modes) {
      const double share = innerProduct(values, mode);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] -= share * mode[i];
    }
  }
  const double length = std::sqrt(innerProduct(values, values));
  const bool isNew = length > 1e-5 * whole;
  for (double& value : values) value = isNew ? value / length : 0;
  return isNew ? length : 0;
}

}  // namespace

/// By Lanczos's method.
DevelopedFlow::DevelopedFlow(const FlowProblem& problem, const Opening& opening)
    : section_(problem, opening),
      viscosity_(LatticeParameters(problem).viscosity),
      diameter_(2 * opening.radius / problem.grid.spacing) {
  CrossSection::Values next = section_.solvePoisson(CrossSection::Values(section_.nodes(), 1));
  steadySize_ = orthonormalise(next, modes_);
  for (int mode = 0; mode < modeCount; ++mode) {
    modes_.push_back(next);
    flows_[mode] = section_.areaOfNode() * std::accumulate(next.begin(), next.end(), 0.0);
    next = section_.solvePoisson(next);
    diagonal_[mode] = innerProduct(next, modes_.back());
    beside_[mode] = orthonormalise(next, modes_);
  }
}

DevelopedFlow::Amplitudes DevelopedFlow::steady(double flow) const { return {flow / flows_[0]}; }

DevelopedFlow::Amplitudes DevelopedFlow::advanced(const Amplitudes& amplitudes, double flow, double steps) const {
  // Beyond this Reynolds number eddies mix a real duct, and the modes could not follow so thin a layer.
  constexpr double largestLaminarReynolds = 4000;
  const double shift = steps * std::max(viscosity_, std::abs(flow) / area() * diameter_ / largestLaminarReynolds);
  // With the inverse Laplacian B, the equation is B ∂u/∂t + ν u = G B 1, and B 1 is the first mode.
  Amplitudes right{};
  for (int mode = 0; mode < modeCount; ++mode) {
    right[mode] = diagonal_[mode] * amplitudes[mode];
    if (mode > 0) right[mode] += beside_[mode - 1] * amplitudes[mode - 1];
    if (mode + 1 < modeCount) right[mode] += beside_[mode] * amplitudes[mode + 1];
  }
  Amplitudes coasting = solveShifted(shift, right);
  const Amplitudes driven = solveShifted(shift, {1});
  const double drive = (flow - innerProduct(flows_, coasting)) / innerProduct(flows_, driven);
  for (int mode = 0; mode < modeCount; ++mode) coasting[mode] += drive * driven[mode];
  return coasting;
}

/// Solves (B + shift) x = right, by Thomas's algorithm.
DevelopedFlow::Amplitudes DevelopedFlow::solveShifted(double shift, Amplitudes right) const {
  Amplitudes pivots{diagonal_[0] + shift};
  for (int mode = 1; mode < modeCount; ++mode) {
    const double factor = beside_[mode - 1] / pivots[mode - 1];
    pivots[mode] = diagonal_[mode] + shift - factor * beside_[mode - 1];
    right[mode] -= factor * right[mode - 1];
  }
  for (int mode = modeCount - 1; mode >= 0; --mode) {
    if (mode + 1 < modeCount) right[mode] -= beside_[mode] * right[mode + 1];
    right[mode] /= pivots[mode];
  }
  return right;
}

}  // namespace coppice::lbm::detail
