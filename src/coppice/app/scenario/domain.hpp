#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/core/log.hpp"

namespace coppice::detail {

/// A scenario's [domain]. A 2-D one is a grid one cell deep, periodic along z and centred on z = 0.
struct Domain {
  Grid grid;
  int dimensions = 3;
  std::array<bool, 3> periodic{};
  std::optional<Cell> block;

  Point size() const { return grid.cells.as<double>() * grid.spacing; }
  double longestSide() const { return std::max({size().x, size().y, size().z}); }
  /// What an integral over the grid is divided by, so that in 2-D it is per metre of depth.
  double depth() const { return dimensions == 2 ? grid.spacing : 1; }
  /// The axis along which a picture shows it best.
  int viewingAxis() const;
  /// "(1, 2)" in 2-D, and "(1, 2, 3)" in 3-D.
  std::string text(const Point& point) const;
  std::string text(const BoundingBox& box) const;
  /// "101 x 37" in 2-D, and "101 x 37 x 13" in 3-D.
  std::string sizeText(const Cell& cells) const;
};

void checkDomainKeys(const Setting& table);

Cell readBlockCells(const Setting& key, int dimensions);

/// Where a length is no whole number of cells, one of `movableFaces` moves out. With none, the spacing gives way.
Domain readDomain(const Setting& table, const Log& log, const Words& movableFaces = {});

/// The keys of [boundary]. A face's number is its place here.
inline constexpr std::array faceKeys{"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};

/// The number and the place in [boundary] of each face that is not periodic. Any other key there is refused.
std::vector<std::pair<int, Setting>> facesOf(const Setting& boundary, const Domain& domain);

}  // namespace coppice::detail
