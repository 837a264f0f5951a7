#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/schedule.hpp"
#include "coppice/io/cell_selection.hpp"
#include "coppice/io/image/pictures.hpp"

namespace coppice::detail {

/// One [[extract]]: a further series for ParaView.
struct ExtractSettings {
  std::string name;
  Words fields;
  CellSelection selection;
  Schedule schedule;
};

/// One [[picture]].
struct PictureSettings {
  std::string name;
  std::string field;
  std::optional<int> component;  ///< Otherwise the magnitude.
  std::string label;             ///< What the colours show, with its unit.
  std::optional<Range> range;
  BoundingBox box;
  Schedule schedule;
  int normal = 2;                      ///< Of a slice.
  std::optional<VortexView> vortices;  ///< In place of a slice.
  bool showsBodies = true;
};

/// What a scenario wants to see of its fields, beyond `OutputSettings`.
struct ViewSettings {
  CellSelection selection;  ///< For the series of [output].
  std::vector<ExtractSettings> extracts;
  std::vector<PictureSettings> pictures;

  /// Those that the extracts and pictures name.
  Words fields() const;
};

/// What an app has to show.
struct ViewOffer {
  struct Field {
    std::string name;
    int components = 1;
    std::string unit{};
    std::optional<int> shownComponent{};  ///< By default.
  };

  /// The defaults for pictures of vortices.
  struct Vortices {
    BoundingBox box;
    std::optional<double> threshold;
  };

  std::vector<Field> fields;  ///< Pictures show the first by default.
  Words byDefault;            ///< Those of an extract.
  std::optional<Vortices> vortices{};
};

/// A field of every picture, unless the app has one of this name: the level of each cell.
inline constexpr const char* levelField = "level";

ViewSettings readViews(const Setting& scenario, const Domain& domain, const ViewOffer& offer, double timeStep);

}  // namespace coppice::detail
