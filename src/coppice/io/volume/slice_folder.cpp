#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/io/image/tiff_stack.hpp"

namespace coppice::detail {
namespace {

struct NumberedSlice {
  std::string series;  ///< The name without its number.
  std::int64_t number = 0;
  std::filesystem::path file;

  auto operator<=>(const NumberedSlice&) const = default;
};

std::optional<NumberedSlice> numberedSlice(const std::filesystem::path& file) {
  constexpr const char* digits = "0123456789";
  constexpr std::size_t mostDigits = 18;
  std::string name = lowerCase(file.stem().string());
  const std::size_t end = name.find_last_of(digits) + 1;
  const std::size_t begin = end == 0 ? 0 : name.find_last_not_of(digits, end - 1) + 1;
  if (begin == end || end - begin > mostDigits) return std::nullopt;
  const std::int64_t number = std::stoll(name.substr(begin, end - begin));
  return NumberedSlice{name.erase(begin, end - begin), number, file};
}

/// Beside a numbered series, a file whose name belongs to none is a scanner's preview or the like. One whose name ends
/// in the number next to the series may be a slice that was misnamed, and stays for the caller to refuse.
std::vector<NumberedSlice> seriesAmong(const std::vector<std::filesystem::path>& files,
                                       std::vector<std::string>& leftOut) {
  std::map<std::string, std::set<std::int64_t>> numbers;
  for (const std::filesystem::path& file : files) {
    if (const auto slice = numberedSlice(file)) numbers[slice->series].insert(slice->number);
  }
  std::erase_if(numbers, [](const auto& series) { return series.second.size() == 1; });
  const bool hasSeries = !numbers.empty();
  const auto mayBelong = [&](const NumberedSlice& slice) {
    const auto isNextTo = [&](const auto& series) {
      return slice.number == *series.second.begin() - 1 || slice.number == *series.second.rbegin() + 1;
    };
    return numbers.contains(slice.series) || (slice.file.stem().string().ends_with(std::to_string(slice.number)) &&
                                              std::ranges::any_of(numbers, isNextTo));
  };
  std::vector<NumberedSlice> slices;
  for (const std::filesystem::path& file : files) {
    const auto slice = numberedSlice(file);
    if (slice && (!hasSeries || mayBelong(*slice))) {
      slices.push_back(*slice);
    } else if (hasSeries) {
      leftOut.push_back(file.filename());
    } else {
      throw InputError(file.string() + ": the name has no number that gives its place among the slices");
    }
  }
  return slices;
}

std::vector<NumberedSlice> slicesIn(const std::filesystem::path& folder, std::vector<std::string>& leftOut) {
  std::vector<NumberedSlice> slices = seriesAmong(tiffFilesIn(folder), leftOut);
  if (slices.empty()) throw InputError(folder.string() + ": the folder holds no .tif or .tiff slices");
  std::ranges::sort(slices);
  const auto gap = std::ranges::adjacent_find(slices, [](const NumberedSlice& a, const NumberedSlice& b) {
    return a.series != b.series || a.number + 1 != b.number;
  });
  if (gap != slices.end()) {
    throw InputError(
        fmt::format("{}: {} is followed by {}; the slices must differ only in a number that counts up by one",
                    folder.string(), gap->file.filename().string(), gap[1].file.filename().string()));
  }
  return slices;
}

}  // namespace

bool isTiffName(const std::filesystem::path& file) {
  return extensionOf(file) == ".tif" || extensionOf(file) == ".tiff";
}

std::vector<std::filesystem::path> tiffFilesIn(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code problem;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, problem)) {
    if (isTiffName(file) && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  if (problem) throw InputError(folder.string() + ": cannot read the folder: " + problem.message());
  std::ranges::sort(files);
  return files;
}

Cell readSliceFolder(const std::filesystem::path& folder, const PageVisitor& visit,
                     const std::function<void(const std::string&)>& note) {
  std::vector<std::string> leftOut;
  const std::vector<NumberedSlice> slices = slicesIn(folder, leftOut);
  if (note && !leftOut.empty()) {
    note(fmt::format("{}: the slices are {} to {}, without {}", folder.string(),
                     slices.front().file.filename().string(), slices.back().file.filename().string(),
                     fmt::join(leftOut, ", ")));
  }
  Cell size;
  for (const NumberedSlice& slice : slices) {
    InputFile file(slice.file);
    const Cell found = readTiffStack(file, visit);
    if (size.z > 0 && (found.x != size.x || found.y != size.y)) {
      file.refuse(
          fmt::format("it has {} x {} pixels, and the slices before it {} x {}", found.x, found.y, size.x, size.y));
    }
    size = {found.x, found.y, size.z + found.z};
  }
  return size;
}

}  // namespace coppice::detail
