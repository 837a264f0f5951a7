#pragma once

#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/faces/reduced_pressure.hpp"
#include "coppice/lbm/flow_problem.hpp"

// The conditions of a flow's faces, as those of fields. `problem` is that of level 0, with `datum` taken out.
namespace coppice::lbm::detail {

/// These two hold from `time` on.
void setVelocityFaces(const ForestField<float>& velocity, const FlowProblem& problem, double time);
void setPressureFaces(const ForestField<float>& pressure, const FlowProblem& problem, const Datum& datum, double time);

void setFluidFaces(const ForestField<float>& fluid, const FlowProblem& problem);
void setScalarFaces(const ForestField<float>& values, const FlowProblem& problem, const Scalar& scalar);

}  // namespace coppice::lbm::detail
