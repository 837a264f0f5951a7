#include "coppice/flow/estimates/inlets.hpp"

#include <algorithm>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/prescribed.hpp"

namespace coppice::flow {
namespace {

Inlet faceInlet(const FlowSetup& setup, int face) {
  const detail::Domain& domain = setup.domain;
  Inlet inlet{.face = face,
              .area = product(domain.size()) / domain.size()[face / 2],
              .points = pointsIn(faceRegion(domain, face), domain),
              .velocity = setup.problem.faces.at(face).velocity};
  inlet.inward[face / 2] = face % 2 == 0 ? 1 : -1;
  const auto flow = [inlet](const Point& /*at*/, double time) {
    return inlet.area * dot(meanOver(inlet.points, inlet.velocity, time), inlet.inward);
  };
  inlet.flow = {flow, {.space = false, .time = inlet.velocity.variesInTime()}};
  return inlet;
}

Inlet openingInlet(const FlowSetup& setup, std::size_t index) {
  const lbm::Opening& opening = setup.problem.openings[index];
  const Point perFlow = peakSpeedPerFlow(setup, index) * opening.normal;
  const auto velocity = [perFlow, flow = opening.value](const Point& at, double t) { return flow(at, t) * perFlow; };
  return {.inward = opening.normal,
          .area = setup.openings.at(index).area,
          .points = {opening.center},
          .velocity = {velocity, dependenceOf(opening.value)},
          .flow = opening.value};
}

}  // namespace

std::vector<Inlet> inletsOf(const FlowSetup& setup) {
  const lbm::FlowProblem& problem = setup.problem;
  std::vector<Inlet> inlets;
  for (int face = 0; face < 6; ++face) {
    if (problem.faces.at(face).type == lbm::FaceType::velocity) inlets.push_back(faceInlet(setup, face));
  }
  for (std::size_t index = 0; index < problem.openings.size(); ++index) {
    if (problem.openings[index].kind != lbm::Opening::Kind::pressure) inlets.push_back(openingInlet(setup, index));
  }
  return inlets;
}

double largestFlow(const FlowSetup& setup, double duration) {
  double largest = 0;
  for (const Inlet& inlet : inletsOf(setup)) {
    largest = std::max(largest, sample(inlet.flow, inlet.points, 0, duration).magnitude());
  }
  return largest;
}

double peakSpeedPerFlow(const FlowSetup& setup, std::size_t opening) {
  const double parabolicPeak = setup.domain.dimensions == 2 ? 1.5 : 2;
  const bool parabolic = setup.problem.openings.at(opening).kind != lbm::Opening::Kind::uniformFlow;
  return (parabolic ? parabolicPeak : 1) / setup.openings.at(opening).area;
}

}  // namespace coppice::flow
