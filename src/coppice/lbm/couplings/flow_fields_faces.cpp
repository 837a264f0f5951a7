#include "coppice/lbm/couplings/flow_fields_faces.hpp"

#include <vector>

#include "coppice/halo/faces.hpp"
#include "coppice/lbm/faces/face_list.hpp"

namespace coppice::lbm::detail {
namespace {

std::vector<int> boundingFaces(const FlowProblem& problem) {
  std::vector<int> faces;
  for (int face = 0; face < 6; ++face) {
    if (!problem.periodic[face / 2]) faces.push_back(face);
  }
  return faces;
}

/// From `start` to `end` over the problem's ramp, which may be over by `now`.
Formula<double> alongRamp(const Formula<double>& start, const Formula<double>& end, const FlowProblem& problem,
                          double now) {
  if (now >= problem.rampTime) return end;
  const auto ramp = std::make_shared<const FlowProblem>(FlowProblem{.rampTime = problem.rampTime});
  const auto value = [start, end, ramp](const Point& position, double time) {
    const double share = rampAt(*ramp, time);
    return share * end(position, time) + (1 - share) * start(position, 0);
  };
  return {value, {.space = start.variesInSpace() || end.variesInSpace()}};
}

template <class Value, class Map>
Formula<double> mappedFormula(const Formula<Value>& formula, const Map& map) {
  return {[formula, map](const Point& position, double time) { return map(formula(position, time)); },
          {.space = formula.variesInSpace(), .time = formula.variesInTime()}};
}

}  // namespace

void setVelocityFaces(const ForestField<float>& velocity, const FlowProblem& problem, double time) {
  for (const int side : boundingFaces(problem)) {
    const Face& face = problem.faces[side];
    const bool isClosed = face.type == FaceType::wall || face.type == FaceType::slip;
    std::vector<coppice::detail::ComponentCondition> parts;
    for (int axis = 0; axis < 3; ++axis) {
      if (isClosed && axis == side / 2) {
        parts.push_back({FaceKind::fixedValue, 0});
      } else if (face.type == FaceType::wall || face.type == FaceType::velocity) {
        const Formula<double> given = mappedFormula(face.velocity, [axis](const Point& value) { return value[axis]; });
        parts.push_back({FaceKind::fixedValue, alongRamp(0, given, problem, time)});
      } else {
        parts.push_back({FaceKind::fixedGradient, 0});
      }
    }
    coppice::detail::setFaceByComponent<float>(*velocity.pool(), static_cast<Side>(side), std::move(parts),
                                               problem.grid);
  }
}

void setPressureFaces(const ForestField<float>& pressure, const FlowProblem& problem, const Datum& datum, double time) {
  for (const int side : boundingFaces(problem)) {
    const Face& face = problem.faces[side];
    if (face.type != FaceType::pressure) {
      const double hydrostatic = datum.gradient[side / 2] + problem.density * problem.acceleration[side / 2];
      setFace(pressure, static_cast<Side>(side), FixedGradient{side % 2 == 0 ? -hydrostatic : hydrostatic},
              problem.grid);
      continue;
    }
    const Formula<double> reduced = alongRamp(problem.initialPressure, face.pressure, problem, time);
    const Formula<double> whole{
        [reduced, datum](const Point& position, double at) { return reduced(position, at) + datum.at(position); },
        {.space = reduced.variesInSpace() || datum.gradient != Point{}, .time = reduced.variesInTime()}};
    setFace(pressure, static_cast<Side>(side), FixedValue{whole}, problem.grid);
  }
}

void setFluidFaces(const ForestField<float>& fluid, const FlowProblem& problem) {
  for (const int side : boundingFaces(problem)) {
    const FaceType type = problem.faces[side].type;
    // A face with no condition reads as zero.
    if (type != FaceType::wall && type != FaceType::slip) setFace(fluid, static_cast<Side>(side), FixedGradient{0});
  }
}

void setScalarFaces(const ForestField<float>& values, const FlowProblem& problem, const Scalar& scalar) {
  for (const int side : boundingFaces(problem)) {
    const Face& face = problem.faces[side];
    ScalarCondition condition;
    if (const auto found = face.scalars.find(scalar.name); found != face.scalars.end()) {
      condition = found->second;
    } else if (scalar.name == "temperature") {
      condition = {face.heat.temperature, face.heat.flux};
    }
    if (condition.value) {
      setFace(values, static_cast<Side>(side), FixedValue{*condition.value}, problem.grid);
      continue;
    }
    const auto gradientOf = [diffusivity = scalar.diffusivity](double flux) {
      return diffusivity > 0 ? flux / diffusivity : 0;
    };
    setFace(values, static_cast<Side>(side), FixedGradient{mappedFormula(condition.flux.value_or(0), gradientOf)},
            problem.grid);
  }
}

}  // namespace coppice::lbm::detail
