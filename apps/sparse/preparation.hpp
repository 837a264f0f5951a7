#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "catalogue.hpp"
#include "keys.hpp"

namespace coppice::coding {

enum class Normalize : std::uint8_t { none, standardize, whiten };

/// How the input's images become those that are coded.
struct Preparation {
  std::optional<sparse::Extent> crop;
  std::int64_t crops = 1;  ///< Of each image.
  std::int64_t pool = 1;   ///< Each crop is drawn at random from this many, so that a batch mixes images.
  Normalize normalize = Normalize::none;
  /// Before the crops are cut, as is whitening, or those of a clear sky would teach a dictionary the camera's noise.
  bool standardizeWhole = false;
  double lowPass = 0;           ///< In pixels: the width of the blur that is left out of the coding. 0 for none.
  bool keepsFlatAreas = false;  ///< Out of the blur, so that their edges need no code.
  std::optional<double> noise;

  /// Along an axis on which an image is smaller than the crop, it stays whole.
  RasterSize sizeAfter(const RasterSize& size) const;
  std::vector<Series> seriesAfter(const std::vector<Series>& series) const;
};

Preparation readPreparation(const detail::Setting& input, Task task, const Catalogue& catalogue, sparse::Extent patch);

}  // namespace coppice::coding
