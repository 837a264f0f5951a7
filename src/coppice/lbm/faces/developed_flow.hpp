#pragma once

#include <array>
#include <vector>

#include "coppice/lbm/faces/cross_section.hpp"
#include "coppice/lbm/faces/face_rule.hpp"

namespace coppice::lbm::detail {

/// The laminar flow in a long, straight duct with an opening's cross-section, in lattice units: ∂u/∂t = G(t) + ν∇²u,
/// where the pressure gradient G carries a given flow. In a round pipe that is Poiseuille's flow, or Womersley's.
///
/// The profile is a sum of modes. They span the Krylov space of the inverse Laplacian, so the first is the steady
/// profile, and each further one follows a faster change. Eight resolve Womersley numbers up to about 30.
class DevelopedFlow {
 public:
  static constexpr int modeCount = ductModes;
  using Amplitudes = std::array<double, modeCount>;

  DevelopedFlow(const FlowProblem& problem, const Opening& opening);

  double area() const { return section_.areaOfNode() * static_cast<double>(section_.nodes()); }
  /// What each mode carries at an amplitude of 1.
  const Amplitudes& flows() const { return flows_; }
  /// At an offset from the disk's centre.
  std::vector<CrossSection::Sample> modesAt(const Point& offset) const { return section_.sample(modes_, offset); }

  Amplitudes steady(double flow) const;
  /// The G of a steady flow.
  double steadyGradient(double flow) const { return viscosity_ * steady(flow)[0] / steadySize_; }
  /// By one step of Euler's implicit method, to a state that carries `flow`.
  Amplitudes advanced(const Amplitudes& amplitudes, double flow, double steps) const;

 private:
  Amplitudes solveShifted(double shift, Amplitudes right) const;

  CrossSection section_;
  double viscosity_;
  double diameter_;
  std::vector<CrossSection::Values> modes_;  ///< Orthonormal.
  Amplitudes flows_{};
  double steadySize_ = 1;  ///< The norm of the steady profile for G = ν.
  // The inverse Laplacian, which is tridiagonal in the modes.
  Amplitudes diagonal_{};
  Amplitudes beside_{};  ///< Between each mode and the next.
};

}  // namespace coppice::lbm::detail
