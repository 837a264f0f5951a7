#include "coppice/flow/results/drag_growth.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "coppice/app/results/csv_file.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/flow/monitors/coefficients.hpp"
#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::flow {

void writeDragGrowth(const std::filesystem::path& file, const FlowCase& flowCase,
                     std::span<const lbm::SurfaceSample> samples, const Communicator& ranks) {
  BoundingBox bounds = detail::emptyBox;
  for (const BodyReference& body : flowCase.bodies)
    bounds = detail::joined(bounds, detail::intersection(body.bounds, body.tile));
  const Point& ahead = flowCase.wind.direction;
  const double spacing = flowCase.resolvingSpacing();
  // Slices of whole cells, as others would hold one layer of them more or less by turns.
  const double origin = dot(flowCase.domain.grid.origin, ahead);
  const double slice = spacing * std::ceil(lengthAlong(bounds, ahead) / spacing / 400 + 1e-9);
  const double front =
      origin +
      spacing * std::floor((std::min(dot(bounds.min, ahead), dot(bounds.max, ahead)) - origin) / spacing - 0.5);
  const std::int64_t slices = std::llround(std::ceil((lengthAlong(bounds, ahead) + 2 * spacing) / slice));

  // Whole numbers, so that the ranks do not show in the sums.
  constexpr double unit = 0x1p-44;
  const Account total = accountsOf(flowCase).back();
  std::vector<std::int64_t> sums(2 * slices);
  for (const lbm::SurfaceSample& sample : samples) {
    const auto at = std::clamp<std::int64_t>(std::llround(std::floor((dot(sample.position, ahead) - front) / slice)), 0,
                                             slices - 1);
    const Coefficients share = coefficientsOf(total, flowCase, {sample.means.force, {}});
    for (const std::size_t k : {drag, lift}) sums[2 * at + k] += std::llround(share.at(k) / unit);
  }
  ranks.allReduce(std::span(sums), std::plus{});

  const double sign = ahead.x + ahead.y + ahead.z;
  std::vector<detail::CsvFile::Row> rows{{sign * front, 0, 0}};
  for (std::int64_t at = 0; at < slices; ++at) {
    rows.push_back({sign * (front + static_cast<double>(at + 1) * slice),
                    rows.back()[1] + static_cast<double>(sums[2 * at]) * unit,
                    rows.back()[2] + static_cast<double>(sums[2 * at + 1]) * unit});
  }
  detail::failTogether(ranks, [&] { detail::CsvFile(ranks, file, {"position", "drag", "lift"}).append(rows); });
}

}  // namespace coppice::flow
