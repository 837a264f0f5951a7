#include "refined_flow.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Arguments operator+(Arguments a, const Arguments& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

const std::string skin = "{name='skin', level=1, near='post', distance=0.05}";

class AdaptiveEngines : public RefinedFlow, public ::testing::WithParamInterface<std::string> {};

TEST_P(AdaptiveEngines, GiveTheSameResultsOnAnyRanksAndAcrossRestarts) {
  const Arguments method = set({"method.collision=" + GetParam(), "output.checkpoint=true",
                                "refine=[" + skin + ", {level=2, where='0.01 - (x - 1 - 20*t)^2 - (y - 0.75)^2'}, " +
                                    "{level=2, vorticity_above=25, every_steps=4}]"});
  const AppRun whole = runToEnd(travellingPatch, method);
  const AppRun shared = runToEnd(travellingPatch, method, 2);
  // The checkpoint is of a step that a regrid follows.
  const Arguments folder{"--output", "in parts"};
  runToEnd(travellingPatch, method + folder + set({"run.steps=20"}), 3);
  const AppRun resumed = runToEnd(travellingPatch, method + folder + Arguments{"--restart"}, 2);
  for (const AppRun& other : {shared, resumed}) {
    for (const char* key : {"/digest", "/cell_updates", "/cells", "/bodies"})
      EXPECT_EQ(other.text(key), whole.text(key));
    for (const char* name : {"history.csv", "probe_line.csv", "fields.pvd", "preview.png", "surface.vtp"}) {
      EXPECT_TRUE(other.file(name) == whole.file(name)) << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Both, AdaptiveEngines, ::testing::Values("cumulant", "trt"));

TEST_F(RefinedFlow, KeepsItsBlockShapeAcrossARestart) {
  const Arguments common = set({"output.checkpoint=true", "output.fields=[]"}) + Arguments{"--output", "results"};
  std::string scenario = travellingPatch;
  runToEnd(scenario, common + set({"run.steps=5"}));
  const Arguments restart = common + set({"run.steps=6"}) + Arguments{"--restart"};
  expectOneError(run(scenario, restart + set({"domain.block=[16, 8]"})), 2, {"shape the fine region", "[8, 8]"});
  scenario.erase(scenario.find("block = [8, 8]"), 14);
  EXPECT_THAT(runToEnd(scenario, restart).output, HasSubstr(" of 8 x 8\n"));
}

TEST_F(RefinedFlow, KeepsToItsBudgetAndSaysSoOnce) {
  const AppRun result = runToEnd(travellingPatch, set({"domain.max_blocks=70", "refine.patch.where=t - 0.02"}));
  double blocks = 0;
  for (const std::string level : {"/levels/0", "/levels/1", "/levels/2"}) {
    if (result.has(level)) blocks += result.number(level + "/blocks");
  }
  EXPECT_GT(blocks, 60);
  EXPECT_LE(blocks, 70);
  EXPECT_THAT(result.errors, HasSubstr("= 70 is reached at step 12"));
  EXPECT_EQ(result.errors.find("is reached"), result.errors.rfind("is reached"));
}

TEST_F(RefinedFlow, CountsCellsAndUpdatesByLevel) {
  // Of 8 x 3 blocks, 2 are split, and then one of their 8 children.
  const Arguments boxes = set({"body=[]", "run.steps=3",
                               "refine=[{level=1, box={min=[0, 0], max=[1, 0.5]}}, "
                               "{level=2, box={min=[0, 0], max=[0.25, 0.25]}}]"});
  const std::string check = runToEnd(travellingPatch, boxes + Arguments{"--check"}).output;
  EXPECT_THAT(check, HasSubstr("level 0: 1408 cells of 0.0625 m, 24 blocks, "));
  EXPECT_THAT(check, HasSubstr("level 1: 448 cells of 0.03125 m, 8 blocks, "));
  EXPECT_THAT(check, HasSubstr("level 2: 256 cells of 0.015625 m, 4 blocks, "));
  EXPECT_EQ(runToEnd(travellingPatch, boxes).number("/cell_updates"), 3 * (1408 + 2 * 448 + 4 * 256));
}

TEST_F(RefinedFlow, JudgesBodiesOnTheirOwnLevel) {
  // The wire holds no cell's centre on level 0, where the cell Reynolds number is 62.5.
  const Arguments wire = set({"body.post.cylinder={center=[0.75, 0.75], radius=0.02}", "fluid.viscosity=1e-3",
                              "boundary.y_min={type='slip'}", "boundary.y_max={type='slip'}"}) +
                         Arguments{"--check"};
  expectRefusal(run(travellingPatch, wire + set({"refine=[]"})), {"the grid cannot see it"});
  EXPECT_THAT(runToEnd(travellingPatch, wire + set({"refine.skin.level=2"})).output, Not(HasSubstr("Smagorinsky")));
  EXPECT_THAT(runToEnd(travellingPatch, wire).output, HasSubstr("cell Reynolds number 31.2"));
}

TEST_F(RefinedFlow, RefusesBadInput) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"refine.skin.level=0", R"("refine.skin.level" must be a whole number from 1 to 12)"},
      {"refine.skin.near=pots", R"(names no body or zone; did you mean "post"?)"},
      {"refine=[{level=1, near='post'}]", R"(distance" is missing)"},
      {"refine=[{level=1, box={min=[5, 0], max=[6, 1]}}]", "lies outside the domain"},
      {"refine=[{level=1, box={min=[1, 1], max=[2, 1]}}]", "must exceed the box's min"},
      {"refine=[{level=1, where='x', vorticity_above=1}]", "conflicts with"},
      {"refine=[{level=1, gradient_above=1}]", R"(needs a "field": "velocity" or "pressure")"},
      {"refine.skin.every_steps=4", "has no effect without a criterion"},
      {"refine=[{level=1, where='x', every_steps=2}, {level=1, where='y', every_steps=3}]", "must be 2"},
      {"refine=[{level=1, gradient_above=1, field='smoke'}]", "smoke"},
      {"domain.max_blocks=24", "must be at least"}};
  for (const auto& [assignment, message] : cases) expectRefusal(run(travellingPatch, set({assignment})), {message});
  // 24 * (4^13 - 1) / 3 blocks of 64 cells, at 81 bytes each.
  expectRefusal(run(travellingPatch, set({"refine=[{level=12, box={min=[0, 0], max=[4, 2]}}]"}), 2),
                {"about 5.37e+08 blocks", "2.53 TiB of memory"});
  expectRefusal(run(travellingPatch, set({"domain.max_blocks=16000000", "domain.block=[64, 24]"})), {"would fit"});
}

}  // namespace
}  // namespace coppice::test
