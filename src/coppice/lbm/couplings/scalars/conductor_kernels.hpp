#pragma once

#include <array>
#include <cstdint>

#include "coppice/field/field_view.hpp"
#include "coppice/lbm/cells/cell_address.hpp"
#include "coppice/lbm/couplings/scalars/scalar_cells.hpp"

// Conduction in solids, in the problem's units and in doubles. A *node* is a leaf cell of a conductor, on any level.
namespace coppice::lbm::detail {

/// A part of what a node gains in unit time.
struct NodeTerm {
  enum class Kind : std::uint8_t {
    node,        ///< The weight times the difference to another of this rank's nodes,
    remoteNode,  ///< to one of another rank's,
    value,       ///< or to a prescribed temperature.
    supply,      ///< The weight times a prescribed flux or source.
    contact      ///< The weight times what the fluid has taken.
  };

  double weight = 0;
  int place = 0;
  Kind kind = Kind::node;
};

/// Copies a level's nodes out of the scalar's state, or into it.
template <class T>
struct CopyNodes {
  ForestView<T> state;
  const CellAddress* cells;
  double* values;
  bool stores;

  COPPICE_KERNEL void operator()(std::int64_t item) const {
    const CellAddress a = cells[item];
    T& value = state(a.slot, a.cell.x, a.cell.y, a.cell.z, ScalarState::value);
    T& remainder = state(a.slot, a.cell.x, a.cell.y, a.cell.z, ScalarState::remainder);
    if (stores) {
      value = static_cast<T>(values[item]);
      remainder = static_cast<T>(values[item] - static_cast<double>(value));
    } else {
      values[item] = static_cast<double>(value) + static_cast<double>(remainder);
    }
  }
};

/// Puts nodes into their parcels. A place whose node is negative gets zero.
struct PackNodes {
  const int* nodes;
  const double* values;
  double* parcels;

  COPPICE_KERNEL void operator()(std::int64_t place) const {
    parcels[place] = nodes != nullptr && nodes[place] >= 0 ? values[nodes[place]] : 0;
  }
};

/// A stage of the Runge–Kutta–Legendre method of first order (Meyer, Balsara and Aslam 2014).
struct ConductionStage {
  const std::int64_t* termStarts;
  const NodeTerm* terms;
  const double* inverseCapacities;
  const double* present;
  const double* remote;
  const double* prescribed;
  const double* losses;
  double* other;  ///< The stage before the present one, and then the next.
  double inertia;
  double duration;

  COPPICE_KERNEL void operator()(std::int64_t node) const {
    const double own = present[node];
    double gain = 0;
    for (std::int64_t i = termStarts[node]; i < termStarts[node + 1]; ++i) {
      const NodeTerm term = terms[i];
      if (term.kind == NodeTerm::Kind::node) {
        gain += term.weight * (present[term.place] - own);
      } else if (term.kind == NodeTerm::Kind::contact) {
        gain += term.weight * losses[term.place];
      } else {
        const double given = (term.kind == NodeTerm::Kind::remoteNode ? remote : prescribed)[term.place];
        gain += term.weight * (term.kind == NodeTerm::Kind::supply ? given : given - own);
      }
    }
    other[node] =
        own + ((inertia == 0 ? 0 : inertia * (own - other[node])) + duration * inverseCapacities[node] * gain);
  }
};

/// `ofNode × its value + ofPrescribed × a prescribed one`, as a part of something that is reported.
struct NodeReading {
  int node = 0;
  int place = -1;
  double ofNode = 0, ofPrescribed = 0;
};

struct NodeReadingTerms {
  static constexpr int count = 1;

  const NodeReading* readings;
  const double* values;
  const double* prescribed;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const NodeReading at = readings[item];
    return {at.ofNode * values[at.node] + (at.place < 0 ? 0 : at.ofPrescribed * prescribed[at.place])};
  }
};

}  // namespace coppice::lbm::detail
