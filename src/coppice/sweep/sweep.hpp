#pragma once

#include <tuple>
#include <utility>

#include "coppice/halo/faces.hpp"
#include "coppice/halo/ghost_exchange.hpp"
#include "coppice/sweep/detail/sweep_kernel.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/sweep/neighbourhood.hpp"
#include "coppice/sweep/per_level.hpp"
#include "coppice/sweep/sweep_options.hpp"

namespace coppice {
namespace detail {

template <class Elements>
struct Reads {
  SweepPlan::Pools pools;
  SweepPlan::Elements elements;
};

template <class Elements>
struct Writes {
  SweepPlan::Pools pools;
};

}  // namespace detail

/// The fields that a sweep's kernel gets a `Neighbourhood` of, in this order.
template <class... T>
detail::Reads<std::tuple<T...>> reads(const ForestField<T>&... fields) {
  return detail::Reads<std::tuple<T...>>{detail::SweepPlan::Pools{fields.pool()...},
                                         detail::SweepPlan::Elements{detail::levelElementOf<T>()...}};
}

/// The fields that a sweep's kernel gets a `Result` for, in this order. They may be among those that it reads.
template <class First, class... T>
detail::Writes<std::tuple<First, T...>> writes(const ForestField<First>& first, const ForestField<T>&... fields) {
  return detail::Writes<std::tuple<First, T...>>{detail::SweepPlan::Pools{first.pool(), fields.pool()...}};
}

/// Applies a kernel to all cells of all of a rank's blocks, in one launch on the fields' device. It exchanges ghosts
/// and applies face conditions where a field that it reads has changed; blocks that need no message then go first, in a
/// launch of their own. A field that it both reads and writes takes twice its memory. All ranks run their sweeps in the
/// same order. On a refined forest it visits the leaves, and a `PerLevel` in place of the kernel takes a launch a
/// level.
template <class Kernel, class Inputs, class Outputs>
class Sweep {
 public:
  Sweep(detail::Reads<Inputs> inputs, detail::Writes<Outputs> outputs, const Kernel& kernel,
        const SweepOptions& options = {})
      : kernel_(kernel),
        plan_(std::move(inputs.pools), std::move(inputs.elements), std::move(outputs.pools), options,
              Update::returnedComponents, detail::isPerLevel<Kernel>) {}

  /// Reads and writes one field.
  template <class T>
  Sweep(const ForestField<T>& field, const Kernel& kernel, const SweepOptions& options = {})
      : Sweep(reads(field), writes(field), kernel, options) {}

  /// The first run throws a UsageError, on all ranks, if the kernel reads past ghost layers or components.
  void operator()() {
    plan_.run([this](const detail::Selection& selection, const detail::BlockTable& blocks, int level) {
      const Update update(detail::kernelAt(kernel_, level), plan_, selection);
      if (std::uint64_t* const strayRead = plan_.strayRead()) {
        detail::sweepCellsChecked(update, strayRead, blocks);
      } else if (selection.isEverything()) {
        detail::sweepCells<false>(update, plan_, blocks);
      } else {
        detail::sweepCells<true>(update, plan_, blocks);
      }
    });
  }

  /// To change its parameters between runs.
  Kernel& kernel() { return kernel_; }

 private:
  using Update = detail::CellUpdate<detail::KernelIn<Kernel>, Inputs, Outputs>;

  Kernel kernel_;
  detail::SweepPlan plan_;
};

template <class T, class Kernel>
Sweep(ForestField<T>, Kernel, SweepOptions = {}) -> Sweep<Kernel, std::tuple<T>, std::tuple<T>>;

}  // namespace coppice
