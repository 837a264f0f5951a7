#pragma once

#include <array>
#include <vector>

#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/couplings/scalars/conductor_graph.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// The bodies that conduct heat, on all levels at once. Between steps their temperatures lie in the scalar's state.
/// All that is not const is collective.
template <class T>
class Conductors {
 public:
  /// `states` are the scalar's, by level. A step is one of `timeStep`.
  Conductors(const FlowLevels& flow, const ScalarSetup& setup, const ItemRoutes<FluidContact>& contacts,
             std::vector<ForestField<T>> states, double timeStep);

  /// Gives those bodies that have one their own initial temperature.
  void start();
  /// Reads the state, and brings each contact its node's value.
  void publish();
  /// By the contacts' places.
  const double* valuesAtContacts() { return atContacts_.data(); }
  double* losses() { return losses_.data(); }
  void prescribeAt(double time);
  /// After `publish`. It takes the losses, and clears them.
  void advance();

  /// After `publish`: the sums of `ConductorGraph::readings`.
  std::vector<double> readings();
  /// Those that have a node on any rank.
  const std::vector<int>& bodies() const { return bodies_; }
  std::size_t bytes() const;

 private:
  void copyNodes(bool stores);

  Communicator ranks_;
  Device device_;
  std::vector<ForestField<T>> states_;
  double timeStep_;
  int stages_ = 1;
  std::vector<int> bodies_;
  std::vector<std::int64_t> levelStarts_;
  std::vector<std::int64_t> readingStarts_{0};
  std::vector<std::pair<int, double>> initialValues_;
  PrescribedValues prescribed_;
  Buffer<CellAddress> cells_;
  Buffer<std::int64_t> termStarts_;
  Buffer<NodeTerm> terms_;
  Buffer<NodeReading> readings_;
  Buffer<double> inverseCapacities_, present_, other_, prescribedOnDevice_;
  Buffer<int> contactNodes_, sentNodes_;  ///< By their places in the parcels.
  Parcels<double> atContacts_, losses_, remote_;
  Summation summation_;
};

}  // namespace coppice::lbm::detail
