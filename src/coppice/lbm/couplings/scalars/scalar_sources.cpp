#include "coppice/lbm/couplings/scalars/scalar_sources.hpp"

#include <mutex>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/cells/shares.hpp"
#include "coppice/lbm/couplings/scalars/scalar_cells.hpp"
#include "coppice/sweep/for_each_cell.hpp"

namespace coppice::lbm::detail {

template <class T>
ScalarSources<T>::ScalarSources(const FlowLevel& level, Device device, const ScalarSetup& setup)
    : forest_(level.forest), device_(device), timeStep_(level.problem.timeStep) {
  std::vector<Term> steady;
  const auto add = [&](const Term& term) {
    if (term.rate.variesInTime()) {
      addUnsteady(level.problem.grid, term);
    } else if (!term.rate.isZero()) {
      steady.push_back(term);
    }
  };
  add({nullptr, setup.scalar.source});
  for (const Zone& zone : level.problem.zones) {
    const auto found = zone.sources.find(setup.scalar.name);
    if (found != zone.sources.end()) add({zone.shape.get(), found->second});
  }
  if (!steady.empty()) setSteady(level.problem.grid, steady);
  ratesOnDevice_ = Buffer(device, rates_.at(0));
}

template <class T>
ForestField<T> ScalarSources<T>::zeros() const {
  return {forest_, device_, scalarFieldOptions(forest_.cells(), 1)};
}

template <class T>
void ScalarSources<T>::setSteady(const Grid& grid, const std::vector<Term>& terms) {
  Pool& pool = *steady_.emplace(zeros()).pool();
  const std::vector<BlockChunk> chunks = localChunks(pool.tiling(), 1 << 17);
  std::mutex writing;
  forEachTask(std::ssize(chunks), [&, own = terms](std::int64_t i) {
    const CellInterval& cells = chunks[i].cells;
    std::vector<T> gains;
    for (const Term& term : own) {
      const std::vector<double> shares = sharesInside(term.shape, grid, cells);
      if (!shares.empty()) gains.resize(shares.size());
      for (std::int64_t k = 0; k < std::ssize(shares); ++k) {
        if (shares[k] != 0)
          gains[k] += static_cast<T>(shares[k] * timeStep_ * term.rate(grid.center(cells.cellAt(k)), 0));
      }
    }
    const std::scoped_lock lock(writing);
    if (!gains.empty()) pool.write(chunks[i].block, cells, std::as_bytes(std::span(gains)));
  });
}

template <class T>
void ScalarSources<T>::addUnsteady(const Grid& grid, const Term& term) {
  const std::size_t formula = rates_.addFormula(term.rate, 0, 1 / timeStep_);
  std::vector<SourceCell> list;
  for (const auto& [block, cells] : localChunks(Tiling(forest_))) {
    const Cell origin = forest_.interval(forest_.localId(block)).min;
    const std::vector<double> shares = sharesInside(term.shape, grid, cells);
    for (std::int64_t k = 0; k < std::ssize(shares); ++k) {
      if (shares[k] == 0) continue;
      const Cell cell = cells.cellAt(k);
      list.push_back({{slotOf(block), (cell - origin).as<int>()}, shares[k], rates_.add(formula, grid.center(cell))});
    }
  }
  unsteady_.emplace_back(device_, list);
}

template <class T>
void ScalarSources<T>::prepare(double time) {
  if (!given_ && unsteady_.empty()) return;
  ForestField<T>& sum = sum_ ? *sum_ : sum_.emplace(zeros());
  forEachCell(sum,
              StartSources<T>{sum.view(), steady_.value_or(sum).constView(), given_.value_or(ForestView<const float>()),
                              steady_.has_value(), given_.has_value(), static_cast<T>(timeStep_)});
  if (rates_.variesInTime()) ratesOnDevice_.upload(rates_.at(time + timeStep_ / 2));
  for (const Buffer<SourceCell>& cells : unsteady_) {
    forEachItem(device_, cells.count(), AddSource<T>{sum.view(), cells.data(), ratesOnDevice_.data()});
  }
}

template <class T>
std::size_t ScalarSources<T>::bytes() const {
  std::size_t all = (steady_ ? steady_->pool()->bytes() : 0) + (sum_ ? sum_->pool()->bytes() : 0);
  for (const Buffer<SourceCell>& cells : unsteady_) all += cells.bytes();
  return all + ratesOnDevice_.bytes();
}

template class ScalarSources<float>;
template class ScalarSources<double>;

}  // namespace coppice::lbm::detail
