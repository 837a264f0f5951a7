#include "coppice/lbm/couplings/scalars/transport.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coppice/lbm/cells/cover.hpp"
#include "coppice/lbm/couplings/level_engine.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/detail/block_move.hpp"

namespace coppice::lbm::detail {

template <class T>
Transport<T>::Transport(const FlowLevels& flow, ScalarSetup setup, const std::vector<ForestField<T>>& carriers)
    : setup_(std::move(setup)),
      forest_(flow.forest),
      device_(flow.device),
      hasBodies_(!flow.levels.front().problem.bodies.empty()) {
  std::vector<ScalarSurvey> surveys;
  int substeps = substepsNeeded(flow.levels.front().problem, setup_.scalar);
  for (const FlowLevel& level : flow.levels) {
    const int n = level.number;
    if (substepsNeeded(level.problem, setup_.scalar) > substeps) substeps *= 2;
    levels_.push_back(std::make_unique<ScalarLevel<T>>(level, carriers[n], setup_, substeps));
    surveys.push_back(surveyScalar(flow, n, engineOf<T>(level).geometry(), setup_, levels_[n]->flags()));
    if (n == 0) continue;
    joinLevels(n, surveys[n], surveys[n - 1]);
    rims_.emplace_back(forest_, device_, n, n - 1, [&trees = forest_.trees()](const BlockId& block) {
      return trees.isSplit(block) ? besideLeaves(trees, block, computedDepth + 1) : Boxes();
    });
  }
  if (setup_.hasConductors) joinConductors(flow, surveys);
  for (int level = 0; level < count(); ++level) levels_[level]->setLinks(std::move(surveys[level]));
}

template <class T>
void Transport<T>::joinLevels(int fine, ScalarSurvey& ofFine, ScalarSurvey& ofCoarse) {
  struct Label {
    LevelCell cell;
    int side, corner;
  };
  std::vector<typename ItemRoutes<Label>::Addressed> sent;
  for (const auto& [link, own, other] : ofFine.withCoarser) {
    const int side = ofFine.links[link].link.side;
    const auto corner = static_cast<int>(own.cell.x % 2 + 2 * (own.cell.y % 2) + 4 * (own.cell.z % 2));
    sent.push_back({rankOf(forest_, other), {other, side ^ 1, corner ^ (1 << side / 2)}});
  }
  const ItemRoutes<Label> routes(forest_.communicator(), sent);
  for (std::size_t i = 0; i < sent.size(); ++i) {
    ofFine.links[ofFine.withCoarser[i].link].link.place = routes.departures()[i];
  }

  std::vector<InterfaceSide> sides;
  for (const auto& [label, place] : routes.arrivals()) {
    sides.push_back({localAddressOf(forest_, label.cell).value(), label.side, label.corner, place});
  }
  std::ranges::sort(sides, {}, [](const InterfaceSide& at) {
    return std::tuple(at.cell.slot, at.cell.cell.z, at.cell.cell.y, at.cell.cell.x, at.side, at.corner);
  });
  const double volume = std::ldexp(1, -levels_[fine]->axes());
  for (const InterfaceSide& at : sides) {
    ofCoarse.links.push_back(
        {{.cell = at.cell, .side = at.side, .kind = ScalarLink::Kind::finer, .weight = volume, .place = at.place}});
  }
  interfaces_.push_back(
      {routes.template back<CoarseSide>(device_), routes.template there<FineSide>(device_), Buffer(device_, sides)});
}

template <class T>
void Transport<T>::joinConductors(const FlowLevels& flow, std::vector<ScalarSurvey>& surveys) {
  int coarsest = 0;
  while (coarsest + 1 < count() && surveys[coarsest].withConductors.empty()) ++coarsest;
  conductorPeriod_ = periodOf(forest_.communicator().allReduce(coarsest, [](int a, int b) { return std::min(a, b); }));

  std::vector<ItemRoutes<FluidContact>::Addressed> sent;
  std::vector<ScalarLink*> links;
  std::vector<ForestField<T>> states;
  for (int level = 0; level < count(); ++level) {
    states.push_back(levels_[level]->state());
    for (const auto& [index, own, other] : surveys[level].withConductors) {
      ScalarLink& link = surveys[level].links[index].link;
      const double reached = levels_[level]->volumeReached(surveys[level], index, conductorPeriod_ / periodOf(level));
      sent.push_back({rankOf(forest_, other), {other, own, link.side, reached}});
      links.push_back(&link);
    }
  }
  const ItemRoutes<FluidContact> routes(forest_.communicator(), sent);
  for (std::size_t i = 0; i < links.size(); ++i) links[i]->place = routes.departures()[i];
  conductors_.emplace(
      flow, setup_, routes, std::move(states),
      flow.levels.back().problem.timeStep * static_cast<double>(conductorPeriod_) / levels_.back()->substeps());
}

template <class T>
void Transport<T>::start() {
  for (const auto& level : levels_) level->start(setup_.scalar.initial);
  if (conductors_) conductors_->start();
  restrictRims();
  for (const auto& level : levels_) level->watch(0);
}

template <class T>
void Transport<T>::restrictRims() {
  for (int level = count() - 2; level >= 0; --level) rims_[level].run(*levels_[level + 1], *levels_[level]);
}

template <class T>
void Transport<T>::takeOver(Transport& earlier) {
  const Content before = hasBodies_ ? earlier.content() : Content{};
  const Octrees& old = earlier.forest_.trees();
  const auto transfer = [&](Transport& on, int from, int to, const std::function<bool(const BlockId&)>& isWanted) {
    ScalarTransfer<T> once(on.forest_, device_, from, to, [&](const BlockId& block) {
      return isWanted(block) ? Boxes{old.interval(block)} : Boxes();
    });
    once.run(on[from], on[to]);
    device_.synchronize();
  };
  for (int level = earlier.count() - 2; level >= 0; --level) {
    transfer(earlier, level + 1, level,
             [&](const BlockId& block) { return old.isSplit(block) && !forest_.trees().isSplit(block); });
  }
  for (int level = 0; level < count(); ++level) {
    if (level < earlier.count()) moveBlocks(*earlier[level].state().pool(), *levels_[level]->state().pool());
    if (level > 0) transfer(*this, level - 1, level, [&](const BlockId& block) { return !old.holds(block); });
  }
  if (hasBodies_) restoreContent(before);
  restrictRims();
}

template <class T>
Transport<T>::Content Transport<T>::content(double least, double most) {
  Content sums{};
  for (const auto& level : levels_)
    std::ranges::transform(sums, level->content(least, most), sums.begin(), std::plus{});
  return sums;
}

template <class T>
void Transport<T>::change(const ContentChange& by) {
  for (const auto& level : levels_) {
    forEachCell(level->state(), ChangeContent<T>{level->state().view(), level->flags().constView(), by});
  }
}

/// A body's staircase changes with its level, and the fluid's volume with that. All cells share the mass that is then
/// missing. The heat goes to those between the least and the largest value, which so stay the bounds.
template <class T>
void Transport<T>::restoreContent(const Content& before) {
  constexpr double roundOff = 4 * static_cast<double>(std::numeric_limits<T>::epsilon());
  const double mass = before[1];
  const Content now = content();
  if (now[2] == 0) return;
  if (std::abs(mass - now[1]) > roundOff * mass) change({.mass = (mass - now[1]) / now[2]});

  double least = std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::lowest();
  for (const auto& level : levels_) {
    const auto [negated, largest] = level->range();
    least = std::min(least, -negated);
    most = std::max(most, largest);
  }
  const Content weighed = content(least, most);
  const double missing = before[0] - weighed[0];
  if (!(std::abs(missing) > roundOff * mass * std::max(-least, most))) return;
  const double room = most > least ? weighed[3] / (most - least) : 0;
  const double fitting = std::clamp(missing, -room, room);
  change({.shift = (missing - fitting) / mass,
          .bulge = room > 0 ? fitting / weighed[3] : 0,
          .least = least,
          .most = most});
}

template <class T>
void Transport<T>::prescribeAt(double time) {
  for (const auto& level : levels_) level->prescribeAt(time);
  if (conductors_) conductors_->prescribeAt(time);
}

template <class T>
std::int64_t Transport<T>::periodOf(int level) const {
  return std::int64_t{levels_.back()->substeps() / levels_[level]->substeps()} << (count() - 1 - level);
}

template <class T>
LinkEnds Transport<T>::endsOf(int level) {
  LinkEnds ends{};
  if (conductors_) {
    ends.conductorValues = conductors_->valuesAtContacts();
    ends.conductorLosses = conductors_->losses();
  }
  if (level > 0) {
    ends.fromCoarser = interfaces_[level - 1].toFine.data();
    ends.toCoarser = interfaces_[level - 1].toCoarse.data();
  }
  if (level + 1 < count()) ends.fromFiner = interfaces_[level].toCoarse.data();
  return ends;
}

template <class T>
void Transport<T>::beginSubstep(int level) {
  ScalarLevel<T>& own = *levels_[level];
  own.exchange();
  if (level + 1 == count()) return;
  LevelInterface& interface = interfaces_[level];
  forEachItem(device_, interface.coarseSides.count(),
              TellFinerCells<T>{own.view(), own.axes(), interface.coarseSides.data(), interface.toFine.data()});
  interface.toFine.deliver();
}

template <class T>
void Transport<T>::endSubstep(int level, std::int64_t tick, double time) {
  const bool hasFiner = level + 1 < count();
  if (hasFiner) interfaces_[level].toCoarse.deliver();
  levels_[level]->prescribeAt(time);
  levels_[level]->advance(endsOf(level), level > 0 && tick % periodOf(level - 1) < periodOf(level));
  if (hasFiner) rims_[level].run(*levels_[level + 1], *levels_[level]);
}

template <class T>
void Transport<T>::advance(const FlowLevel& finest) {
  const int substeps = levels_.back()->substeps();
  const std::int64_t step = finest.stepCount();
  for (int left = substeps - 1; left >= 0; --left) {
    const std::int64_t tick = step * substeps - left - 1;
    const double time = (static_cast<double>(step) - static_cast<double>(left) / substeps) * finest.problem.timeStep;
    if (conductors_ && tick % conductorPeriod_ == 0) conductors_->publish();
    for (int level = 0; level < count(); ++level) {
      if (tick % periodOf(level) == 0) beginSubstep(level);
    }
    for (int level = count() - 1; level >= 0 && (tick + 1) % periodOf(level) == 0; --level) {
      endSubstep(level, tick, time);
    }
    if (!conductors_ || (tick + 1) % conductorPeriod_ != 0) continue;
    conductors_->prescribeAt(time);
    conductors_->advance();
  }
}

template <class T>
HeatFlows Transport<T>::flows() {
  if (conductors_) conductors_->publish();
  std::vector<double> ofOwners = levels_.front()->conduction(endsOf(0));
  for (int level = 1; level < count(); ++level) {
    std::ranges::transform(ofOwners, levels_[level]->conduction(endsOf(level)), ofOwners.begin(), std::plus{});
  }
  HeatFlows flows;
  flows.bodyTemperatures.resize(ofOwners.size() - domainFaces);
  if (conductors_) {
    const std::vector<double> readings = conductors_->readings();
    std::ranges::transform(ofOwners, readings, ofOwners.begin(), std::plus{});
    for (const int body : conductors_->bodies()) {
      flows.bodyTemperatures[body] = setup_.base + readings[ofOwners.size() + body];
    }
  }
  std::copy_n(ofOwners.begin(), domainFaces, flows.faces.begin());
  flows.bodies.assign(ofOwners.begin() + domainFaces, ofOwners.end());
  const Content sums = content();
  flows.meanTemperature = setup_.base + (sums[1] == 0 ? 0 : sums[0] / sums[1]);
  flows.total = setup_.base * sums[1] + sums[0];
  return flows;
}

template <class T>
std::size_t Transport<T>::bytes() const {
  std::size_t sum = conductors_ ? conductors_->bytes() : 0;
  for (const auto& level : levels_) sum += level->bytes();
  for (const ScalarTransfer<T>& rim : rims_) sum += rim.bytes();
  for (const auto& [toFine, toCoarse, sides] : interfaces_) sum += toFine.bytes() + toCoarse.bytes() + sides.bytes();
  return sum;
}

template class Transport<float>;
template class Transport<double>;

}  // namespace coppice::lbm::detail
