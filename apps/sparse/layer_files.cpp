#include "layer_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/platform/checkpoint_folder.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/io/files/same_file.hpp"
#include "result_names.hpp"

namespace coppice::coding {
namespace {

namespace fs = std::filesystem;

/// The checkpoint's folder may be read-only.
void copyWritable(const fs::path& from, const fs::path& to) {
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
}

}  // namespace

void LayerFiles::takeOver(const RunState& state) {
  const fs::path& folder = invocation_.options.output;
  // The series is of the last batch, which is still to come.
  fs::remove(folder / "fields.pvd");
  if (!state.keepsResults) return removeResults(folder, [](const fs::path&) { return false; });

  std::size_t read = 0;
  const auto next = [&] { return std::llround(state.tally.openFiles.at(read++)); };
  std::array<std::string, 3> files;
  if (!state.tally.openFiles.empty()) {
    size_ = {next(), next(), job_.catalogue.channels()};
    firstImage_ = next();
    firstSeries_ = next() != 0;
    files = names();
  }
  const auto isWhole = [&](const fs::path& file) {
    if (file.extension() == ".png") return firstImageOf(file) < state.position.firstImage;
    return file.extension() != ".partial" && size_ && !firstSeries_ && firstImageOf(file) < firstImage_;
  };
  if (const fs::path earlier = invocation_.restart->folder(); detail::isSameFile(earlier, folder)) {
    removeResults(folder, [&](const fs::path& file) {
      const fs::path name = file.extension() == ".partial" ? file.stem() : file.filename();
      return isWhole(file) || std::ranges::count(files, name.string()) > 0;
    });
  } else {
    removeResults(folder, [](const fs::path&) { return false; });
    for (const fs::path& file : resultsIn(earlier)) {
      if (isWhole(file)) copyWritable(file, folder / file.filename());
    }
  }
  if (!size_) return;

  Marks marks;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (files[i].empty()) continue;
    const detail::FileMark mark{next(), next(), next(), next()};
    marks[i] = mark;
    if (mark.bytes == 0 || !recover(files[i], mark)) files[i].clear();
  }
  makeWriters(files, marks);
  // New files, named after their first image, keep the frames' numbers right.
  if (files != names()) {
    close();
    size_ = RasterSize();
  }
}

void LayerFiles::open(const Batch& batch) {
  if (size_ == batch.size) return;
  close();
  firstSeries_ = !size_;
  firstImage_ = batch.first;
  size_ = batch.size;
  makeWriters(names(), {});
}

void LayerFiles::close() {
  const auto finish = [](auto& writer) {
    if (writer) writer->finish();
    writer.reset();
  };
  finish(reconstructions);
  finish(sparseCodes);
  finish(denseCodes);
}

std::vector<double> LayerFiles::settle() {
  if (!size_) return {};
  std::vector<std::int64_t> numbers{size_->width, size_->height, firstImage_, firstSeries_ ? 1 : 0};
  const auto add = [&](bool wanted, auto& writer) {
    const detail::FileMark mark = writer ? writer->settle() : detail::FileMark();
    if (wanted) numbers.insert(numbers.end(), {mark.headerBytes, mark.bytes, mark.checksum, mark.items});
  };
  add(job_.output.reconstruction, reconstructions);
  add(job_.output.codePvp, sparseCodes);
  add(job_.output.codeNpy, denseCodes);
  return {numbers.begin(), numbers.end()};
}

std::array<std::string, 3> LayerFiles::names() const {
  const auto name = [&](bool wanted, const char* layer, const char* extension) {
    return wanted ? layerFileName(layer, extension, firstImage_, firstSeries_) : "";
  };
  return {name(job_.output.reconstruction, "reconstruction", ".pvp"), name(job_.output.codePvp, "code", ".pvp"),
          name(job_.output.codeNpy, "code", ".npy")};
}

void LayerFiles::makeWriters(const std::array<std::string, 3>& files, const Marks& marks) {
  const fs::path& folder = invocation_.options.output;
  const RasterSize code = job_.codeSize(size_.value());
  if (!files[0].empty()) reconstructions.emplace(folder / files[0], size_.value(), PvpStorage::dense, marks[0]);
  if (!files[1].empty()) sparseCodes.emplace(folder / files[1], code, PvpStorage::sparse, marks[1]);
  if (!files[2].empty()) {
    denseCodes.emplace(folder / files[2], std::vector<std::int64_t>{code.height, code.width, code.channels}, marks[2]);
  }
}

bool LayerFiles::recover(const std::string& name, const detail::FileMark& mark) const {
  const fs::path earlier = invocation_.restart->folder() / name;
  const fs::path partial = detail::PartialFile::nameFor(invocation_.options.output / name);
  const bool inPlace = detail::isSameFile(earlier.parent_path(), invocation_.options.output);
  // A run that was killed has left the first, and one that has stopped the second.
  const std::array candidates{detail::PartialFile::nameFor(earlier), earlier};
  for (const fs::path& file : candidates) {
    if (!mark.isReachedBy(file)) continue;
    inPlace ? fs::rename(file, partial) : copyWritable(file, partial);
    return true;
  }
  invocation_.log.warning(fmt::format(
      "{} is missing, or not as the checkpoint knew it, so the frames go on in files named after their first image",
      earlier.string()));
  for (const fs::path& file : candidates) {
    if (inPlace && fs::exists(file)) invocation_.log.warning("the old one is now " + detail::setAside(file).string());
  }
  return false;
}

}  // namespace coppice::coding
