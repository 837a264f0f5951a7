#pragma once

#include <string>
#include <utility>
#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/field/detail/listed_data.hpp"
#include "coppice/forest/forest.hpp"
#include "coppice/lbm/cells/cell_address.hpp"

namespace coppice::lbm::detail {

inline Cell globalCellOf(const Forest& forest, const CellAddress& address) {
  return forest.interval(forest.localId(address.slot)).min + address.cell.as<std::int64_t>();
}

/// The state that `buffer` holds for some cells. `place(elements, i, k)` is component k of cell i, in a host copy.
template <class Element, class Place>
ListedData listedIn(Buffer<Element>& buffer, std::string name, int components, std::vector<Cell> cells,
                    const Place& place) {
  const std::size_t count = cells.size() * components;
  ListedData data{.name = std::move(name), .components = components, .cells = std::move(cells)};
  data.read = [&buffer, count, components, place] {
    std::vector<Element> elements = buffer.download();
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i)
      values[i] = place(elements, i / components, static_cast<int>(i % components));
    return values;
  };
  data.write = [&buffer, components, place](std::span<const double> values) {
    std::vector<Element> elements = buffer.download();
    for (std::size_t i = 0; i < values.size(); ++i) {
      auto& number = place(elements, i / components, static_cast<int>(i % components));
      number = static_cast<std::remove_reference_t<decltype(number)>>(values[i]);
    }
    buffer.upload(elements);
  };
  return data;
}

}  // namespace coppice::lbm::detail
