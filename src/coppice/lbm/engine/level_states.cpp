#include "coppice/lbm/engine/level_states.hpp"

#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

CellData joinedLevels(const Forest& whole, std::vector<CellData> levels) {
  CellData joined = levels.front();
  // The only region is the empty one, of a record that is not made yet.
  for (const CellData& data : levels) joined.region = data.region ? data.region : joined.region;
  const auto onLevel = [whole, all = std::make_shared<std::vector<CellData>>(std::move(levels))](auto member) {
    return [=](int block, const CellInterval& cells, auto values) {
      const int level = whole.localId(block).level;
      ((*all)[level].*member)(block - whole.firstLocalOf(level), cells, values);
    };
  };
  joined.read = onLevel(&CellData::read);
  if (joined.write) joined.write = onLevel(&CellData::write);
  return joined;
}

std::optional<Divergence> firstOfLevels(const std::vector<std::optional<Divergence>>& levels) {
  std::optional<Divergence> first;
  double firstTime = 0;
  for (int level = 0; level < std::ssize(levels); ++level) {
    const std::optional<Divergence>& found = levels[level];
    if (!found || (first && std::ldexp(found->step, -level) >= firstTime)) continue;
    firstTime = std::ldexp(found->step, -level);
    first = {std::llround(std::ceil(firstTime)),
             {found->cell.x >> level, found->cell.y >> level, found->cell.z >> level}};
  }
  return first;
}

void registerLevels(StateRegistry& whole, const std::vector<StateRegistry>& levels) {
  const auto roleIn = [](const StateRegistry& level, const std::string& name) {
    return level.isRecord(name) ? StateRegistry::Role::record : StateRegistry::Role::simulation;
  };
  for (std::size_t part = 0; part < levels.front().cellData().size(); ++part) {
    std::vector<CellData> parts;
    parts.reserve(levels.size());
    for (const StateRegistry& level : levels) parts.push_back(level.cellData()[part]);
    whole.add(joinedLevels(whole.forest(), parts), roleIn(levels.front(), parts.front().name));
  }
  for (int number = 0; number < std::ssize(levels); ++number) {
    const StateRegistry& level = levels[number];
    const std::string suffix = "_level" + std::to_string(number);
    for (const auto& [name, read, write] : level.values()) whole.add(name + suffix, read, write, roleIn(level, name));
    for (ListedData data : level.listedData()) {
      const StateRegistry::Role role = roleIn(level, data.name);
      data.name += suffix;
      data.level = number;
      whole.add(std::move(data), role);
    }
    for (const auto& action : level.actionsAfterRestore()) whole.afterRestore(action);
  }
}

}  // namespace coppice::lbm::detail
