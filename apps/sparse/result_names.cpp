#include "result_names.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "coppice/app/platform/exit_status.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/files/same_file.hpp"

namespace coppice::coding {
namespace {

namespace fs = std::filesystem;

constexpr std::array numberedResults{"reconstruction?(_[0-9][0-9][0-9]+([0-9])).pvp",
                                     "code?(_[0-9][0-9][0-9]+([0-9])).@(pvp|npy)",
                                     "reconstruction_[0-9][0-9][0-9]+([0-9])_*.png"};

bool isResultName(const fs::path& file) {
  return std::ranges::any_of(numberedResults, [&](const char* pattern) {
    return fnmatch(pattern, file.filename().c_str(), FNM_EXTMATCH) == 0;
  });
}

}  // namespace

detail::Words ownResults() {
  detail::Words patterns{"images.csv", "dictionary.@(pvp|npy|png)"};
  patterns.insert(patterns.end(), numberedResults.begin(), numberedResults.end());
  return patterns;
}

std::string layerFileName(const std::string& layer, const std::string& extension, std::int64_t firstImage,
                          bool firstSeries) {
  return firstSeries ? layer + extension : fmt::format("{}_{:04}{}", layer, firstImage, extension);
}

std::string pictureName(std::int64_t image, const std::string& inputName) {
  constexpr std::size_t longestStem = 200;  // A file's name holds 255 bytes.
  const std::string stem = fs::path(inputName).stem();
  return fmt::format("reconstruction_{:04}_{}.png", image, stem.size() > longestStem ? "image" : stem);
}

void checkResultFolder(const detail::Invocation& invocation) {
  detail::setUpOnFirstRank(invocation.world, [&] {
    const fs::path& folder = invocation.options.output;
    const detail::Setting path = invocation.scenario["input"]["path"];
    if (!path.exists() || !detail::isSameFile(path.text(), folder)) return;
    throw InputError(fmt::format(
        "cannot write the results to {}: it is the folder of the input; choose another --output", folder.string()));
  });
  detail::ResultFolder::check(invocation, ownResults());
}

std::vector<fs::path> resultsIn(const fs::path& folder) {
  std::vector<fs::path> results;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    if (entry.is_regular_file() && isResultName(file.extension() == ".partial" ? file.stem() : file))
      results.push_back(file);
  }
  return results;
}

std::int64_t firstImageOf(const fs::path& result) {
  const std::string name = result.filename();
  std::int64_t image = 0;
  if (const std::size_t mark = name.find('_'); mark != std::string::npos) {
    std::from_chars(name.data() + mark + 1, name.data() + name.size(), image);
  }
  return image;
}

void removeResults(const fs::path& folder, const std::function<bool(const fs::path&)>& stays) {
  for (const fs::path& file : resultsIn(folder)) {
    if (!stays(file)) fs::remove(file);
  }
}

}  // namespace coppice::coding
