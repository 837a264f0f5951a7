#include "sample_stream.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <utility>

#include "coppice/io/image_file.hpp"
#include "noise.hpp"
#include "raster_tools.hpp"

namespace coppice::coding {
namespace {

/// A flat image stays flat, where its deviation would only magnify round-off.
double scaleOf(double deviation, double mean) { return deviation > 1e-6 * std::abs(mean) ? deviation : 1; }

bool fitsEightBits(const Raster& image) {
  return std::ranges::all_of(image.values, [](float value) { return std::abs(std::remainder(255 * value, 1)) < 1e-3; });
}

void standardize(Sample& sample) {
  const auto [mean, deviation] = momentsOf(sample.seen.values);
  sample.mean = mean;
  sample.scale = scaleOf(deviation, mean);
}

}  // namespace

SampleStream::SampleStream(const Catalogue& catalogue, const Preparation& preparation, std::int64_t epoch)
    : catalogue_(catalogue),
      preparation_(preparation),
      epoch_(epoch),
      order_(catalogue.seed(), SeededRandom::Purpose::order, 0, epoch) {
  for (const Series& series : catalogue.series()) samples_ += series.count * preparation.crops;
}

template <class Item, class Make>
Item SampleStream::draw(std::vector<Item>& pool, const Make& make) {
  while (pooled_ < samples_ && std::ssize(pool) < preparation_.pool) pool.push_back(make(pooled_++));
  std::swap(pool[order_.below(std::ssize(pool))], pool.back());
  Item item = std::move(pool.back());
  pool.pop_back();
  return item;
}

Sample SampleStream::next() {
  return draw(pool_, [this](std::int64_t number) { return sampleAt(number); });
}

void SampleStream::skip(std::int64_t count) {
  std::vector<std::int64_t> numbers;
  for (; count > 0; --count) draw(numbers, std::identity());
  std::map<std::int64_t, std::size_t> places;
  for (const std::int64_t number : numbers) places.emplace(number, places.size());
  pool_.resize(numbers.size());
  for (const auto& [number, place] : places) pool_[place] = sampleAt(number);
}

Sample SampleStream::sampleAt(std::int64_t number) {
  if (const std::int64_t image = number / preparation_.crops; image != loadedImage_) loadImage(image);
  Sample sample = preparation_.crop ? cropAt(number % preparation_.crops) : std::move(whole_);
  if (preparation_.normalize == Normalize::standardize && !preparation_.standardizeWhole) standardize(sample);
  if (preparation_.lowPass == 0) {
    sample.base = {sample.seen.size, std::vector(sample.seen.values.size(), static_cast<float>(sample.mean))};
  }
  return sample;
}

void SampleStream::loadImage(std::int64_t image) {
  const auto [source, inSource] = catalogue_.placeOf(image);
  if (std::exchange(openSource_, source) != source) source_ = catalogue_.open(source);
  whole_ = {.name = std::filesystem::path(source_.name).filename(), .range = catalogue_.range(source)};
  Raster stored = source_.read(inSource);
  if (isImageFile(source_.name) && !fitsEightBits(stored)) whole_.pictureBits = 16;
  whole_.clean = withChannels(std::move(stored), catalogue_.channels());
  whole_.seen = whole_.clean;
  if (preparation_.noise) {
    SeededRandom random(catalogue_.seed(), SeededRandom::Purpose::noise, image, epoch_);
    for (float& value : whole_.seen.values) value += static_cast<float>(*preparation_.noise * random.gaussian());
  }
  if (preparation_.lowPass > 0) {
    const std::vector<bool> kept = preparation_.keepsFlatAreas ? flatAreas(whole_.seen) : std::vector<bool>();
    whole_.base = blurredAround(whole_.seen, preparation_.lowPass, kept);
  }
  if (preparation_.normalize == Normalize::standardize && preparation_.standardizeWhole) standardize(whole_);
  if (preparation_.normalize == Normalize::whiten) {
    whole_.scale =
        scaleOf(momentsOf(difference(whole_.seen, whole_.base).values).deviation, momentsOf(whole_.seen.values).mean);
  }
  places_.emplace(catalogue_.seed(), SeededRandom::Purpose::crops, image, epoch_);
  placesDrawn_ = 0;
  loadedImage_ = image;
}

Sample SampleStream::cropAt(std::int64_t crop) {
  const RasterSize size = preparation_.sizeAfter(whole_.clean.size);
  std::int64_t left = 0;
  std::int64_t top = 0;
  for (; placesDrawn_ <= crop; ++placesDrawn_) {
    left = places_->below(whole_.clean.size.width - size.width + 1);
    top = places_->below(whole_.clean.size.height - size.height + 1);
  }
  return {.name = whole_.name,
          .range = whole_.range,
          .clean = cropped(whole_.clean, left, top, size),
          .seen = cropped(whole_.seen, left, top, size),
          .base = preparation_.lowPass > 0 ? cropped(whole_.base, left, top, size) : Raster{},
          .mean = whole_.mean,
          .scale = whole_.scale,
          .pictureBits = whole_.pictureBits};
}

}  // namespace coppice::coding
