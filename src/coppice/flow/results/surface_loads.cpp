#include "coppice/flow/results/surface_loads.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include "coppice/core/magnitude.hpp"

namespace coppice::flow {
namespace {

__extension__ using FixedSum = __int128;

/// It leaves room for 2¹⁶ terms.
double unitOfSum(double largestTerm) {
  return std::isnormal(largestTerm) ? std::ldexp(1.0, std::max(std::ilogb(largestTerm), -900) - 110) : 1;
}

std::array<double, SurfaceLoad::count> termsOf(const lbm::SurfaceSample& sample) {
  const Point& now = sample.shearStress;
  const Point& mean = sample.means.shearStress;
  return {1,      sample.pressure,
          now.x,  now.y,
          now.z,  sample.means.pressure,
          mean.x, mean.y,
          mean.z, sample.means.shearMagnitude};
}

}  // namespace

struct SurfaceLoads::Answer {
  std::array<std::array<FixedSum, SurfaceLoad::count>, 2> sums{};
  std::size_t question = 0;
};

SurfaceLoads::SurfaceLoads(const Grid& grid, std::span<const lbm::SurfaceSample> samples, Communicator ranks)
    : ranks_(std::move(ranks)), origin_(grid.origin), reach_(1.5 * grid.spacing), all_(grid.interval().grown(4)) {
  for (const lbm::SurfaceSample& sample : samples) {
    const std::array<double, SurfaceLoad::count> terms = termsOf(sample);
    if (!std::ranges::all_of(terms, [](double term) { return std::isfinite(term); })) continue;
    for (std::size_t i = 0; i < terms.size(); ++i) units_.at(i) = std::max(units_.at(i), std::abs(terms.at(i)));
    const Cell bin = binOf(sample.position);
    const CellInterval near = CellInterval{bin, bin}.grown(1);
    used_ = bins_.empty() ? near : CellInterval{componentMin(used_.min, near.min), componentMax(used_.max, near.max)};
    bins_[all_.indexOf(bin)].push_back(&sample);
  }
  ranks_.allReduce(std::span<double>(units_), [](double a, double b) { return std::max(a, b); });
  std::ranges::transform(units_, units_.begin(), unitOfSum);
}

Cell SurfaceLoads::binOf(const Point& point) const {
  const Point place = (point - origin_) / reach_;
  return Point{std::floor(place.x), std::floor(place.y), std::floor(place.z)}.as<std::int64_t>();
}

std::vector<SurfaceLoads::Answer> SurfaceLoads::answer(std::span<const Question> questions) const {
  std::vector<Answer> answers;
  for (std::size_t index = 0; index < questions.size(); ++index) {
    const Question& question = questions[index];
    const Cell middle = binOf(question.center);
    if (!used_.contains(middle)) continue;
    Answer own{.question = index};
    CellInterval{middle, middle}.grown(1).forEach([&](const Cell& bin) {
      const auto found = bins_.find(all_.indexOf(bin));
      if (found == bins_.end()) return;
      for (const lbm::SurfaceSample* sample : found->second) {
        const double nearness = 1 - magnitude(sample->position - question.center) / reach_;
        const double alignment = dot(sample->normal, question.normal);
        if (sample->body != question.body || nearness <= 0) continue;
        const double weight = std::pow(nearness * alignment, 2);
        const std::array<double, SurfaceLoad::count> terms = termsOf(*sample);
        for (std::size_t i = 0; i < terms.size(); ++i)
          own.sums.at(alignment > 0 ? 0 : 1).at(i) += static_cast<FixedSum>(weight * terms.at(i) / units_.at(i));
      }
    });
    if (own.sums[0][0] + own.sums[1][0] > 0) answers.push_back(own);
  }
  return answers;
}

std::vector<SurfaceLoads::Sides> SurfaceLoads::ask(std::span<const Question> questions) const {
  if (questions.empty()) return {};
  std::vector<Question> sent(questions.begin(), questions.end());
  ranks_.broadcast(sent);
  std::vector<Answer> totals(questions.size());
  for (const Answer& part : ranks_.gather<Answer>(answer(questions))) {
    for (int side = 0; side < 2; ++side) {
      std::array<FixedSum, SurfaceLoad::count>& total = totals[part.question].sums.at(side);
      std::ranges::transform(total, part.sums.at(side), total.begin(), std::plus{});
    }
  }
  std::vector<Sides> loads(questions.size());
  for (std::size_t index = 0; index < loads.size(); ++index) {
    for (int side = 0; side < 2; ++side) {
      std::ranges::transform(totals[index].sums.at(side), units_, loads[index].at(side).sums.begin(),
                             [](FixedSum sum, double unit) { return static_cast<double>(sum) * unit; });
    }
  }
  return loads;
}

void SurfaceLoads::dismiss() const {
  std::vector<Question> none;
  ranks_.broadcast(none);
}

void SurfaceLoads::serve() const {
  std::vector<Question> questions;
  for (ranks_.broadcast(questions); !questions.empty(); ranks_.broadcast(questions))
    ranks_.gather<Answer>(answer(questions));
}

}  // namespace coppice::flow
