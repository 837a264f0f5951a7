#include "coppice/lbm/couplings/scalars/scalar_level.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>

#include "coppice/core/error.hpp"
#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/couplings/scalars/observer_kernels.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {
namespace {

/// The share of a cell's heat that may diffuse to its neighbours in a step, without and with the eddy diffusivity.
/// The rest is left to advection, so that no new extremum can arise.
constexpr double molecularShare = 0.6;
constexpr double turbulentShare = 0.7;

}  // namespace

ExchangeOptions acrossFaces(int first, int end) {
  std::vector<int> components(end - first);
  std::iota(components.begin(), components.end(), first);
  return {.components = [=](const Direction& d) { return dot(d, d) == 1 ? components : std::vector<int>{}; }};
}

int substepsNeeded(const FlowProblem& problem, const Scalar& scalar) {
  const double diffusivity = scalar.diffusivity / Units::of(problem).viscosity();
  const double substeps = std::ceil(2 * scalarAxes(problem.grid.cells) * diffusivity / molecularShare);
  if (std::isnan(diffusivity) || diffusivity < 0 || substeps > 1e6) {
    throw UsageError("a flow problem needs a diffusivity from 0 to 10^5 cells squared a step");
  }
  return std::max(static_cast<int>(substeps), 1);
}

template <class T>
ScalarLevel<T>::ScalarLevel(const FlowLevel& level, const ForestField<T>& carrier, const ScalarSetup& setup,
                            int substeps)
    : grid_(level.problem.grid),
      units_(Units::of(level.problem)),
      axes_(scalarAxes(grid_.cells)),
      substeps_(substeps),
      hasCoarser_(level.number > 0),
      cellVolume_(std::pow(grid_.spacing, 3) * depthFactor(level.problem, level.number)),
      diffusivity_(setup.scalar.diffusivity / units_.viscosity()),
      base_(setup.base),
      state_(carrier.cloneUninitialized()),
      next_(carrier.cloneUninitialized()),
      carrier_(carrier),
      flags_(level.forest, carrier.device(), scalarFieldOptions(grid_.cells, 1)),
      exchangeState_(state_, acrossFaces(0, ScalarState::remainder)),
      sources_(level, carrier.device(), setup),
      ownerStarts_(domainFaces + level.problem.bodies.size() + 1),
      summation_(carrier.device()),
      watchdog_(grid_, carrier.device()) {}

template <class T>
void ScalarLevel<T>::setLinks(ScalarSurvey survey) {
  GhostExchange(flags_, acrossFaces(0, 1))();
  std::ranges::stable_sort(survey.links, precedes, [](const auto& owned) { return owned.link.cell; });
  std::vector<ScalarLink> links;
  std::vector<std::int64_t> starts;
  std::vector<std::vector<std::int64_t>> ofOwners(ownerStarts_.size() - 1);
  for (const auto& [link, owner] : survey.links) {
    if (links.empty() || precedes(links.back().cell, link.cell)) starts.push_back(std::ssize(links));
    if (owner >= 0 && owner < std::ssize(ofOwners)) ofOwners[owner].push_back(std::ssize(links));
    links.push_back(link);
  }
  starts.push_back(std::ssize(links));
  std::vector<std::int64_t> byOwner;
  for (std::size_t owner = 0; owner < ofOwners.size(); ++owner) {
    byOwner.insert(byOwner.end(), ofOwners[owner].begin(), ofOwners[owner].end());
    ownerStarts_[owner + 1] = std::ssize(byOwner);
  }
  const Device device = state_.device();
  links_ = Buffer(device, links);
  cellStarts_ = Buffer(device, starts);
  linksByOwner_ = Buffer(device, byOwner);
  prescribed_ = std::move(survey.values);
  prescribedOnDevice_ = Buffer(device, prescribed_.at(0));
}

template <class T>
void ScalarLevel<T>::start(const Formula<double>& initial) {
  const std::vector<BlockChunk> chunks = localChunks(state_.pool()->tiling(), 1 << 17);
  std::mutex writing;
  forEachTask(std::ssize(chunks), [&, own = initial](std::int64_t i) {
    const CellInterval& cells = chunks[i].cells;
    std::vector<T> values(cells.cellCount() * ScalarState::count);
    cells.forEach([&](const Cell& cell) {
      values[cells.indexOf(cell) * ScalarState::count] = static_cast<T>(own(grid_.center(cell), 0) - base_);
    });
    const std::scoped_lock lock(writing);
    state_.pool()->write(chunks[i].block, cells, std::as_bytes(std::span(values)));
  });
  forEachCell(state_, StartScalar<T>{state_.view(), carrier_.constView(), flags_.constView()});
}

template <class T>
ScalarView<T> ScalarLevel<T>::view() const {
  const ForestField<T>* source = sources_.field();
  return {state_.constView(),
          carrier_.constView(),
          flags_.constView(),
          (source != nullptr ? *source : state_).constView(),
          source != nullptr,
          static_cast<T>(diffusivity_),
          static_cast<T>(turbulentShare * substeps_ / (2 * axes_) - diffusivity_),
          static_cast<T>(1.0 / substeps_)};
}

template <class T>
double ScalarLevel<T>::volumeReached(const ScalarSurvey& survey, std::size_t link, std::int64_t substeps) const {
  const ScalarLink& own = survey.links[link].link;
  const auto isOfCell = [&](std::size_t i) {
    return survey.links[i].link.cell.slot == own.cell.slot && survey.links[i].link.cell.cell == own.cell.cell;
  };
  while (link > 0 && isOfCell(link - 1)) --link;
  const double diffused = diffusivity_ / substeps_;
  double weights = 0;
  std::array<double, 2> implicit{};  // to walls, and to conductors
  for (; link < survey.links.size() && isOfCell(link); ++link) {
    const ScalarLink& other = survey.links[link].link;
    const bool isContact = other.kind == ScalarLink::Kind::conductor;
    weights += isContact ? other.weight : 0;
    implicit[isContact ? 1 : 0] += std::max(other.weight - 2, 0.0) * diffused;
  }
  const double direct = own.weight * diffused * (1 + implicit[0]) / (1 + implicit[0] + implicit[1]);
  // After the cell itself, only diffusion takes more.
  const auto count = static_cast<double>(substeps);
  const double onwards =
      std::min(direct * (count - 1), 2 * std::sqrt(diffused * (count - 1)) + 1 - std::min(direct, 1.0));
  return cellVolume_ * (direct + onwards + count * diffused * std::min(bypassOf(own.weight, weights), mostBypass));
}

template <class T>
void ScalarLevel<T>::prescribeAt(double time) {
  if (prescribed_.variesInTime()) prescribedOnDevice_.upload(prescribed_.at(time));
}

template <class T>
void ScalarLevel<T>::advance(LinkEnds ends, bool startsCoarserStep) {
  const Device device = state_.device();
  ends.prescribed = prescribedOnDevice_.data();
  if (hasCoarser_) {
    forEachItem(device, links_.count(), FillCoarseGhosts<T>{state_.view(), links_.data(), ends.fromCoarser});
  }
  if (axes_ == 2) {
    forEachCell(state_, AdvanceScalar<T, 2>{view(), next_.view()});
  } else {
    forEachCell(state_, AdvanceScalar<T, 3>{view(), next_.view()});
  }
  forEachItem(device, cellStarts_.count() - 1,
              AdvanceLinkedScalar<T>{view(), next_.view(), axes_, cellVolume_, startsCoarserStep, cellStarts_.data(),
                                     links_.data(), ends});
  state_.swapDataPointers(next_);
}

template <class T>
void ScalarLevel<T>::watch(std::int64_t step) {
  forEachCell(state_, WatchScalar<T>{state_.constView(), watchdog_.watch(step)});
}

template <class T>
std::vector<double> ScalarLevel<T>::conduction(LinkEnds ends) {
  ends.prescribed = prescribedOnDevice_.data();
  const ConductionTerms<T> terms{view(), linksByOwner_.data(), links_.data(), ends};
  std::vector<Sums<1>> sums;
  for (std::size_t owner = 0; owner + 1 < ownerStarts_.size(); ++owner) {
    sums.push_back(summation_.overItems(ownerStarts_[owner], ownerStarts_[owner + 1] - ownerStarts_[owner], terms));
  }
  ranks().allReduce(std::span(sums), std::plus{});
  std::vector<double> flows;
  flows.reserve(sums.size());
  for (const Sums<1>& sum : sums) flows.push_back(sum.values()[0] * cellVolume_ / units_.time);
  return flows;
}

template <class T>
std::array<double, 4> ScalarLevel<T>::content(double least, double most) {
  const ContentTerms<T> terms{state_.constView(), flags_.constView(), least, most};
  std::array<double, 4> sums = summation_.overCells(state_.pool()->blocks(), terms).valuesOver(ranks());
  for (double& sum : sums) sum *= cellVolume_;
  return sums;
}

template <class T>
std::array<double, 2> ScalarLevel<T>::range() {
  const RangeTerms<T> terms{state_.constView(), flags_.constView()};
  return summation_.overCells<Largest>(state_.pool()->blocks(), terms).valuesOver(ranks());
}

template <class T>
CellData ScalarLevel<T>::values(const std::string& name) const {
  const auto read = [state = state_.cellData("state"), flags = flags_.cellData("flags"), base = base_](
                        int block, const CellInterval& cells, std::span<std::byte> bytes) {
    const std::vector<double> stored = state.readAsDouble(block, cells);
    const std::vector<double> kinds = flags.readAsDouble(block, cells);
    std::vector<T> values(kinds.size());
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      if (kinds[i] != 0) values[i] = static_cast<T>(base + stored[i * ScalarState::count]);
    }
    std::memcpy(bytes.data(), values.data(), values.size() * sizeof(T));
  };
  return {name, 1, elementTypeOf<T>(), read};
}

template <class T>
std::size_t ScalarLevel<T>::bytes() const {
  return state_.pool()->bytes() + next_.pool()->bytes() + flags_.pool()->bytes() + sources_.bytes() + links_.bytes() +
         cellStarts_.bytes() + linksByOwner_.bytes() + prescribedOnDevice_.bytes();
}

template class ScalarLevel<float>;
template class ScalarLevel<double>;

}  // namespace coppice::lbm::detail
