#pragma once

#include "coppice/lbm/flow_results.hpp"

namespace coppice::lbm::detail {

/// What one level knows of a body that crosses its border. Where the levels meet, their staircases leave a gap, on
/// which a uniform pressure would push. These terms let a refined flow take that out of the load.
struct SeamTerms {
  // The sums of `LinkSum::density` over the cells at the border with the finer level.
  double carried = 0;
  double weights = 0;
  BodyLoad unitLoad;       ///< Of the links that count.
  BodyLoad wholeUnitLoad;  ///< Of all links, on level 0 alone.
};

}  // namespace coppice::lbm::detail
