#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/results/cell_gather.hpp"
#include "coppice/app/results/csv_file.hpp"
#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/schedule.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice::detail {

/// One [[probe]] of a scenario.
struct ProbeSettings {
  std::string fileName;
  std::vector<Point> points;
  Schedule schedule;
  Setting entry;
};

/// The app reads any `furtherKeys` from the entries.
std::vector<ProbeSettings> readProbes(const Setting& list, const Domain& domain, double timeStep,
                                      Words furtherKeys = {});

/// Interpolates cell data to fixed points, each on the level of the leaf that holds it. No bit of a value depends on
/// the decomposition. Collective.
class Probe {
 public:
  using Walls = std::vector<std::shared_ptr<const Shape>>;

  /// Cells where `solid` is not zero are left out, and so are those that one of the `walls` hides from a point. A point
  /// inside a body reads NaN.
  Probe(const Forest& forest, const Grid& grid, std::vector<Point> points, const std::optional<CellData>& solid,
        Walls walls = {});

  /// After a regrid, and before the next sample.
  void follow(const Forest& forest, const std::optional<CellData>& solid);
  bool isOn(const Forest& forest) const { return gather_.forest() == forest; }

  /// For each point: the time, its position, and the components of each field.
  std::vector<CsvFile::Row> sample(double time, const std::vector<CellData>& fields) const;

 private:
  Grid grid_;
  std::vector<Point> points_;
  Walls walls_;
  std::vector<std::vector<double>> weights_;  ///< For each point. `gather_` has their cells, in the same order.
  CellGather gather_;
};

}  // namespace coppice::detail
