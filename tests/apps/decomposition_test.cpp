#include "apps/flow_runner.hpp"
#include "apps/scenarios.hpp"

namespace coppice::test {
namespace {

class Decomposition : public FlowTest {
 protected:
  struct Variant {
    int ranks = 1;
    int threads = 1;
    std::string block;
  };

  void expectSameResults(const std::string& scenario, const std::vector<Variant>& variants) {
    std::optional<AppRun> first;
    for (const auto& [ranks, threads, block] : variants) {
      SCOPED_TRACE(::testing::Message() << ranks << " ranks, " << threads << " threads, blocks of " << block);
      const AppRun run =
          runToEnd(scenario, {"--threads", std::to_string(threads), "--set", "domain.block=" + block}, ranks);
      if (!first) first = run;
      EXPECT_EQ(run.number("/ranks"), ranks);
      EXPECT_EQ(run.number("/threads"), threads);
      for (const char* key : {"/digest", "/mass", "/kinetic_energy", "/mean_velocity", "/bodies"}) {
        EXPECT_EQ(run.text(key), first->text(key)) << key;
      }
      for (const char* name : {"history.csv", "probe_line.csv"}) EXPECT_EQ(run.file(name), first->file(name)) << name;
    }
    EXPECT_GT(first->number("/kinetic_energy"), 0);
    EXPECT_NE(runToEnd(scenario, set({"fluid.viscosity=0.0011"})).text("/digest"), first->text("/digest"));
  }
};

TEST_F(Decomposition, NeverShowsInATunnelWithABody) {
  expectSameResults(tunnel, {{1, 1, "[101, 37, 13]"},
                             {1, 2, "[32, 16, 8]"},
                             {2, 1, "[20, 9, 4]"},
                             {2, 2, "[101, 37, 13]"},
                             {3, 1, "[32, 16, 8]"},
                             {3, 2, "[20, 9, 4]"}});
}

TEST_F(Decomposition, NeverShowsInAPeriodicBox) {
  expectSameResults(periodicBox, {{1, 1, "[16, 16, 16]"},
                                  {1, 2, "[33, 17, 5]"},
                                  {2, 2, "[16, 16, 16]"},
                                  {3, 1, "[16, 16, 16]"},
                                  {3, 1, "[8, 4, 2]"}});
}

TEST_F(Decomposition, TheSurfaceFileIsTheSameOnAnyRanks) {
  expectSameInAnyBlocks(R"toml(
    domain = { max = [1, 1, 1], cells = [16, 16, 16], periodic = ["x"] }
    fluid = { viscosity = 0.01, velocity = [1, 0.2, 0], pressure = 1e5 }
    body = [{ sphere = { center = [0.45, 0.5, 0.55], radius = 0.22 } }, { box = { min = [0.1, 0.1, 0.2], max = [0.9, 0.12, 0.8] } }]
    run = { steps = 10 })toml",
                        {}, {"[8,8,8]", "[16,4,8]", "[4,8,4]"}, {"surface.vtp"});
}

}  // namespace
}  // namespace coppice::test
