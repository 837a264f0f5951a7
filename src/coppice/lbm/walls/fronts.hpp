#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "coppice/device/detail/launch.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/lbm/cells/disk.hpp"
#include "coppice/lbm/cells/listed_state.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"
#include "coppice/lbm/walls/front_table.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// The fronts of a rank's openings on its device, for any engine.
template <class T>
class Fronts {
 public:
  /// Keeps a reference to `problem`.
  Fronts(const FlowProblem& problem, FrontTable table, Device device)
      : problem_(problem),
        cells_(device, table.cells),
        links_(device, roundedLinks(table.links)),
        drives_(device, problem.openings.size()),
        states_(device, std::vector<FrontState<T>>(table.cells.size())),
        starts_(std::move(table.starts)),
        positions_(std::move(table.positions)),
        meanHeights_(std::move(table.meanHeights)),
        rimFactors_(std::move(table.rimFactors)) {}

  /// Sets the velocities of their links: for the coming step if it `advances`, and else as they were in the last.
  template <class Cells>
  void drive(const Cells& cells, Vector3<T>* velocities, bool advances) {
    if (problem_.openings.empty()) return;
    if (std::vector<OpeningDrive> drives = problem_.openBoundaries->drives(); drives != uploaded_)
      upload(std::move(drives));
    forEachItem(cells_.device(), cells_.count(),
                DriveFronts<T, Cells>{cells, cells_.data(), links_.data(), drives_.data(), states_.data(), velocities,
                                      advances});
  }

  /// In the last step. Collective.
  template <class Cells>
  std::vector<OpeningState> measure(const Cells& cells, Vector3<T>* velocities, Summation& summation,
                                    const Communicator& ranks) {
    drive(cells, velocities, false);
    const FrontTerms<T, Cells> terms{cells, cells_.data(), links_.data(), velocities};
    std::vector<Sums<2>> sums;
    for (std::size_t i = 0; i < problem_.openings.size(); ++i)
      sums.push_back(summation.overItems(starts_[i], starts_[i + 1] - starts_[i], terms));
    ranks.allReduce(std::span(sums), std::plus{});
    const Units units = Units::of(problem_);
    std::vector<OpeningState> states;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const auto [flow, density] = sums[i].values();
      states.push_back({flow * rimFactors_[i] * units.flow(),
                        (density + uploaded_[i].densityGradient * meanHeights_[i]) * units.pressure()});
    }
    return states;
  }

  void registerState(StateRegistry& registry) {
    for (std::size_t opening = 0; opening < problem_.openings.size(); ++opening) {
      if (problem_.openings[opening].kind != Opening::Kind::pressure) continue;
      std::vector<Cell> cells(positions_.begin() + starts_[opening], positions_.begin() + starts_[opening + 1]);
      const auto place = [first = starts_[opening]](std::vector<FrontState<T>>& states, std::size_t i, int k) -> T& {
        return states[first + i][k];
      };
      registry.add(listedIn(states_, "front_" + std::to_string(opening), FrontState<T>::count, std::move(cells), place),
                   StateRegistry::Role::record);
    }
  }

  std::size_t bytes() const { return cells_.bytes() + links_.bytes() + drives_.bytes() + states_.bytes(); }

 private:
  static std::array<T, DevelopedFlow::modeCount> roundedModes(const DevelopedFlow::Amplitudes& exact) {
    std::array<T, DevelopedFlow::modeCount> values{};
    std::ranges::transform(exact, values.begin(), [](double value) { return static_cast<T>(value); });
    return values;
  }

  static std::vector<FrontLink<T>> roundedLinks(const std::vector<FrontLink<double>>& exact) {
    std::vector<FrontLink<T>> links;
    links.reserve(exact.size());
    for (const auto& [link, area, speeds] : exact) links.push_back({link, area.template as<T>(), roundedModes(speeds)});
    return links;
  }

  void upload(std::vector<OpeningDrive> drives) {
    std::vector<FrontDrive<T>> rounded;
    for (std::size_t i = 0; i < drives.size(); ++i) {
      const Opening& opening = problem_.openings[i];
      rounded.push_back({roundedModes(drives[i].amplitudes), Disk(problem_, opening).normal().as<T>(),
                         static_cast<T>(drives[i].meanSpeed), static_cast<T>(drives[i].excessDensity),
                         static_cast<T>(drives[i].densityGradient), opening.kind == Opening::Kind::pressure});
    }
    drives_.upload(rounded);
    uploaded_ = std::move(drives);
  }

  const FlowProblem& problem_;
  Buffer<FrontCell> cells_;
  Buffer<FrontLink<T>> links_;
  Buffer<FrontDrive<T>> drives_;
  Buffer<FrontState<T>> states_;
  std::vector<std::int64_t> starts_;
  std::vector<Cell> positions_;
  std::vector<double> meanHeights_;
  std::vector<double> rimFactors_;
  std::vector<OpeningDrive> uploaded_;
};

}  // namespace coppice::lbm::detail
