#include "coppice/flow/estimates/inlets.hpp"

#include <algorithm>

#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/flow_case.hpp"

namespace coppice::flow {
namespace {

Inlet faceInlet(const FlowCase& flowCase, int face) {
  const detail::Domain& domain = flowCase.domain;
  Inlet inlet{.face = face,
              .area = product(domain.size()) / domain.size()[face / 2],
              .points = pointsIn(faceRegion(domain, face), domain),
              .velocity = flowCase.problem.faces.at(face).velocity};
  inlet.inward[face / 2] = face % 2 == 0 ? 1 : -1;
  const auto flow = [inlet](const Point& /*at*/, double time) {
    return inlet.area * dot(meanOver(inlet.points, inlet.velocity, time), inlet.inward);
  };
  inlet.flow = {flow, {.space = false, .time = inlet.velocity.variesInTime()}};
  return inlet;
}

Inlet openingInlet(const FlowCase& flowCase, std::size_t index) {
  const lbm::Opening& opening = flowCase.problem.openings[index];
  const Point perFlow = peakSpeedPerFlow(flowCase, index) * opening.normal;
  const auto velocity = [perFlow, flow = opening.value](const Point& at, double t) { return flow(at, t) * perFlow; };
  return {.inward = opening.normal,
          .area = flowCase.openings.at(index).area,
          .points = {opening.center},
          .velocity = {velocity, dependenceOf(opening.value)},
          .flow = opening.value};
}

}  // namespace

std::vector<Inlet> inletsOf(const FlowCase& flowCase) {
  const lbm::FlowProblem& problem = flowCase.problem;
  std::vector<Inlet> inlets;
  for (int face = 0; face < 6; ++face) {
    if (problem.faces.at(face).type == lbm::FaceType::velocity) inlets.push_back(faceInlet(flowCase, face));
  }
  for (std::size_t index = 0; index < problem.openings.size(); ++index) {
    if (problem.openings[index].kind != lbm::Opening::Kind::pressure) inlets.push_back(openingInlet(flowCase, index));
  }
  return inlets;
}

double largestFlow(const FlowCase& flowCase, double duration) {
  double largest = 0;
  for (const Inlet& inlet : inletsOf(flowCase)) {
    largest = std::max(largest, sample(inlet.flow, inlet.points, 0, duration).magnitude());
  }
  return largest;
}

}  // namespace coppice::flow
