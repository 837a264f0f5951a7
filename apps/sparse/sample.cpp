#include "sample.hpp"

#include <algorithm>

#include "noise.hpp"
#include "raster_tools.hpp"

namespace coppice::coding {

Raster Sample::coded() const { return normalized(seen, Normalize::whiten); }

Raster Sample::restored(Raster reconstruction) const {
  std::ranges::transform(reconstruction.values, base.values, reconstruction.values.begin(),
                         [&](float value, float smooth) { return static_cast<float>(smooth + scale * value); });
  return reconstruction;
}

Raster Sample::normalized(Raster image, Normalize normalize) const {
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    const double offset = normalize == Normalize::whiten ? base.values[i] : mean;
    image.values[i] = static_cast<float>((image.values[i] - offset) / scale);
  }
  return image;
}

Raster finishDenoising(const Sample& sample, Raster restored, double lowPass) {
  const std::vector<bool> flat = flatAreas(sample.seen);
  if (lowPass > 0) {
    const Raster excess = blurredAround(difference(restored, sample.seen), lowPass, flat);
    restored = difference(std::move(restored), excess);
  }
  for (std::size_t i = 0; i < flat.size(); ++i) {
    restored.values[i] =
        flat[i] ? sample.seen.values[i] : std::clamp(restored.values[i], sample.range.low, sample.range.high);
  }
  return restored;
}

}  // namespace coppice::coding
