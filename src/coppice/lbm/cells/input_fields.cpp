#include "coppice/lbm/cells/input_fields.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "coppice/device/detail/host_loop.hpp"
#include "coppice/device/detail/launch.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"
#include "coppice/lbm/cells/zone_inputs.hpp"

namespace coppice::lbm::detail {

template <class T>
InputFields<T>::InputFields(const FlowProblem& problem, const Forest& forest, Device device, bool hasGhosts,
                            GivenKinds given)
    : problem_(&problem), given_(given) {
  const InputLayout ofZones = inputLayoutOf(problem);
  InputLayout layout = ofZones;
  if (given.acceleration)
    layout.accelerations[InputLayout::given] = std::exchange(layout.components, layout.components + 3);
  if (given.viscosity) layout.viscosity = layout.components++;
  if (given.drag) layout.givenDrag = layout.components++;
  std::vector<int> exchanged(layout.components - ofZones.components);
  std::iota(exchanged.begin(), exchanged.end(), ofZones.components);
  if (problem.hasWallModel()) layout.mixing = layout.components++;
  if (layout.components == 0) return;

  const bool isFlat = forest.cells().z == 1 && forest.isPeriodic(2);
  const GhostLayers ghosts = !hasGhosts ? GhostLayers(0) : (isFlat ? GhostLayers::planar(1) : GhostLayers(1));
  field_.emplace(forest, device,
                 FieldOptions{.components = layout.components, .ghostLayers = ghosts, .pitched = false});
  const FieldShape& shape = field_->pool()->slotShape();
  view_ = {.origin = reinterpret_cast<T*>(field_->pool()->data()) + shape.offsetOf({}),
           .stride = {shape.xStride(), shape.yStride(), isFlat ? 0 : shape.zStride()},
           .fStride = shape.fStride(),
           .slotStride = shape.allocatedElements(),
           .layout = layout};

  reaches_ = Buffer(device, writeZones(ofZones));
  view_.reaches = reaches_.data();
  reachesAlongZ_ = isFlat && hasGhosts;
  reachWholeBlocks(std::vector<std::int64_t>(forest.localBlockCount(), given != GivenKinds() ? 1 : 0));

  if (hasGhosts && !exchanged.empty())
    exchangeGiven_.emplace(*field_, ExchangeOptions{.components = [exchanged](const Direction&) { return exchanged; }});
}

template <class T>
void InputFields<T>::reachWholeBlocks(const std::vector<std::int64_t>& marks) {
  std::vector<InputReach> reaches = reaches_.download();
  for (const int local : field().forest().localBlocks()) {
    InputReach& reach = reaches[slotOf(local)];
    const CellInterval whole = withGhosts(CellInterval::ofSize(field().interval(local).size()));
    if (marks[slotOf(local)] != 0) reach = {whole.min.as<int>(), whole.max.as<int>() + Vector3<int>{1, 1, 1}};
    if (reachesAlongZ_) reach = {{reach.first.x, reach.first.y, -1}, {reach.end.x, reach.end.y, 2}};
  }
  reaches_.upload(reaches);
}

template <class T>
CellInterval InputFields<T>::withGhosts(const CellInterval& cells) const {
  const GhostLayers& ghosts = field_.value().pool()->options().ghostLayers;
  return {cells.min - ghosts.low, cells.max + ghosts.high};
}

template <class T>
std::vector<InputReach> InputFields<T>::writeZones(const InputLayout& layout) {
  const ForestField<T>& field = field_.value();
  std::vector<InputReach> reaches(field.forest().localBlockCount());
  if (layout.components == 0) return reaches;
  std::vector<BlockChunk> chunks;
  for (const int local : field.forest().localBlocks()) {
    for (const CellInterval& cells : chunksOf(withGhosts(field.interval(local)), 1 << 18))
      chunks.push_back({local, cells});
  }
  std::vector<std::vector<SharedCell<T>>> cells(problem_->zones.size());
  std::vector<std::vector<Point>> positions(cells.size());
  std::mutex writing;
  forEachTask(std::ssize(chunks), [&, problem = *problem_](std::int64_t i) {
    const ZoneInputs found(problem, layout, chunks[i].cells);
    if (found.reach.empty()) return;
    const int slot = slotOf(chunks[i].block);
    const Cell origin = field.interval(chunks[i].block).min;
    const CellBox box{slot, (found.reach.min - origin).as<int>(), found.reach.size().as<unsigned>()};
    const std::scoped_lock lock(writing);
    const Buffer<double> staged(field.device(), found.values);
    forEachItem(field.device(), found.reach.cellCount(), WriteInputs<T>{view_, box, layout.components, staged.data()});
    field.device().synchronize();
    InputReach& reach = reaches[slot];
    const Vector3<int> end = box.first + box.size.as<int>();
    reach = reach.first == reach.end ? InputReach{box.first, end}
                                     : InputReach{componentMin(reach.first, box.first), componentMax(reach.end, end)};
    for (std::size_t zone = 0; zone < cells.size(); ++zone) {
      for (const auto& [cell, share] : found.changing[zone]) {
        cells[zone].push_back({{slot, (cell - origin).template as<int>()}, static_cast<T>(share)});
        if (problem.zones[zone].acceleration.variesInSpace())
          positions[zone].push_back(problem.grid.center(cellStoodFor(problem, cell)));
      }
    }
  });
  for (std::size_t zone = 0; zone < cells.size(); ++zone) {
    if (cells[zone].empty()) continue;
    Buffer<Vector3<T>> values(field.device(), positions[zone].size());
    changing_.push_back(
        {&problem_->zones[zone], std::move(positions[zone]), Buffer(field.device(), cells[zone]), std::move(values)});
  }
  return reaches;
}

template <class T>
std::size_t InputFields<T>::bytes() const {
  std::size_t sum = (field_ ? field_->pool()->bytes() : 0) + reaches_.bytes();
  for (const ChangingZone& zone : changing_) sum += zone.cells.bytes() + zone.values.bytes();
  return sum;
}

template <class T>
void InputFields<T>::prescribeAt(std::int64_t step) {
  const double time = static_cast<double>(step) * problem_->timeStep;
  const double unit = Units::of(*problem_).acceleration();
  for (const ChangingZone& zone : changing_) {
    forEachItem(zone.cells.device(), zone.cells.count(),
                AddChangingAcceleration<T>{view_, zone.cells.data(), nullptr, {}, true});
  }
  for (ChangingZone& zone : changing_) {
    AddChangingAcceleration<T> add{view_, zone.cells.data(), nullptr, {}, false};
    if (zone.positions.empty()) {
      add.uniform = (zone.zone->acceleration({}, time) / unit).template as<T>();
    } else {
      constexpr std::int64_t taskCells = 1 << 14;
      std::vector<Vector3<T>> values(zone.positions.size());
      const auto evaluate = [&](const Formula<Point>& formula, std::int64_t task) {
        for (std::int64_t i = task * taskCells; i < std::min((task + 1) * taskCells, std::ssize(values)); ++i)
          values[i] = (formula(zone.positions[i], time) / unit).template as<T>();
      };
      // Copying a formula costs more than a small zone's values do.
      if (std::ssize(values) <= taskCells) {
        evaluate(zone.zone->acceleration, 0);
      } else {
        forEachTask((std::ssize(values) - 1) / taskCells + 1,
                    [&, formula = zone.zone->acceleration](std::int64_t task) { evaluate(formula, task); });
      }
      zone.values.upload(values);
      add.values = zone.values.data();
    }
    forEachItem(zone.cells.device(), zone.cells.count(), add);
  }
}

template <class T>
void InputFields<T>::shareGiven() {
  if (exchangeGiven_) (*exchangeGiven_)();
}

template class InputFields<float>;
template class InputFields<double>;

}  // namespace coppice::lbm::detail
