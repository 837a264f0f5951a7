#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "coppice/core/formula.hpp"
#include "coppice/flow/case/flow_case.hpp"

namespace coppice::flow {

/// A face or an opening whose flow is prescribed. The fluid may also leave through it.
struct Inlet {
  std::optional<int> face;
  Point inward;
  double area = 0;
  std::vector<Point> points;  ///< Spread evenly over a face, or an opening's centre.
  Formula<Point> velocity;
  Formula<double> flow;  ///< The volume that enters in unit time.
};

std::vector<Inlet> inletsOf(const FlowSetup& setup);

/// The largest volume that any inlet passes in unit time, up to `duration`.
double largestFlow(const FlowSetup& setup, double duration);

/// The speed at the centre of an opening with a flow rate, over that rate.
double peakSpeedPerFlow(const FlowSetup& setup, std::size_t opening);

}  // namespace coppice::flow
