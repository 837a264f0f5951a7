#pragma once

#include <optional>
#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/lbm/populations/population_map.hpp"
#include "coppice/lbm/walls/wall_geometry.hpp"

namespace coppice::lbm::detail {

/// A link that no body cuts, and that leaves this rank's blocks.
struct BorderLink {
  CellAddress from;
  int direction = 0;
  Direction outside;  ///< The faces of the domain that it crosses. With none, it leads to another rank or level.
};

/// Whether only fluid cells are to be stored, out of so many cells in all ranks' blocks.
bool storesFluidAlone(const FlowProblem& problem, std::int64_t fluidCells, std::int64_t blockCells);

/// Makes and holds a `PopulationMap`, from a geometry whose flags lie on the CPU. Collective.
class PopulationLayout {
 public:
  PopulationLayout(const FlowProblem& problem, WallGeometry& geometry, const Forest& forest, Device device);

  Device device() const { return blocks_.device(); }
  const Forest& forest() const { return forest_; }
  const PopulationMap& map() const { return map_; }
  std::size_t bytes() const;
  /// All runs, in the order of `PopulationMap::runAlongX`.
  std::vector<CellIndex> runsAlongX() const;

  // For setting up the boundaries, until `forgetSurvey`.
  const LinkList& links() const { return *links_; }
  const std::vector<BorderLink>& borderLinks() const { return borderLinks_; }
  void forgetSurvey();
  /// What `PopulationMap::find` gives, on the host. Until `forgetSurvey` too.
  CellIndex find(const CellAddress& address) const;

 private:
  struct CutCell {
    CellIndex place;
    DirectionSet cut;
  };

  bool isSolid(const CellAddress& address) const {
    return solid_.value().constView()(address.slot, address.cell.x, address.cell.y, address.cell.z) != 0;
  }
  std::vector<PopulationBlock> listBlocks() const;
  void findBorderLinks(int local, bool isFinerLevel);
  std::vector<CutCell> listCutCells() const;
  void markAllCells(const std::vector<CutCell>& cutCells);
  void orderAlongX();
  void listFluidCells(const std::vector<PopulationBlock>& blocks, const std::vector<CutCell>& cutCells);

  Forest forest_;
  PopulationMap map_;
  Buffer<PopulationBlock> blocks_;
  Buffer<std::uint8_t> marks_;
  Buffer<CellIndex> firstCutSets_;
  Buffer<DirectionSet> cutSets_;
  Buffer<std::uint32_t> markedRuns_;
  Buffer<CellIndex> slotsAlongX_;
  Buffer<CellIndex> places_;
  Buffer<CellIndex> rowStarts_;
  Buffer<CellIndex> neighbours_;

  std::optional<ForestField<std::uint8_t>> solid_;
  const LinkList* links_;
  std::vector<BorderLink> borderLinks_;
  std::vector<CellIndex> hostPlaces_;
  std::vector<CellIndex> hostRowStarts_;
};

}  // namespace coppice::lbm::detail
