#include "coppice/io/paraview_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <limits>
#include <string>
#include <utility>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/core/error.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/field/detail/pieces.hpp"
#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/io/paraview/background_jobs.hpp"
#include "coppice/io/paraview/grid_check.hpp"
#include "coppice/io/paraview/sampling.hpp"
#include "coppice/io/paraview/series_files.hpp"
#include "coppice/io/paraview/vtk_xml.hpp"
#include "coppice/io/whole_file.hpp"

namespace coppice {
namespace {

namespace fs = std::filesystem;

/// 2^25 cells of velocity and pressure in single precision. A rank holds two such pieces at most.
constexpr std::size_t maxPieceBytes = std::size_t{1} << 29;

void validate(const std::vector<CellData>& fields) {
  for (const CellData& field : fields) {
    if (field.name.empty() || std::ranges::any_of(field.name, [](unsigned char letter) { return letter < ' '; })) {
      throw UsageError(fmt::format("the field name \"{}\" is empty or holds a control character", field.name));
    }
    if (std::ranges::count(fields, field.name, &CellData::name) > 1) {
      throw UsageError(fmt::format("two fields are named \"{}\"", field.name));
    }
    if (field.components < 1) throw UsageError(fmt::format("the field \"{}\" has no components", field.name));
  }
}

}  // namespace

class ParaViewSeries::State {
 public:
  State(const fs::path& folder, Forest forest, const Grid& grid, std::int64_t lastKeptStep,
        const CellSelection& selection)
      : index_(fs::absolute(folder / "fields.pvd")),
        data_(index_.parent_path() / "fields"),
        forest_(std::move(forest)),
        grid_(grid),
        selection_(selection) {
    detail::onFirstRank(forest_.communicator(), [&] {
      detail::makeFolder(data_);
      if (lastKeptStep >= 0) listed_ = detail::readPvd(index_);
      std::erase_if(listed_, [&](const detail::TimeEntry& entry) {
        return detail::stepOf(entry.file).value_or(0) > lastKeptStep || !fs::exists(index_.parent_path() / entry.file);
      });
      detail::writePvd(index_, listed_);  // First, so that it never lists a file that is gone.
      detail::removeStepsAfter(data_, lastKeptStep);
    });
  }

  /// `changing` is null for the series' own forest.
  void start(std::int64_t number, double time, const Forest* changing, const std::vector<CellData>& fields) {
    if (fields.empty()) return;
    validate(fields);
    const Forest& forest = changing != nullptr ? *changing : forest_;
    detail::checkGrid(grid_, forest);
    publishFinished();
    if (number <= lastStep_ || !std::isfinite(time)) {
      throw UsageError(fmt::format("the series needs a step of at least {} and a finite time, not step {} at time {}",
                                   lastStep_ + 1, number, time));
    }
    lastStep_ = number;
    Step step{number, time, changing != nullptr || forest.levels() > 1};
    for (const CellData& field : fields) step.arrays.push_back({field.name, field.components, field.type});

    std::vector<Piece> pieces;
    detail::failTogether(forest_.communicator(), [&] {
      detail::makeFolder(data_ / detail::stepName(number));
      std::size_t cellBytes = 0;
      for (const CellData& field : fields) cellBytes += field.cellBytes();
      const std::size_t mostCells = std::max<std::size_t>(maxPieceBytes / cellBytes, 1);
      for (int level = 0; level < forest.levels(); ++level) {
        for (const CellInterval& box : detail::localBoxes(forest, level)) {
          for (const CellInterval& cells : detail::chunksOf(samplingOf(level).samplesIn(box), mostCells)) {
            pieces.push_back({cells, forest_.communicator().rank(), static_cast<int>(pieces.size()), level});
            step.writes.push_back(jobs_.add(cells.cellCount() * cellBytes,
                                            [&] { return readPiece(forest, step, pieces.back(), fields); }));
          }
        }
      }
    });
    for (const Piece& piece : forest_.communicator().gather<Piece>(pieces)) {
      step.pieces.push_back({piece.cells, detail::pieceFile(number, piece.rank, piece.number), piece.level});
    }
    pending_.push_back(std::move(step));
  }

  void publishFinished() {
    if (pending_.empty()) return;
    const std::int64_t finishedHere = std::ranges::find_if_not(pending_, &Step::finished) - pending_.begin();
    const auto least = [](std::int64_t a, std::int64_t b) { return std::min(a, b); };
    for (auto count = forest_.communicator().allReduce(finishedHere, least); count > 0; --count) publishNext();
  }

  void publishAll() {
    while (!pending_.empty()) publishNext();
  }

 private:
  struct Piece {
    CellInterval cells;  ///< As the samples of its level are numbered.
    int rank;
    int number;
    int level;
  };

  struct Step {
    std::int64_t number;
    double time;
    bool hasLevels;
    std::vector<detail::CellArray> arrays;         ///< Without values.
    std::vector<detail::PieceEntry> pieces;        ///< Those of all ranks, on rank 0.
    std::vector<std::shared_future<void>> writes;  ///< This rank's, which end in order.

    bool finished() const {
      return writes.empty() || writes.back().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }
  };

  detail::Sampling samplingOf(int level) const { return {grid_, level, selection_}; }

  /// Returns the job that writes the piece.
  std::function<void()> readPiece(const Forest& forest, const Step& step, const Piece& piece,
                                  const std::vector<CellData>& fields) const {
    const detail::Sampling sampling = samplingOf(piece.level);
    std::vector<detail::CellArray> arrays = step.arrays;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      arrays[i].values = sampling.read(forest, fields[i], piece.cells);
    }
    if (step.hasLevels && std::ranges::count(fields, "level", &CellData::name) == 0) {
      arrays.push_back(
          {"level", 1, ElementType::uint8, std::vector(piece.cells.cellCount(), static_cast<std::byte>(piece.level))});
    }
    // With the domain's cells, as one layer of a 3-D domain is not a 2-D one.
    const Grid grid{grid_.cells, sampling.grid().spacing, sampling.grid().origin};
    return [file = data_ / detail::pieceFile(step.number, piece.rank, piece.number), grid, piece,
            arrays = std::move(arrays)] { detail::writeVti(file, grid, piece.cells, arrays, piece.level); };
  }

  /// Waits for the oldest pending step, and lists it or drops it.
  void publishNext() {
    const Step step = std::move(pending_.front());
    pending_.pop_front();
    try {
      detail::failTogether(forest_.communicator(), [&] {
        if (!step.writes.empty()) step.writes.back().wait();
        for (const auto& write : step.writes) write.get();
      });
    } catch (const Error&) {
      // On a full disk, this makes room for the run's last, small files.
      detail::onFirstRank(forest_.communicator(), [&] { detail::removePieces(data_ / detail::stepName(step.number)); });
      throw;
    }
    detail::onFirstRank(forest_.communicator(), [&] {
      const std::string file = detail::stepName(step.number) + (step.hasLevels ? ".vtm" : ".pvti");
      std::erase_if(listed_, [&](const detail::TimeEntry& entry) { return detail::stepOf(entry.file) == step.number; });
      if (step.hasLevels) {
        // Of VTK's AMR files, ParaView loads only the coarsest levels unless it is told otherwise.
        detail::writeVtm(data_ / file, step.pieces);
      } else {
        detail::writePvti(data_ / file, samplingOf(0).grid(), step.arrays, step.pieces);
      }
      listed_.push_back({step.time, "fields/" + file});
      detail::writePvd(index_, listed_);
    });
  }

  fs::path index_;
  fs::path data_;
  Forest forest_;
  Grid grid_;
  CellSelection selection_;
  std::int64_t lastStep_ = -1;
  std::deque<Step> pending_;               ///< The same steps on all ranks.
  std::vector<detail::TimeEntry> listed_;  ///< On rank 0.
  detail::BackgroundJobs jobs_{2 * maxPieceBytes};
};

ParaViewSeries::ParaViewSeries(const fs::path& folder, Forest forest, const Grid& grid, std::int64_t lastKeptStep,
                               const CellSelection& selection) {
  detail::checkGrid(grid, forest);
  const BoundingBox box = selection.box.value_or(grid.bounds());
  if (selection.stride < 1 || selection.stride > std::numeric_limits<int>::max() || !detail::isFinite(box.min) ||
      !detail::isFinite(box.max) || detail::isEmpty(box) || !detail::overlap(box, grid.bounds())) {
    throw UsageError("a selection needs a positive stride, and a finite box that meets the domain");
  }
  if (std::max({grid.cells.x, grid.cells.y, grid.cells.z}) >= std::numeric_limits<int>::max()) {
    throw UsageError("a ParaView file holds fewer than 2^31 points along each axis");
  }
  state_ = std::make_unique<State>(folder, std::move(forest), grid, lastKeptStep, selection);
}

ParaViewSeries::~ParaViewSeries() = default;
ParaViewSeries::ParaViewSeries(ParaViewSeries&&) noexcept = default;
ParaViewSeries& ParaViewSeries::operator=(ParaViewSeries&&) noexcept = default;

void ParaViewSeries::write(std::int64_t step, double time, const std::vector<CellData>& fields) {
  state_->start(step, time, nullptr, fields);
}

void ParaViewSeries::write(std::int64_t step, double time, const Forest& forest, const std::vector<CellData>& fields) {
  state_->start(step, time, &forest, fields);
}

void ParaViewSeries::poll() { state_->publishFinished(); }

void ParaViewSeries::finish() { state_->publishAll(); }

}  // namespace coppice
