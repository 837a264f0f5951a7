#pragma once

#include <algorithm>
#include <vector>

#include "coppice/lbm/populations/population_layout.hpp"
#include "coppice/lbm/populations/population_wall_kernels.hpp"
#include "coppice/lbm/walls/surfaces.hpp"

namespace coppice::lbm::detail {

/// The bodies and openings of the population engine. Loads and flows are those of the last step.
template <class T>
class PopulationWalls {
 public:
  /// Collective. `layout.links()` and `layout.find` serve only in here. Keeps a reference to `collision`.
  PopulationWalls(const FlowProblem& problem, const PopulationLayout& layout, const Collision<T>& collision)
      : device_(layout.device()),
        collision_(collision),
        surfaces_(problem, layout.links(), layout.forest(), layout.map().lattice.weights, collision.viscosity, device_),
        cells_(device_, storedLinksOf(layout)),
        detailed_(device_, surfaces_.detailedCells()),
        sent_(device_, detailed_.size() * layout.map().lattice.count) {}

  /// Straight after the bulk kernel of step number `step`, from 1: `view.outgoing` holds for every link. It must not
  /// write. Collective.
  void beforeExchange(const PopulationView<T>& view, std::int64_t step) {
    surfaces_.advanceTo(step - 1);
    forEachItem(device_, detailed_.count(), NoteOutgoing<T>{cells(view), detailed_.data()});
  }
  /// Now `view.incoming` holds for all links but those of bodies and openings, whose `cutSlot`s it rewrites.
  void afterExchange(const PopulationView<T>& view) {
    surfaces_.driveFronts(cells(view));
    forEachItem(device_, detailed_.count(), ReturnPopulations<T>{cells(view), surfaces_.view(), detailed_.data()});
  }

  std::vector<BodyLoad> loads(const PopulationView<T>& view, LoadsOf what) {
    return surfaces_.loads(cells(view), what);
  }
  std::vector<OpeningState> openings(const PopulationView<T>& view) { return surfaces_.openings(cells(view)); }
  std::vector<SurfaceSample> surface(const PopulationView<T>& view) { return surfaces_.samples(states(view)); }
  void addToMeans(const PopulationView<T>& view) { surfaces_.addToMeans(states(view), cells(view)); }
  SurfaceMeans& means() { return surfaces_.means(); }

  void registerState(StateRegistry& registry, int populations) {
    surfaces_.registerState(registry);
    // Only the loads of the last step need these.
    const auto place = [count = detailed_.size()](std::vector<T>& sent, std::size_t i, int q) -> T& {
      return sent[q * count + i];
    };
    registry.add(listedIn(sent_, "wall_outgoing", populations, surfaces_.positions(registry.forest()), place),
                 StateRegistry::Role::record);
  }
  std::vector<SeamTerms> seams(const PopulationView<T>& view, bool withLoads) {
    return surfaces_.seams(cells(view), withLoads);
  }
  const WallView<T>& rules() const { return surfaces_.view(); }
  const Buffer<StoredLinks>& linkedCells() const { return cells_; }

  void setCover(const Cover& cover) { surfaces_.setCover(cover); }
  void resumeAt(std::int64_t step) { surfaces_.prescribeAt(std::max<std::int64_t>(step - 1, 0)); }
  std::size_t bytes() const { return surfaces_.bytes() + cells_.bytes() + detailed_.bytes() + sent_.bytes(); }

 private:
  static std::vector<StoredLinks> storedLinksOf(const PopulationLayout& layout) {
    std::vector<StoredLinks> cells;
    cells.reserve(layout.links().cells.size());
    for (const LinkedCell& cell : layout.links().cells) cells.push_back({layout.find(cell.address), cell.directions});
    return cells;
  }

  PopulationStates<T> states(const PopulationView<T>& view) const { return {view, cells_.data(), collision_}; }

  PopulationCells<T> cells(const PopulationView<T>& view) {
    return {view,
            cells_.data(),
            surfaces_.view().entries,
            sent_.data(),
            detailed_.count(),
            collision_.acceleration,
            collision_.inputs};
  }

  Device device_;
  const Collision<T>& collision_;
  Surfaces<T> surfaces_;
  Buffer<StoredLinks> cells_;
  Buffer<int> detailed_;
  Buffer<T> sent_;
};

}  // namespace coppice::lbm::detail
