#include "coppice/lbm/couplings/scalars/conductors.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "coppice/core/error.hpp"
#include "coppice/device/detail/launch.hpp"

namespace coppice::lbm::detail {
namespace {

/// s stages are stable up to λ Δt = s² + s. Half of that leaves room for the exchange with the fluid.
int stagesFor(const ConductorGraph& graph, const Communicator& ranks, double timeStep) {
  double fastest = 0;
  for (std::size_t node = 0; node < graph.capacities.size(); ++node) {
    double rate = 0;  // Gershgorin's bound of λ
    for (std::int64_t i = graph.termStarts[node]; i < graph.termStarts[node + 1]; ++i) {
      const NodeTerm& term = graph.terms[i];
      if (term.kind == NodeTerm::Kind::value) rate += term.weight;
      if (term.kind == NodeTerm::Kind::node || term.kind == NodeTerm::Kind::remoteNode) rate += 2 * term.weight;
    }
    fastest = std::max(fastest, rate / graph.capacities[node]);
  }
  fastest = ranks.allReduce(fastest, [](double a, double b) { return std::max(a, b); });
  const double stages = std::ceil(std::sqrt(0.25 + 2 * fastest * timeStep) - 0.5);
  if (stages > 1e5) throw UsageError("a flow problem needs a conductor's diffusivity below 10^8 cells squared a step");
  return std::max(static_cast<int>(stages), 1);
}

}  // namespace

template <class T>
Conductors<T>::Conductors(const FlowLevels& flow, const ScalarSetup& setup, const ItemRoutes<FluidContact>& contacts,
                          std::vector<ForestField<T>> states, double timeStep)
    : ranks_(flow.forest.communicator()),
      device_(flow.device),
      states_(std::move(states)),
      timeStep_(timeStep),
      atContacts_(contacts.back<double>(device_)),
      losses_(contacts.there<double>(device_)),
      summation_(device_) {
  ConductorGraph graph = graphOfConductors(flow, setup, contacts, timeStep);
  stages_ = stagesFor(graph, ranks_, timeStep);
  bodies_ = graph.bodies;

  std::vector<ItemRoutes<LevelCell>::Addressed> wanted;
  wanted.reserve(graph.remoteNodes.size());
  for (const LevelCell& cell : graph.remoteNodes) wanted.push_back({rankOf(flow.forest, cell), cell});
  const ItemRoutes<LevelCell> routes(ranks_, wanted);
  for (NodeTerm& term : graph.terms) {
    if (term.kind == NodeTerm::Kind::remoteNode) term.place = static_cast<int>(routes.departures()[term.place]);
  }
  std::vector<int> sent(routes.places(), -1);
  for (const auto& [cell, place] : routes.arrivals()) sent[place] = graph.nodeAt(flow.forest, cell);
  sentNodes_ = Buffer(device_, sent);
  remote_ = routes.back<double>(device_);

  std::vector<NodeReading> readings;
  for (const std::vector<NodeReading>& some : graph.readings) {
    readings.insert(readings.end(), some.begin(), some.end());
    readingStarts_.push_back(std::ssize(readings));
  }
  readings_ = Buffer(device_, readings);
  for (double& capacity : graph.capacities) capacity = 1 / capacity;
  inverseCapacities_ = Buffer(device_, graph.capacities);
  cells_ = Buffer(device_, graph.cells);
  termStarts_ = Buffer(device_, graph.termStarts);
  terms_ = Buffer(device_, graph.terms);
  contactNodes_ = Buffer(device_, graph.contactNodes);
  present_ = Buffer<double>(device_, cells_.size());
  other_ = Buffer<double>(device_, cells_.size());
  levelStarts_ = std::move(graph.levelStarts);
  initialValues_ = std::move(graph.initialValues);
  prescribed_ = std::move(graph.prescribed);
  prescribedOnDevice_ = Buffer(device_, prescribed_.at(0));
}

template <class T>
void Conductors<T>::copyNodes(bool stores) {
  for (std::size_t level = 0; level < states_.size(); ++level) {
    const std::int64_t first = levelStarts_[level];
    forEachItem(device_, levelStarts_[level + 1] - first,
                CopyNodes<T>{states_[level].view(), cells_.data() + first, present_.data() + first, stores});
  }
}

template <class T>
void Conductors<T>::start() {
  copyNodes(false);
  std::vector<double> values = present_.download();
  for (const auto& [node, value] : initialValues_) values[node] = value;
  present_.upload(values);
  copyNodes(true);
}

template <class T>
void Conductors<T>::publish() {
  copyNodes(false);
  forEachItem(device_, contactNodes_.count(), PackNodes{contactNodes_.data(), present_.data(), atContacts_.data()});
  atContacts_.deliver();
}

template <class T>
void Conductors<T>::prescribeAt(double time) {
  if (prescribed_.variesInTime()) prescribedOnDevice_.upload(prescribed_.at(time));
}

template <class T>
void Conductors<T>::advance() {
  losses_.deliver();
  const double unit = 2 * timeStep_ / (stages_ * (stages_ + 1.0));
  for (int stage = 1; stage <= stages_; ++stage) {
    forEachItem(device_, sentNodes_.count(), PackNodes{sentNodes_.data(), present_.data(), remote_.data()});
    remote_.deliver();
    const double inertia = (stage - 1.0) / stage;
    forEachItem(
        device_, cells_.count(),
        ConductionStage{termStarts_.data(), terms_.data(), inverseCapacities_.data(), present_.data(), remote_.data(),
                        prescribedOnDevice_.data(), losses_.data(), other_.data(), inertia, (1 + inertia) * unit});
    std::swap(present_, other_);
  }
  copyNodes(true);
  forEachItem(device_, contactNodes_.count(), PackNodes{nullptr, nullptr, losses_.data()});
}

template <class T>
std::vector<double> Conductors<T>::readings() {
  const NodeReadingTerms terms{readings_.data(), present_.data(), prescribedOnDevice_.data()};
  std::vector<Sums<1>> sums;
  for (std::size_t i = 0; i + 1 < readingStarts_.size(); ++i) {
    sums.push_back(summation_.overItems(readingStarts_[i], readingStarts_[i + 1] - readingStarts_[i], terms));
  }
  ranks_.allReduce(std::span(sums), std::plus{});
  std::vector<double> values;
  values.reserve(sums.size());
  for (const Sums<1>& sum : sums) values.push_back(sum.values()[0]);
  return values;
}

template <class T>
std::size_t Conductors<T>::bytes() const {
  return cells_.bytes() + termStarts_.bytes() + terms_.bytes() + readings_.bytes() + 3 * present_.bytes() +
         prescribedOnDevice_.bytes() + contactNodes_.bytes() + sentNodes_.bytes() + atContacts_.bytes() +
         losses_.bytes() + remote_.bytes();
}

template class Conductors<float>;
template class Conductors<double>;

}  // namespace coppice::lbm::detail
