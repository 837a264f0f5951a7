#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/prescribed.hpp"

namespace coppice::flow {

/// What a face, a body or an opening prescribes, in one form for the estimates that concern them all.
struct Boundary {
  /// Over the boundary, from one time until another.
  std::function<Range(const Formula<double>&, double from, double until)> sample;
  Formula<Point> velocity;                  ///< For an opening, at its centre.
  std::optional<Formula<double>> pressure;  ///< Reduced, if the problem says so.
  bool absorbsSound = false;
  lbm::HeatCondition heat;
  lbm::ScalarConditions scalars;
  int axis = 0;  ///< Along which a pressure on it drives the fluid.
  std::optional<detail::Setting> entry;

  lbm::ScalarCondition conditionOf(const std::string& scalar) const {
    if (scalar == "temperature") return {heat.temperature, heat.flux};
    return scalars.contains(scalar) ? scalars.at(scalar) : lbm::ScalarCondition();
  }
};

/// They refer to `setup`. Bodies that prescribe nothing are left out.
std::vector<Boundary> boundariesOf(const FlowSetup& setup);

/// That which the lattice starts with: without the fluid's weight and the boundaries' level, if those are kept off it.
Formula<double> initialLatticePressure(const lbm::FlowProblem& problem);

/// What the first boundary that sets the pressure has in its middle. The lattice bears only differences from it.
std::function<double(double time)> pressureLevel(const FlowSetup& setup);

/// For each boundary that sets the pressure, what it has in its middle, less that level. They refer to `setup`.
std::vector<std::function<double(double time)>> drivingPressures(const FlowSetup& setup);

/// Whether any boundary sets the pressure, and so holds the mean density.
bool holdsPressure(const FlowSetup& setup);

double largestBoundarySpeed(const FlowSetup& setup, double duration);

}  // namespace coppice::flow
