#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "coppice/app/results/frame_folder.hpp"
#include "coppice/app/results/result_folder.hpp"
#include "coppice/app/scenario/output_settings.hpp"
#include "coppice/app/scenario/view_settings.hpp"
#include "coppice/io/paraview_series.hpp"

namespace coppice::detail {

/// A running app's fields. All ranks call each function at once.
struct FieldSource {
  Grid grid;
  Words names;
  bool refines = false;
  std::function<const Forest&()> forest;
  std::function<void()> prepare;  ///< Comes before the fields of a state are read, and throws if it has diverged.
  std::function<CellData(const std::string& name)> field;
  std::function<double(std::int64_t step)> timeAt;
  bool hasTime = true;  ///< Otherwise titles give the step.

  // Of a flow, which has the fields "solid" and "q_criterion".
  bool hasBodies = false;
  /// The bodies within a box, or none if only "solid" can show them. Rank 0 alone calls it.
  std::function<std::vector<DrawnBody>(const BoundingBox&)> surfaces{};

  /// "t = 0.12 s" or "step 40"
  std::string when(std::int64_t step) const;
};

/// Writes what a scenario wants to see of the fields: the series of [output], the extracts and the pictures.
/// All of it but `announce` is collective.
class FieldViews {
 public:
  struct Writer {
    Schedule schedule;
    std::function<void(std::int64_t step)> write;
  };

  /// `settings` must outlive it.
  FieldViews(const Invocation& invocation, const ResultFolder& folder, const OutputSettings& output,
             const ViewSettings& settings, FieldSource source);

  const FieldSource& source() const { return source_; }
  /// One for each series and each picture.
  std::vector<Writer> writers();
  /// After a run with no steps. A restart that ends where its run had ended draws the last frames again, as the keys
  /// now are.
  void redrawLast(std::int64_t step);
  /// As for a `ParaViewSeries`.
  void poll();
  void finish();
  /// `state`, and what a checkpoint must know of the pictures.
  StateRegistry withFrames(StateRegistry state) const;
  void announce(const Log& log) const;

 private:
  struct Series {
    std::filesystem::path index;
    Words fields;
    Schedule schedule;
    ParaViewSeries files;
  };

  struct Frames {
    const PictureSettings* settings;
    FrameFolder folder;
    std::vector<DrawnBody> bodies{};  ///< On rank 0.
    bool showsSolid = false;
  };

  void write(Series& series, std::int64_t step) const;
  void draw(const Frames& frames, std::int64_t step, const std::filesystem::path& file) const;

  FieldSource source_;
  bool startsAtEnd_;
  std::deque<Series> series_;
  std::deque<Frames> pictures_;
};

}  // namespace coppice::detail
