#include "memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "coppice/app/platform/memory_check.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "raster_tools.hpp"

namespace coppice::coding {
namespace {

using detail::MemoryDemand;
using detail::Setting;

// How many arrays of each size rank 0 holds at once.
constexpr double copiesOfImage = 6;
constexpr double copiesOfBatch = 5;
constexpr double copiesOfDictionary = 6;

double bytesOf(const RasterSize& size) {
  return static_cast<double>(size.width) * static_cast<double>(size.height) * size.channels * sizeof(float);
}

const Series& largestOf(const std::vector<Series>& series) {
  return *std::ranges::max_element(series, {}, [](const Series& images) { return bytesOf(images.size); });
}

void require(const MemoryDemand& demand, const char* holder, const Setting& key, const std::string& what,
             const std::string& remedy) {
  if (demand.share() <= 1) return;
  key.refuse(fmt::format("gives {}, for which {} of memory are needed on a {} that has {} free; {}", what,
                         detail::bytesText(demand.needed), holder, detail::bytesText(demand.free), remedy));
}

MemoryDemand onFirstNode(const detail::Invocation& invocation, double bytes) {
  return fromFirstRank(invocation.world, MemoryDemand{bytes, static_cast<double>(Device::cpu().freeBytes())});
}

double coderBytes(const detail::Invocation& invocation, const Job& job, const Series& images) {
  try {
    return sparse::Coder::bytesNeeded(job.forestFor(invocation.world, images), job.dictionary, job.method.options);
  } catch (const Error& error) {
    invocation.scenario["coding"].refuse(
        fmt::format("cannot be used on images of {}: {}", sizeText(images.size), error.what()));
  }
}

}  // namespace

void requireDictionaryFits(const detail::Invocation& invocation, const Setting& key, double weights) {
  const double bytes = copiesOfDictionary * weights * sizeof(float) * invocation.world.node().size();
  require(onFirstNode(invocation, bytes), "node", key, fmt::format("a dictionary of {:.3g} weights", weights),
          "use fewer features or smaller patches");
}

void requireImagesFit(const detail::Invocation& invocation, const Catalogue& catalogue) {
  const RasterSize& size = largestOf(catalogue.series()).size;
  require(onFirstNode(invocation, copiesOfImage * bytesOf(size)), "node", catalogue.key(),
          "an image of " + sizeText(size), "the first rank holds each image whole, so cut it into parts");
}

double requireBatchesFit(const detail::Invocation& invocation, const Job& job) {
  const bool onGpu = invocation.resources.device.isGpu();
  const Setting batchKey = invocation.scenario["input"]["batch"];
  const double imageBytes = copiesOfImage * bytesOf(largestOf(job.catalogue.series()).size);
  const bool hasPotential = invocation.scenario["coding"]["initial_potential"].exists();
  // A coder that learns hands over to the next, so two exist at once.
  const double coders = job.task == Task::learn && job.series.size() > 1 ? 2 : 1;
  std::set<std::tuple<std::int64_t, std::int64_t, std::int64_t>> checked;
  double most = 0;
  for (const Series& images : job.series) {
    const std::int64_t count = std::min(job.batch, images.count);
    if (!checked.emplace(images.size.width, images.size.height, count).second) continue;
    const Setting& key = count > 1 ? batchKey : job.catalogue.key();
    const std::string what = fmt::format("{} of {} with a code of {}", detail::counted(count, "image"),
                                         sizeText(images.size), sizeText(job.codeSize(images.size)));
    const std::string remedy = fmt::format("use {}crops, fewer features, a larger stride or more {}s",
                                           count > 1 ? "a smaller batch, " : "", onGpu ? "GPU" : "node");
    const double eachImage =
        copiesOfBatch * bytesOf(images.size) + (hasPotential ? 3 * bytesOf(job.codeSize(images.size)) : 0);
    const double hostBytes = imageBytes + static_cast<double>(count) * eachImage;
    require(onFirstNode(invocation, hostBytes), "node", key, what, remedy);
    const double bytes =
        coders * coderBytes(invocation, job, images) + (!onGpu && invocation.world.rank() == 0 ? hostBytes : 0);
    require(detail::largestDemand(invocation, bytes), onGpu ? "GPU" : "node", key, what, remedy);
    most = std::max(most, bytes);
  }
  return invocation.world.allReduce(most, [](double a, double b) { return std::max(a, b); });
}

}  // namespace coppice::coding
