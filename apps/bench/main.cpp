#include <fmt/format.h>

#include "coppice/app/platform/exit_status.hpp"
#include "coppice/app/results/json_text.hpp"
#include "coppice/app/scenario/words.hpp"
#include "coppice/core/text.hpp"
#include "coppice/core/version.hpp"
#include "coppice/io/whole_file.hpp"
#include "copy_bandwidth.hpp"
#include "exchange_case.hpp"
#include "framework_measurement.hpp"
#include "reduction_cases.hpp"

namespace coppice::bench {
namespace {

using detail::Value;

/// Bytes a second.
struct Bandwidth {
  double copy = 0;
  double read = 0;

  double shareOf(const Measurement& m) const {
    return m.updatesPerSecond * m.bytesMovedPerCell / (m.onlyReads ? read : copy);
  }
};

constexpr auto rowFormat = "{:<10} {:<9} {:>5} {:>15} {:>9} {:>13} {:>12} {:>10}";

std::string tableRow(const Measurement& m, const Bandwidth& bandwidth) {
  const auto text = [](const std::optional<double>& value) { return value ? fmt::format("{:.1f}", *value) : ""; };
  return fmt::format(rowFormat, m.name, m.precision, m.size, detail::sizeText(m.block),
                     fmt::format("{:.4g}", m.updatesPerSecond / 1e9),
                     fmt::format("{:.0f}% of {}", 100 * bandwidth.shareOf(m), m.onlyReads ? "read" : "copy"),
                     text(m.bytesPerCell), text(m.setUpSeconds));
}

std::string trafficText(const StepTraffic& traffic) {
  return fmt::format("the busiest rank sends {} bytes a step, in {}", traffic.bytes,
                     detail::counted(traffic.messages, "message"));
}

void addTraffic(Value& row, const StepTraffic& traffic) {
  row.set("messages_per_step", traffic.messages);
  row.set("bytes_sent_per_step", traffic.bytes);
}

Value reportExchange(const ExchangeMeasurement& m, const Log& log) {
  log.info(fmt::format("exchange, {}, size {}, blocks of {}: {}", m.precision, m.size, detail::sizeText(m.block),
                       trafficText(m.traffic)));
  Value row = Value::table(
      {{"case", "exchange"}, {"precision", m.precision}, {"size", m.size}, {"block", Value::vector(m.block)}});
  addTraffic(row, m.traffic);
  for (const auto& [phase, seconds] : m.phases) {
    log.info(fmt::format("  {:<10} {:>9.1f} microseconds", phase, seconds * 1e6));
    row.set(phase + "_seconds", seconds);
  }
  return row;
}

Value jsonRow(const Measurement& m, const Bandwidth& bandwidth) {
  Value row = Value::table({{"case", m.name},
                            {"precision", m.precision},
                            {"size", m.size},
                            {"block", Value::vector(m.block)},
                            {"glups", m.updatesPerSecond / 1e9},
                            {"bytes_moved_per_cell", m.bytesMovedPerCell},
                            {m.onlyReads ? "share_of_read" : "share_of_copy", bandwidth.shareOf(m)}});
  if (m.bytesPerCell) row.set("bytes_per_cell", *m.bytesPerCell);
  if (m.setUpSeconds) row.set("setup_seconds", *m.setUpSeconds);
  if (m.differenceFromPlainLoop) row.set("difference_from_reference", *m.differenceFromPlainLoop);
  if (m.traffic) addTraffic(row, *m.traffic);
  return row;
}

void run(const Options& options, const Communicator& world) {
  const Log first(world.rank() == 0 ? Log::Level::info : Log::Level::error);
  if (!options.answer.empty()) {
    first.info(options.answer);
    return;
  }
  const Log log = world.rank() == 0 && options.json == "-" ? Log(Log::Level::warning) : first;
  const detail::Resources resources = claimResources(world, options.device, options.threads, log);
  const Device device = resources.device;
  const Bandwidth bandwidth{copyBandwidth(world, device), readBandwidth(world, device)};
  log.info(fmt::format("device: {}\ncopy kernel: {:.4g} GB/s\nread kernel: {:.4g} GB/s\n",
                       describe(resources, world.size()), bandwidth.copy / 1e9, bandwidth.read / 1e9));
  log.info(
      fmt::format(rowFormat, "case", "precision", "size", "block", "GLUPS", "bandwidth", "bytes a cell", "set-up (s)"));

  std::vector<Value> rows;
  for (const std::string& name : options.cases) {
    for (const std::int64_t edge : options.blockEdges) {
      if (name == "exchange") {
        rows.push_back(reportExchange(measureExchange(edge, options, world, device), log));
        continue;
      }
      for (const Measurement& measurement : name == "stencil" || name == "reductions"
                                                ? measureFramework(name, edge, options, world, device)
                                                : std::vector{measure(name, edge, options, world, device)}) {
        log.info(tableRow(measurement, bandwidth));
        if (measurement.traffic) log.info("  " + trafficText(*measurement.traffic));
        rows.push_back(jsonRow(measurement, bandwidth));
      }
      if (name == "reference") break;
    }
  }

  const std::string json = toJson(Value::table({{"version", version()},
                                                {"device", device.isGpu() ? "gpu" : "cpu"},
                                                {"device_name", device.name()},
                                                {"ranks", world.size()},
                                                {"threads", resources.threads},
                                                {"copy_gigabytes_per_second", bandwidth.copy / 1e9},
                                                {"read_gigabytes_per_second", bandwidth.read / 1e9},
                                                {"results", Value::list(std::move(rows))}}));
  if (options.json == "-") {
    first.info(json);
  } else if (!options.json.empty()) {
    detail::setUpOnFirstRank(world, [&] { detail::writeWholeFile(options.json, json); });
  }
}

}  // namespace
}  // namespace coppice::bench

int main(int argc, char** argv) {
  return coppice::detail::runProgram([&](const coppice::Communicator& world) {
    coppice::bench::run(coppice::bench::parseOptions(argc, argv), world);
  });
}
