#include "coppice/app/platform/command_line.hpp"

#include <omp.h>

#include <cstdlib>
#include <thread>

#include "coppice/app/app.hpp"
#include "coppice/core/error.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

detail::CommandLine parse(std::vector<const char*> arguments) {
  arguments.insert(arguments.begin(), "bin/coppice-test");
  return detail::parseCommandLine(static_cast<int>(arguments.size()), arguments.data());
}

TEST(CommandLine, ReadsEveryOption) {
  const auto line =
      parse({"--set", "a=1", "in/a b.toml", "--set=b=-2", "--device", "CPU", "--threads", "3", "--check"});
  EXPECT_EQ(line.scenario, "in/a b.toml");
  EXPECT_EQ(line.output, "results/a b");
  EXPECT_THAT(line.overrides, ::testing::ElementsAre("a=1", "b=-2"));
  EXPECT_EQ(line.device, detail::DeviceChoice::cpu);
  EXPECT_EQ(line.threads, 3);
  EXPECT_TRUE(line.check);
  EXPECT_FALSE(line.quiet);
  EXPECT_EQ(parse({"a.toml", "--output", "there"}).output, "there");
  EXPECT_THAT(*parse({"--help"}).answer, ::testing::HasSubstr("--threads N"));
  EXPECT_THAT(*parse({"--version"}).answer, ::testing::StartsWith("coppice-test "));
}

TEST(CommandLine, RefusesWithTheCause) {
  const auto refusal = [](const std::vector<const char*>& arguments) { return [arguments] { parse(arguments); }; };
  EXPECT_THAT(refusal({}), throwsWith<InputError>("no scenario file"));
  EXPECT_THAT(refusal({"a", "b"}), throwsWith<InputError>("second scenario file"));
  EXPECT_THAT(refusal({"a", "--thread=2"}), throwsWith<InputError>(R"(did you mean "--threads"?)"));
  EXPECT_THAT(refusal({"a", "--threads", "two"}), throwsWith<InputError>("--threads"));
  EXPECT_THAT(refusal({"a", "--device", "tpu"}), throwsWith<InputError>("auto, cpu or gpu"));
}

TEST(CommandLine, TakesARestartWithOrWithoutAFile) {
  EXPECT_EQ(parse({"a.toml"}).restart, std::nullopt);
  EXPECT_EQ(parse({"a.toml", "--restart", "--quiet"}).restart, "");
  EXPECT_EQ(parse({"a.toml", "--restart", "old.h5"}).restart, "old.h5");
  EXPECT_EQ(parse({"--restart", "a.toml"}).restart, "");
  EXPECT_EQ(parse({"--restart", "a.toml"}).scenario, "a.toml");
}

TEST(Resources, RanksShareTheCoresOfTheirNode) {
  const Log quiet(Log::Level::error);
  const int before = omp_get_max_threads();
  EXPECT_EQ(detail::claimResources(world(), detail::DeviceChoice::cpu, 5, quiet).threads, 5);
  EXPECT_EQ(omp_get_max_threads(), 5);
  EXPECT_THROW(detail::claimResources(world(), detail::DeviceChoice::cpu, 0, quiet), InputError);
  unsetenv("OMP_NUM_THREADS");
  const detail::Resources shared = detail::claimResources(world(), detail::DeviceChoice::cpu, {}, quiet);
  EXPECT_LE(world().allReduce(shared.threads, std::plus{}),
            std::max<int>(world().size(), std::thread::hardware_concurrency()));
  EXPECT_EQ(shared.sharers.size(), world().size());
  omp_set_num_threads(before);
}

TEST(RunApp, TurnsExceptionsIntoOneStatusForAllRanks) {
  const ScratchFolder scratch;
  const std::string file = scratch.write("a.toml", "[heat]\nrate = 2");
  const auto status = [&](const std::function<void(App&)>& body) {
    const std::array arguments{"app", file.c_str(), "--quiet", "--device=cpu"};
    return runApp(arguments.size(), arguments.data(), body);
  };
  const auto onLastRank = [&](const auto& error) {
    return status([&](const App& app) {
      EXPECT_EQ(app.scenario().get<double>("heat.rate"), 2);
      if (app.communicator().rank() + 1 == app.communicator().size()) throw std::decay_t<decltype(error)>(error);
    });
  };
  EXPECT_EQ(status([](const App& app) { app.scenario().get<double>("heat.rate"); }), 0);
  EXPECT_EQ(status([](const App&) {}), 2) << "nobody asks for the key";
  EXPECT_EQ(onLastRank(InputError("expected")), 2);
  EXPECT_EQ(onLastRank(MemoryError("expected")), 2);
  EXPECT_EQ(onLastRank(DivergenceError("expected")), 3);
  EXPECT_EQ(onLastRank(std::logic_error("expected")), 1);
}

}  // namespace
}  // namespace coppice::test
