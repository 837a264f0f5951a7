#include "coppice/flow/run/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "coppice/app/platform/checkpoint_folder.hpp"
#include "coppice/app/results/csv_file.hpp"
#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/flow/run/attempts.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

std::vector<double> readAngles(const Setting& key, const detail::Invocation& invocation) {
  if (invocation.restart)
    key.refuse("is a list, and a restart goes on with one angle: run the scenario.toml in its folder");
  std::vector<double> angles;
  for (const Setting& item : key.items()) {
    if (std::ranges::count(angles, item.number()) > 0) item.refuse("is a duplicate");
    angles.push_back(item.number());
  }
  if (angles.empty()) key.refuse("must hold an angle");
  return angles;
}

detail::CsvFile startTable(const detail::Invocation& invocation, const std::filesystem::path& file,
                           const std::string& angle) {
  detail::Words columns{angle + "_degrees"};
  for (const std::string name : coefficientNames) columns.insert(columns.end(), {name, name + "_uncertainty"});
  // The angles' folders keep their earlier results too.
  if (invocation.world.rank() == 0 && !invocation.options.overwrite && std::filesystem::exists(file))
    detail::setAside(file);
  return {invocation.world, file, columns};
}

}  // namespace

void runEachAngle(const detail::Invocation& invocation, const SetUp& setUp) {
  const Setting tunnel = invocation.scenario["tunnel"];
  if (tunnel["yaw"].isList() && tunnel["pitch"].isList())
    tunnel["pitch"].refuse(R"(cannot be a list beside that of "tunnel.yaw")");
  const Setting key = tunnel[tunnel["yaw"].isList() ? "yaw" : "pitch"];
  if (!key.isList()) {
    runFlow(invocation, setUp);
    return;
  }
  const std::filesystem::path file = invocation.options.output / "sweep.csv";
  const std::function<void()> forgetDefaults = invocation.scenario.mark();
  std::optional<detail::CsvFile> table;
  for (const double angle : readAngles(key, invocation)) {
    forgetDefaults();
    key.replace(angle);
    detail::Invocation one = invocation;
    one.options.output /= fmt::format("{}_{}", key.key(), angle);
    one.sinceStart = {};
    invocation.log.info(fmt::format("{}: {}°", key.key(), angle));
    const Outcome outcome = runFlow(one, setUp);
    if (outcome.isInterrupted) return;
    if (!outcome.total) continue;
    detail::CsvFile::Row row{angle};
    for (const Statistics& statistics : outcome.total->of)
      row.insert(row.end(), {statistics.mean, statistics.uncertainty});
    detail::failTogether(invocation.world, [&] {
      (table ? *table : table.emplace(startTable(invocation, file, key.key()))).append({row});
    });
  }
  if (table) invocation.log.info("sweep: " + file.string());
}

}  // namespace coppice::flow
