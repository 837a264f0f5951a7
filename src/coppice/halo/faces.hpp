#pragma once

#include <concepts>
#include <memory>
#include <vector>

#include "coppice/core/grid.hpp"
#include "coppice/field/forest_field.hpp"
#include "coppice/halo/detail/face_ghosts.hpp"
#include "coppice/halo/face_conditions.hpp"

// A field's face conditions fill its ghost cells outside the domain, before each sweep that reads it.
// A `grid` is that of level 0. All ranks set them alike. Periodicity is the forest's, and a face with no condition
// reads as zero.
namespace coppice {

namespace detail {
struct ComponentCondition {
  FaceKind kind;  ///< A fixed value or gradient.
  Formula<double> formula;
};

/// One condition for all components, or one for each of three at most.
template <std::floating_point T>
void setFaceByComponent(Pool& pool, Side side, std::vector<ComponentCondition> parts, const Grid& grid);
}  // namespace detail

/// For all components. `grid` gives the formula its positions.
template <std::floating_point T>
void setFace(const ForestField<T>& field, Side side, const FixedValue& condition, const Grid& grid = {});

/// For all components. `grid` gives the formula its positions, and the gradient its unit of length.
template <std::floating_point T>
void setFace(const ForestField<T>& field, Side side, const FixedGradient& condition, const Grid& grid = {});

/// `rule` is a kernel that returns a ghost cell's value.
template <class T, std::invocable<GhostCell<T>> Rule>
void setFace(const ForestField<T>& field, Side side, const Rule& rule) {
  detail::Pool& pool = *field.pool();
  detail::Halo::of(pool).setFace(side, std::make_unique<detail::CustomFace<T, Rule>>(pool, side, rule));
}

/// The time that the field's conditions see from now on. At first it is 0.
template <class T>
void setFaceTime(const ForestField<T>& field, double time) {
  detail::Halo::of(*field.pool()).setTime(time);
}

template <class T>
FaceKind faceKind(const ForestField<T>& field, Side side) {
  return detail::Halo::of(*field.pool()).faceKind(side);
}

}  // namespace coppice
