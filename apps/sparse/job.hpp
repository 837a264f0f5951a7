#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "catalogue.hpp"
#include "coppice/app/scenario/checkpoint_settings.hpp"
#include "coppice/sparse/batch.hpp"
#include "method.hpp"
#include "preparation.hpp"

namespace coppice::coding {

struct OutputOptions {
  std::optional<std::int64_t> reconstructionEverySteps;
  bool reconstruction = true;
  bool codePvp = true;
  bool codeNpy = false;
  bool pictures = true;
  detail::Words fields;
};

/// A scenario, read and found good. It is the same on all ranks, but for what the catalogue keeps on rank 0.
struct Job {
  Task task = Task::encode;
  Catalogue catalogue;
  sparse::Weights dictionary;
  Preparation preparation;
  std::vector<Series> series;  ///< Of an epoch, after cropping.
  Method method;
  std::int64_t batch = 1;
  sparse::Split split = sparse::Split::automatic;
  std::int64_t epochs = 1;
  std::optional<std::filesystem::path> initialPotential;
  OutputOptions output;
  detail::CheckpointSettings checkpoints;
  double bytesPerRank = 0;  ///< On the device, at most.

  /// Those of an epoch.
  std::int64_t imageCount() const;
  std::int64_t batchCount() const;
  /// Of all epochs, if no showing ends early.
  double stepCount() const;
  /// The features are its channels.
  RasterSize codeSize(const RasterSize& image) const;
  /// For the fullest batch of a series.
  Forest forestFor(const Communicator& ranks, const Series& images) const;
};

/// Refuses all that can be refused. Collective.
Job readJob(const detail::Invocation& invocation);

}  // namespace coppice::coding
