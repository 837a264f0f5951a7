#include "coppice/app/results/field_views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "coppice/app/platform/restart.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/render/shown_values.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

// With these before it, no name can be "..", or that of another result.
constexpr const char* picturePrefix = "picture_";
constexpr const char* extractPrefix = "extract_";

CellData levelsOf(const Forest& forest) {
  const auto read = [forest](int block, const CellInterval& /*cells*/, std::span<std::byte> values) {
    std::ranges::fill(values, static_cast<std::byte>(forest.localId(block).level));
  };
  return {.name = levelField, .type = ElementType::uint8, .read = read};
}

}  // namespace

std::string FieldSource::when(std::int64_t step) const {
  return hasTime ? fmt::format("t = {:.4g} s", timeAt(step)) : fmt::format("step {}", step);
}

FieldViews::FieldViews(const Invocation& invocation, const ResultFolder& folder, const OutputSettings& output,
                       const ViewSettings& settings, FieldSource source)
    : source_(std::move(source)), startsAtEnd_(invocation.restart && invocation.restart->position().ended) {
  const Communicator& world = invocation.world;
  const bool inPlace = folder.lastKeptStep() >= 0;

  const auto addSeries = [&](const fs::path& place, const Words& fields, const Schedule& schedule,
                             const CellSelection& selection) {
    series_.push_back({place / "fields.pvd", fields, schedule,
                       ParaViewSeries(place, source_.forest(), source_.grid, folder.lastKeptStep(), selection)});
  };
  if (!output.fields.empty()) {
    addSeries(invocation.options.output, output.fields, output.fieldSchedule, settings.selection);
  }
  for (const ExtractSettings& extract : settings.extracts) {
    addSeries(folder.file(extractPrefix + extract.name), extract.fields, extract.schedule, extract.selection);
  }

  for (const PictureSettings& picture : settings.pictures) {
    Frames frames{&picture, FrameFolder(invocation, folder.file(picturePrefix + picture.name), inPlace)};
    frames.showsSolid = source_.hasBodies && picture.showsBodies;
    if (frames.showsSolid && picture.vortices) {
      onFirstRank(world, [&] { frames.bodies = source_.surfaces(shownSpace(source_.grid, picture.box)); });
      frames.showsSolid = !world.allReduce(!frames.bodies.empty(), std::logical_or{});
    }
    pictures_.push_back(std::move(frames));
  }
}

std::vector<FieldViews::Writer> FieldViews::writers() {
  std::vector<Writer> all;
  for (Series& series : series_) {
    all.push_back({series.schedule, [this, &series](std::int64_t step) { write(series, step); }});
  }
  for (Frames& frames : pictures_) {
    const auto drawNext = [this, &frames](std::int64_t step) {
      draw(frames, step, frames.folder.next(frames.settings->schedule.isDue(step)));
    };
    all.push_back({frames.settings->schedule, drawNext});
  }
  return all;
}

void FieldViews::redrawLast(std::int64_t step) {
  if (!startsAtEnd_) return;
  for (Frames& frames : pictures_) draw(frames, step, frames.folder.last());
}

void FieldViews::write(Series& series, std::int64_t step) const {
  source_.prepare();
  std::vector<CellData> fields;
  for (const std::string& name : series.fields) fields.push_back(source_.field(name));
  if (source_.refines) {
    series.files.write(step, source_.timeAt(step), source_.forest(), fields);
  } else {
    series.files.write(step, source_.timeAt(step), fields);
  }
}

void FieldViews::draw(const Frames& frames, std::int64_t step, const fs::path& file) const {
  source_.prepare();
  const PictureSettings& settings = *frames.settings;
  const Forest& forest = source_.forest();
  const CellData field =
      std::ranges::count(source_.names, settings.field) > 0 ? source_.field(settings.field) : levelsOf(forest);
  const Picture picture{.title = settings.label + " at " + source_.when(step),
                        .colouring = settings.component ? componentOf(field, *settings.component) : field,
                        .range = settings.range,
                        .box = settings.box,
                        .solid = frames.showsSolid ? std::optional(source_.field("solid")) : std::nullopt};
  if (settings.vortices) {
    writeVortexPicture(file, forest, source_.grid, picture, source_.field("q_criterion"), *settings.vortices,
                       frames.bodies);
  } else {
    writeSlicePicture(file, forest, source_.grid, picture, settings.normal);
  }
}

void FieldViews::poll() {
  for (Series& series : series_) series.files.poll();
}

void FieldViews::finish() {
  for (Series& series : series_) series.files.finish();
}

StateRegistry FieldViews::withFrames(StateRegistry state) const {
  for (const Frames& frames : pictures_) frames.folder.registerState(state);
  return state;
}

void FieldViews::announce(const Log& log) const {
  for (const Frames& frames : pictures_) log.info("frames: " + frames.folder.path().string());
  for (const Series& series : series_) log.info("ParaView: " + series.index.string());
}

}  // namespace coppice::detail
