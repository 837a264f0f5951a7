#include "image_results.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/io/image_file.hpp"
#include "field_output.hpp"
#include "raster_tools.hpp"
#include "result_names.hpp"

namespace coppice::coding {
namespace {

double decibels(double meanSquaredError) { return -10 * std::log10(meanSquaredError); }

detail::Words tableColumns(const Job& job) {
  detail::Words columns{"file", "image", "width", "height", "offset", "scale", "psnr"};
  if (job.preparation.noise) columns.emplace_back("input_psnr");
  return columns;
}

/// Calls `take` on all ranks with each band of an item's rows, whose values only rank 0 gets.
void forEachBand(const ForestField<float>& layer, const RasterSize& size, std::int64_t item,
                 const std::function<void(const std::vector<float>&)>& take) {
  constexpr std::int64_t bandValues = 1 << 22;
  const std::int64_t rows = std::max<std::int64_t>(1, bandValues / (size.width * size.channels));
  for (std::int64_t top = 0; top < size.height; top += rows) {
    take(sparse::collect(layer, {{0, top, item}, {size.width - 1, std::min(top + rows, size.height) - 1, item}}));
  }
}

Raster pictureOf(Raster image, const Range& range) {
  for (float& value : image.values) value = static_cast<float>((double{value} - range.low) / range.peak());
  const int channels = image.size.channels == 3 ? 3 : 1;
  return withChannels(std::move(image), channels);
}

Raster magnified(const Raster& cells, sparse::Extent stride, const RasterSize& size) {
  Raster pixels{{size.width, size.height, 1}, {}};
  pixels.values.reserve(pixels.size.valueCount());
  for (std::int64_t y = 0; y < size.height; ++y) {
    for (std::int64_t x = 0; x < size.width; ++x) {
      pixels.values.push_back(cells.values[y / stride.y * cells.size.width + x / stride.x]);
    }
  }
  return pixels;
}

}  // namespace

ImageResults::ImageResults(const detail::Invocation& invocation, const Job& job, detail::ResultFolder& folder,
                           RunState& state)
    : invocation_(invocation),
      job_(job),
      folder_(folder),
      tally_(state.tally),
      table_(folder.table("images.csv", tableColumns(job))),
      files_(invocation, job) {
  detail::onFirstRank(invocation_.world, [&] {
    if (invocation.restart && !state.keepsResults) {
      table_ = detail::CsvFile(invocation.world, folder.file("images.csv"), tableColumns(job));
    }
    files_.takeOver(state);
  });
}

void ImageResults::addReconstructions(const Batch& batch, sparse::Coder& coder, std::int64_t step) {
  if (!job_.output.reconstruction || !batch.inLastEpoch) return;
  detail::onFirstRank(invocation_.world, [&] { files_.open(batch); });
  const ForestField<float> layer = coder.reconstruction();
  for (std::int64_t item = 0; item < batch.count; ++item) fetchReconstruction(batch, item, layer, true, step);
}

void ImageResults::add(const Batch& batch, sparse::Coder& coder, std::int64_t step) {
  if (!batch.inLastEpoch) return;
  const OutputOptions& output = job_.output;
  // While a dictionary is learned, all codes but the last belong to dictionaries that are gone.
  const bool written = job_.task != Task::learn || batch.last;
  const bool framed = written || output.reconstructionEverySteps;
  std::optional<FieldOutput> fields;
  detail::onFirstRank(invocation_.world, [&] {
    if (framed) files_.open(batch);
    if (batch.last && !output.fields.empty()) fields.emplace(invocation_.options.output, batch.size);
  });
  const ForestField<float> layer = coder.reconstruction();
  for (std::int64_t item = 0; item < batch.count; ++item) {
    const Raster restored = fetchReconstruction(batch, item, layer, framed, step);
    const Raster activity = written ? writeCode(batch, item, coder.code(), step) : Raster{};
    detail::onFirstRank(invocation_.world, [&] {
      const Sample& sample = batch.samples[item];
      const std::int64_t number = batch.first + item;
      measure(number, sample, restored);
      if (written && output.pictures) {
        writePng(folder_.file(pictureName(number, sample.name)), pictureOf(restored, sample.range), sample.pictureBits);
      }
      if (!fields) return;
      const std::map<std::string, const Raster*> offered{
          {"image", &sample.seen}, {"reconstruction", &restored}, {"activity", &activity}};
      std::vector<std::pair<std::string, const Raster*>> chosen;
      for (const std::string& name : output.fields) chosen.emplace_back(name, offered.at(name));
      fields->write(number, chosen);
      fields->finish();
    });
  }
}

void ImageResults::finish() {
  detail::onFirstRank(invocation_.world, [&] { files_.close(); });
}

void ImageResults::settle() {
  detail::onFirstRank(invocation_.world, [&] { tally_.openFiles = files_.settle(); });
}

double ImageResults::psnr() const { return decibels(tally_.squaredError / tally_.values); }

double ImageResults::inputPsnr() const { return decibels(tally_.squaredNoise / tally_.values); }

Raster ImageResults::fetchReconstruction(const Batch& batch, std::int64_t item, const ForestField<float>& layer,
                                         bool written, std::int64_t step) {
  Raster image{batch.size, {}};
  if (invocation_.world.rank() == 0) image.values.reserve(batch.size.valueCount());
  forEachBand(layer, batch.size, item, [&](const std::vector<float>& band) {
    image.values.insert(image.values.end(), band.begin(), band.end());
  });
  detail::onFirstRank(invocation_.world, [&] {
    const Sample& sample = batch.samples[item];
    const Preparation& preparation = job_.preparation;
    Raster restored = sample.restored(image);
    if (job_.task == Task::denoise) restored = finishDenoising(sample, std::move(restored), preparation.lowPass);
    if (written && files_.reconstructions) {
      // Where nothing is added to it, the frame keeps the coder's own bits.
      const bool added =
          job_.task == Task::denoise || (preparation.lowPass > 0 && preparation.normalize != Normalize::whiten);
      if (added) image = sample.normalized(restored, preparation.normalize);
      files_.reconstructions->append(static_cast<double>(step), image.values);
    }
    image = std::move(restored);
  });
  return image;
}

Raster ImageResults::writeCode(const Batch& batch, std::int64_t item, const ForestField<float>& layer,
                               std::int64_t step) {
  const OutputOptions& output = job_.output;
  const bool forParaView = batch.last && std::ranges::count(output.fields, "activity") > 0;
  if (!forParaView && !output.codePvp && !output.codeNpy) return {};
  const RasterSize size = job_.codeSize(batch.size);
  Raster sums{{size.width, size.height, 1}, {}};
  forEachBand(layer, size, item, [&](const std::vector<float>& band) {
    detail::onFirstRank(invocation_.world, [&] {
      if (files_.sparseCodes) files_.sparseCodes->append(static_cast<double>(step), band);
      if (files_.denseCodes) files_.denseCodes->append(band);
      for (auto cell = band.begin(); forParaView && cell != band.end(); cell += size.channels) {
        sums.values.push_back(
            std::accumulate(cell, cell + size.channels, 0.0F, [](float sum, float a) { return sum + std::abs(a); }));
      }
    });
  });
  return sums.values.empty() ? Raster{} : magnified(sums, job_.method.options.stride, batch.size);
}

void ImageResults::measure(std::int64_t number, const Sample& sample, const Raster& restored) {
  const double squaredPeak = sample.range.peak() * sample.range.peak();
  const double error = meanSquaredDifference(restored, sample.clean) / squaredPeak;
  const double noise = meanSquaredDifference(sample.seen, sample.clean) / squaredPeak;
  const auto count = static_cast<double>(restored.values.size());
  tally_.squaredError += error * count;
  tally_.squaredNoise += noise * count;
  tally_.values += count;
  detail::CsvFile::Row row{static_cast<double>(number),
                           static_cast<double>(restored.size.width),
                           static_cast<double>(restored.size.height),
                           sample.mean,
                           sample.scale,
                           decibels(error)};
  if (job_.preparation.noise) row.push_back(decibels(noise));
  table_.append(sample.name, row);
}

}  // namespace coppice::coding
