#pragma once

#include <algorithm>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "coppice/device/detail/launch.hpp"
#include "coppice/field/detail/cell_tiles.hpp"
#include "coppice/sweep/detail/sweep_plan.hpp"

namespace coppice::detail {

/// A kernel's inputs or outputs, as a chain that is trivially copyable, which std::tuple is not.
template <template <class> class Port, class... T>
struct Ports {
  template <class Make>
  Ports(const Make& /*make*/, std::size_t /*index*/) {}
};

template <template <class> class Port, class First, class... Rest>
struct Ports<Port, First, Rest...> {
  Port<First> first;
  Ports<Port, Rest...> rest;

  template <class Make>
  Ports(const Make& make, std::size_t index) : first(make(std::type_identity<First>{}, index)), rest(make, index + 1) {}

  template <std::size_t Index>
  COPPICE_KERNEL const auto& get() const {
    if constexpr (Index == 0) {
      return first;
    } else {
      return rest.template get<Index - 1>();
    }
  }
};

/// The components that a kernel's return value fills.
template <class Value, class Element>
inline constexpr int componentsReturned = 1;
template <class Number, class Element>
inline constexpr int componentsReturned<Vector3<Number>, Element> = std::is_arithmetic_v<Element> ? 3 : 1;

/// Applies a user's kernel to one cell.
template <class Kernel, class Inputs, class Outputs>
struct CellUpdate;

template <class Kernel, class... In, class... Out>
struct CellUpdate<Kernel, std::tuple<In...>, std::tuple<Out...>> {
  static constexpr std::size_t widestElement = std::max({sizeof(In)..., sizeof(Out)...});
  static constexpr bool returnsValue = !std::is_invocable_v<const Kernel&, Neighbourhood<In>..., Result<Out>...>;
  static_assert(!returnsValue || (sizeof...(Out) == 1 && std::is_invocable_v<const Kernel&, Neighbourhood<In>...>),
                "a sweep's kernel has a const operator() that takes a Neighbourhood of each field it reads, and then "
                "a Result for each field it writes; for one output it may return the value instead");
  using FirstOut = std::tuple_element_t<0, std::tuple<Out...>>;

  using Returned = typename std::conditional_t<returnsValue, std::invoke_result<const Kernel&, Neighbourhood<In>...>,
                                               std::type_identity<void>>::type;
  /// 0 for a kernel that takes results.
  static constexpr int returnedComponents =
      returnsValue ? componentsReturned<std::remove_cvref_t<Returned>, FirstOut> : 0;

  Kernel kernel;
  Selection selection;
  Ports<SweepInput, In...> inputs;
  Ports<SweepOutput, Out...> outputs;

  CellUpdate(const Kernel& given, const SweepPlan& plan, const Selection& cells)
      : kernel(given),
        selection(cells),
        inputs([&](auto type, std::size_t i) { return plan.input<typename decltype(type)::type>(i); }, 0),
        outputs([&](auto type, std::size_t i) { return plan.output<typename decltype(type)::type>(i); }, 0) {}

  template <bool Selective>
  COPPICE_KERNEL void apply(const SweptCell& cell) const {
    apply<Selective>(cell, std::index_sequence_for<In...>{}, std::index_sequence_for<Out...>{});
  }

  /// On the CPU, asks for the cells that the same run of the next row will be the first to touch.
  /// Unless it is inlined first, GCC drops a function that only prefetches.
  [[gnu::always_inline]] void prefetchNextRow(const SweptCell& first, int length) const {
    prefetchNextRow(first, length, std::index_sequence_for<In...>{}, std::index_sequence_for<Out...>{});
  }

 private:
  template <std::size_t... I, std::size_t... O>
  [[gnu::always_inline]] void prefetchNextRow(const SweptCell& first, int length, std::index_sequence<I...> /*inputs*/,
                                              std::index_sequence<O...> /*outputs*/) const {
    (prefetch(first, length, inputs.template get<I>().field, inputs.template get<I>().layers.high), ...);
    (prefetch(first, length, outputs.template get<O>().target, Cell{}), ...);
  }

  template <class T>
  [[gnu::always_inline]] static void prefetch(const SweptCell& first, int length, const ForestView<T>& field,
                                              const Cell& reach) {
    constexpr int perCacheLine = std::max<int>(1, 64 / sizeof(T));
    const T* const row =
        first.addressIn(field, 0, 1 + static_cast<int>(reach.z > 0 ? 0 : reach.y), static_cast<int>(reach.z));
    for (int x = 0; x < length; x += perCacheLine) __builtin_prefetch(row + x, 0, 2);
  }

  template <bool Selective, std::size_t... I, std::size_t... O>
  COPPICE_KERNEL void apply(const SweptCell& cell, std::index_sequence<I...> /*inputs*/,
                            std::index_sequence<O...> /*outputs*/) const {
    if (Selective && !selection.holds(cell)) {
      (keep(outputs.template get<O>(), cell), ...);
    } else if constexpr (returnedComponents == 3) {
      const auto vector = kernel(Neighbourhood<In>(inputs.template get<I>(), cell)...);
      FirstOut* const first = cell.addressIn(outputs.first.target);
      COPPICE_UNROLL
      for (int f = 0; f < 3; ++f) first[f * outputs.first.target.fStride()] = static_cast<FirstOut>(vector[f]);
    } else if constexpr (returnsValue) {
      *cell.addressIn(outputs.first.target) = kernel(Neighbourhood<In>(inputs.template get<I>(), cell)...);
    } else {
      kernel(Neighbourhood<In>(inputs.template get<I>(), cell)...,
             Result<Out>(outputs.template get<O>().target, outputs.template get<O>().components, cell)...);
    }
  }

  template <class T>
  COPPICE_KERNEL static void keep(const SweepOutput<T>& output, const SweptCell& cell) {
    if (!output.isBuffered) return;
    const std::int64_t fStride = output.old.fStride();
    for (int f = 0; f < (returnsValue ? returnedComponents : output.components); ++f) {
      cell.addressIn(output.target)[f * fStride] = readOnly(cell.addressIn(output.old) + f * fStride);
    }
  }
};

/// On a GPU, a thread's column is unrolled, so that its reads overlap and those along z are made once.
template <class Update, bool Selective>
struct SweepKernel {
  static constexpr int threads = CellTiles::threads;
  /// Measured with a 7-point stencil: doubles gain more from registers than from threads.
  static constexpr int tilesPerMultiprocessor = Update::widestElement >= sizeof(double) ? 2 : 3;
  static constexpr int depth = 16;
  struct Shared {};

  CellTiles boxes;
  Update update;

  COPPICE_KERNEL void operator()(const Tile& tile, Shared& /*shared*/) const {
    const CellTiles::Column column = boxes.column(tile.index(), tile.thread());
    if (column.length == depth) {
      COPPICE_UNROLL
      for (int i = 0; i < depth; ++i) apply(column, i, i, depth - 1 - i);
    } else {
      for (int i = 0; i < column.length; ++i) apply(column, i, 0, 0);
    }
  }

  COPPICE_KERNEL void apply(const CellTiles::Column& column, int i, int clearBelow, int clearAbove) const {
    const BlockEntry& block = column.block;
    update.template apply<Selective>(SweptCell{block.slot, block.origin, SweptAxis{column.x, 0, block.size.x, 0, 0},
                                               SweptAxis{column.y, 0, block.size.y, 0, 0},
                                               SweptAxis{column.firstZ, i, block.size.z, clearBelow, clearAbove},
                                               false});
  }
};

/// On the CPU, the cells of a row that are out of reach of its ends make a loop that the compiler vectorises.
template <bool Selective, class Update>
__attribute__((flatten)) void sweepRow(const Update& __restrict__ update, const SweepPlan& plan, const BlockEntry block,
                                       int y, int z) {
  const int size = block.size.x;
  const int first = plan.hasUnitStride() ? std::min(plan.reachAlongX(), size) : size;
  const int end = std::max(first, size - plan.reachAlongX());
  const auto cellAt = [&](int x, int clear, bool unitStride) {
    return SweptCell{block.slot,
                     block.origin,
                     SweptAxis{0, x, size, clear, clear},
                     SweptAxis{y, 0, block.size.y, 0, 0},
                     SweptAxis{z, 0, block.size.z, 0, 0},
                     unitStride};
  };
  // Rows are aligned, and a store that straddles two cache lines is slow. So the long runs start at a whole vector.
  constexpr int run = 128;
  const int aligned = std::min(static_cast<int>(roundUp(first, 8)), end);
  for (int from = first, to = aligned; from < end; from = std::exchange(to, std::min(to + run, end))) {
    update.prefetchNextRow(cellAt(from, 0, true), to - from);
#pragma GCC ivdep
    for (int x = from; x < to; ++x) update.template apply<Selective>(cellAt(x, std::numeric_limits<int>::max(), true));
  }
  for (int i = 0; i < first + size - end; ++i) {
    update.template apply<Selective>(cellAt(i < first ? i : i - first + end, 0, false));
  }
}

template <bool Selective, class Update>
void sweepCells(const Update& update, const SweepPlan& plan, const BlockTable& table) {
  if (runsTiles(table.device())) {
    const CellTiles boxes(table, SweepKernel<Update, Selective>::depth);
    launchTiles(table.device(), boxes.count(), SweepKernel<Update, Selective>{boxes, update});
    return;
  }
#pragma omp parallel
  forEachRowOfThread(table, [&](const BlockEntry& block, int y, int z) {
    if (y == 0 && z % 16 == 0) plan.progress();
    sweepRow<Selective>(update, plan, block, y, z);
  });
}

/// A sweep's first run, which also notes any read past the ghost layers. It is not tuned.
template <class Update>
struct CheckedSweepKernel {
  static constexpr int threads = CellTiles::threads;
  static constexpr int tilesPerMultiprocessor = 1;
  struct Shared {};

  CellTiles boxes;
  Update update;
  std::uint64_t* strayRead;

  COPPICE_KERNEL void operator()(const Tile& tile, Shared& /*shared*/) const {
    const CellTiles::Column column = boxes.column(tile.index(), tile.thread());
    for (int i = 0; i < column.length; ++i) apply(column.block, column.x, column.y, column.firstZ + i);
  }

  COPPICE_KERNEL void apply(const BlockEntry& block, int x, int y, int z) const {
    SweptCell cell = sweptCellAt(block, Vector3<int>{x, y, z});
    cell.strayRead = strayRead;
    update.template apply<true>(cell);
  }
};

template <class Update>
void sweepCellsChecked(const Update& update, std::uint64_t* strayRead, const BlockTable& table) {
  const CheckedSweepKernel<Update> kernel{CellTiles(table), update, strayRead};
  if (runsTiles(table.device())) {
    launchTiles(table.device(), kernel.boxes.count(), kernel);
    return;
  }
#pragma omp parallel
  forEachRowOfThread(table, [&](const BlockEntry& block, int y, int z) {
    for (int x = 0; x < block.size.x; ++x) kernel.apply(block, x, y, z);
  });
}

}  // namespace coppice::detail
