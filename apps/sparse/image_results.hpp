#pragma once

#include <cstdint>
#include <functional>

#include "batch.hpp"
#include "coppice/app/results/csv_file.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "layer_files.hpp"

namespace coppice::coding {

/// What is written and measured of each image. Rank 0 does it, and holds one reconstruction and a band of one code at
/// a time. All that is not `const` is collective.
class ImageResults {
 public:
  ImageResults(const detail::Invocation& invocation, const Job& job, detail::ResultFolder& folder, RunState& state);

  /// Adds a frame for each image of a batch that is still being coded. Only the last epoch has frames.
  void addReconstructions(const Batch& batch, sparse::Coder& coder, std::int64_t step);
  /// For a batch that is done.
  void add(const Batch& batch, sparse::Coder& coder, std::int64_t step);
  /// Gives the open files their names.
  void finish();
  /// For a checkpoint: notes in the tally how far the open files are.
  void settle();

  /// In dB, on rank 0, from the mean squared error of all images.
  double psnr() const;
  double inputPsnr() const;

 private:
  /// On rank 0, at the image's own scale. With `written`, it also becomes a frame.
  Raster fetchReconstruction(const Batch& batch, std::int64_t item, const ForestField<float>& layer, bool written,
                             std::int64_t step);
  /// Returns each pixel's sum of its cell's absolute activities, if ParaView gets them.
  Raster writeCode(const Batch& batch, std::int64_t item, const ForestField<float>& layer, std::int64_t step);
  void measure(std::int64_t number, const Sample& sample, const Raster& restored);

  const detail::Invocation& invocation_;
  const Job& job_;
  const detail::ResultFolder& folder_;
  Tally& tally_;
  detail::CsvFile& table_;
  LayerFiles files_;
};

}  // namespace coppice::coding
