#include "batch_coder.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "coppice/app/platform/restart.hpp"
#include "noise.hpp"
#include "raster_tools.hpp"

namespace coppice::coding {
namespace {

/// The images of a batch on rank 0, and no cells elsewhere.
Field<float> stacked(const detail::Invocation& invocation, const detail::Setting& key, const RasterSize& size,
                     std::int64_t count, const std::function<Raster(std::int64_t item)>& image) {
  Field<float> field(invocation.world.rank() == 0 ? Cell{size.width, size.height, count} : Cell{},
                     {.components = size.channels, .layout = Layout::zyxf, .pitched = false});
  readOnFirstRank(invocation, key, [&] {
    for (std::int64_t item = 0; item < count; ++item) std::ranges::copy(image(item).values, field.dataAt(0, 0, item));
  });
  return field;
}

}  // namespace

BatchCoder::BatchCoder(const detail::Invocation& invocation, const Job& job) : invocation_(invocation), job_(job) {
  if (!invocation.restart) return;
  const std::vector<double> shape = invocation.restart->values("coder.shape").value_or(std::vector<double>());
  if (shape.size() != 4) invocation.restart->refuse("does not match this run: it holds no coder");
  fullBatch_ = {{std::llround(shape[0]), std::llround(shape[1]), job.catalogue.channels()}, std::llround(shape[2])};
  if (job.method.lambdaOverNoise) threshold_ = shape[3];
  replaceCoder(fullBatch_);
  invocation.restart->restore(state());
}

void BatchCoder::start(const Batch& batch, const Series& series) {
  const std::optional<double> threshold = thresholdFor(batch);
  const std::int64_t depth = std::min(job_.batch, series.count);
  const bool replaced =
      !coder_ || fullBatch_.size != batch.size || fullBatch_.count != depth || threshold_ != threshold;
  if (replaced) {
    fullBatch_ = {batch.size, depth};
    threshold_ = threshold;
    replaceCoder(series);
  }
  coder_->show(stacked(invocation_, job_.catalogue.key(), batch.size, batch.count,
                       [&](std::int64_t item) { return batch.samples[item].coded(); }));
  if (job_.method.keepState && !replaced) return;
  if (!replaced) coder_->reset();
  if (job_.initialPotential) setInitialPotential(batch);
  if (job_.method.zeroReconstruction) coder_->skipReconstruction();
}

StateRegistry BatchCoder::state() const {
  StateRegistry state(*forest_);
  coder_->registerState(state);
  const auto shape = [this] {
    return std::vector{static_cast<double>(fullBatch_.size.width), static_cast<double>(fullBatch_.size.height),
                       static_cast<double>(fullBatch_.count), threshold_.value_or(0)};
  };
  state.add("coder.shape", shape, {}, StateRegistry::Role::record);
  return state;
}

std::string BatchCoder::digestAfter(const std::vector<double>& earlier) const {
  StateRegistry all = state();
  all.add("earlier batches", [&] { return earlier; });
  return all.digest();
}

std::optional<double> BatchCoder::thresholdFor(const Batch& batch) const {
  if (!job_.method.lambdaOverNoise) return std::nullopt;
  double noise = 0;
  if (invocation_.world.rank() == 0) {
    const Sample& sample = batch.samples.front();
    noise = (job_.preparation.noise ? *job_.preparation.noise : estimateNoise(sample.seen)) / sample.scale;
  }
  return *job_.method.lambdaOverNoise * fromFirstRank(invocation_.world, noise);
}

void BatchCoder::replaceCoder(const Series& series) {
  sparse::CodingOptions options = job_.method.options;
  if (threshold_) options.transfer = sparse::TransferFunction::soft(*threshold_);
  if (!options.learning) coder_.reset();
  forest_ = job_.forestFor(invocation_.world, series);
  sparse::Coder next(*forest_, invocation_.resources.device, job_.dictionary, options);
  if (coder_) next.takeLearningFrom(*coder_);
  coder_ = std::move(next);
}

void BatchCoder::setInitialPotential(const Batch& batch) {
  const RasterSize size = job_.codeSize(batch.size);
  std::optional<ImageSource> source;
  const auto frame = [&](std::int64_t item) {
    if (!source) source = openImages(*job_.initialPotential, size.channels);
    return source->read((batch.first + item) % source->count);
  };
  coder_->setPotential(
      stacked(invocation_, invocation_.scenario["coding"]["initial_potential"], size, batch.count, frame));
}

}  // namespace coppice::coding
