#include <filesystem>
#include <map>
#include <random>
#include <string>

#include "runner/app_runner.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string sluice = R"toml(
[domain]
max = [2, 1]
spacing = 0.125
[fluid]
viscosity = 0.1
[table.inflow]
file = "inflow.csv"
[boundary]
x_min = { type = "velocity", velocity = ["inflow(t)", 0] }
x_max = { type = "outflow" }
[[body]]
name = "sill"
voxels = { file = "sill.raw", size = [8, 2], solid = [1], spacing = 0.125 }
[[probe]]
name = "gauge [*]"
points = [[1.5, 0.5]]
[[picture]]
name = "film"
[[extract]]
name = "part"
[run]
steps = 6
[output]
every_steps = 3
checkpoint = true
)toml";

using Contents = std::map<std::string, std::string>;

/// Of the files that are not hidden.
Contents contentsOf(const fs::path& folder) {
  Contents contents;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    contents[entry.path().lexically_relative(folder)] = readFile(entry);
  }
  return contents;
}

class ResultFolders : public AppTest {
 protected:
  ResultFolders() : AppTest("coppice-flow") {
    scratch.write("inflow.csv", "0,0.1\n1,0.2\n");
    scratch.write("sill.raw", std::string(12, '\0') + "\1\1\1\1");
  }

  AppRun intoOut(Arguments arguments = {}, int ranks = 1) {
    arguments.insert(arguments.begin(), {"--output", "out"});
    return run(sluice, arguments, ranks);
  }

  Contents firstResults() {
    const AppRun first = intoOut();
    EXPECT_EQ(first.status, 0) << first.errors;
    return contentsOf(out);
  }

  const fs::path out = scratch.path() / "out";
  const fs::path aside = scratch.path() / "out.1";
  const Arguments bare = set({"probe=[]", "picture=[]", "extract=[]", "output.checkpoint=false", "run.steps=2"});
};

TEST_F(ResultFolders, MoveEarlierResultsAsideWholeWhereTheyCanGoOn) {
  const Contents first = firstResults();
  const AppRun second = intoOut(bare, 2);
  ASSERT_EQ(second.status, 0) << second.errors;
  EXPECT_THAT(second.output, HasSubstr("the earlier results are now in out.1"));
  EXPECT_EQ(contentsOf(aside), first);
  for (const char* name : {"picture_film", "extract_part", "probe_gauge [*].csv"}) EXPECT_FALSE(fs::exists(out / name));
  EXPECT_THAT(intoOut().output, HasSubstr("out.2"));
  EXPECT_EQ(runToEnd(sluice, {"--output", "out.1", "--set", "run.steps=9", "--restart"}).number("/steps"), 9);
}

TEST_F(ResultFolders, KnowResultsThatHaveNoRecord) {
  const Contents first = firstResults();
  fs::remove(out / ".coppice-results");
  scratch.write("out/probe_measured.csv", "time,x,y,z,u\n");
  EXPECT_EQ(intoOut(bare).status, 0);
  EXPECT_EQ(contentsOf(aside), first);
  EXPECT_TRUE(fs::exists(out / "probe_measured.csv"));
}

TEST_F(ResultFolders, DiscardOnlyUneditedResultsWhenOverwritten) {
  const Contents first = firstResults();
  EXPECT_THAT(intoOut({"--overwrite"}).output, Not(HasSubstr("now in")));
  EXPECT_FALSE(fs::exists(aside));
  std::string edited = first.at("history.csv");
  edited[edited.size() - 2] ^= 1;
  scratch.write("out/history.csv", edited);
  EXPECT_EQ(intoOut({"--overwrite"}).status, 0);
  EXPECT_EQ(contentsOf(aside), (Contents{{"history.csv", edited}}));
}

TEST_F(ResultFolders, KeepACopyOfWhatWasEditedBeforeARestart) {
  const std::string annotated = firstResults().at("history.csv") + "# too coarse?\n";
  scratch.write("out/history.csv", annotated);
  EXPECT_EQ(intoOut({"--set", "run.steps=9", "--restart"}).status, 0);
  EXPECT_EQ(contentsOf(aside), (Contents{{"history.csv", annotated}}));
}

TEST_F(ResultFolders, LetTheirOwnScenarioRunAgain) {
  const Contents first = firstResults();
  const AppRun again = runFile(out / "scenario.toml", {"--output", "out", "--set", "run.steps=2"});
  ASSERT_EQ(again.status, 0) << again.errors;
  EXPECT_EQ(contentsOf(aside), first);
  EXPECT_EQ(again.file("scenario.toml"), first.at("scenario.toml"));
  EXPECT_THAT(again.file("scenario_as_run.toml"), HasSubstr("steps = 2"));
}

TEST_F(ResultFolders, KeepAnEditedScenarioThatHasNoRecord) {
  const std::string edited = firstResults().at("scenario.toml") + "# mine now\n";
  fs::remove(out / ".coppice-results");
  scratch.write("out/scenario.toml", edited);
  EXPECT_EQ(runFile(out / "scenario.toml", {"--output", "out", "--overwrite"}).status, 0);
  EXPECT_EQ(intoOut({"--overwrite"}).file("scenario.toml"), edited);
}

TEST_F(ResultFolders, RefuseToReplaceAnInputEvenIfItIsAResult) {
  const Contents first = firstResults();
  const Arguments reading{"--overwrite", "--set", "table.inflow={file='out/history.csv', columns=[1,2]}"};
  expectOneError(intoOut(reading, 2), 2, {"would replace the input", "history.csv"});
  EXPECT_EQ(contentsOf(out), first);
}

TEST_F(ResultFolders, NeverTouchTheUsersFiles) {
  const Arguments harmless{"notes.txt",       "scenario.toml",          "probe_gauge a.csv",
                           "fields/mine.vti", "picture_film/title.png", "picture_old/frame_00000.png"};
  const Arguments taken{"history.csv",
                        "summary.json",
                        "probe_gauge [*].csv",
                        "picture_film/frame_00000.png",
                        "fields/step_000000003.pvti",
                        "checkpoint_000000001.h5"};
  std::mt19937 random(15);
  for (std::size_t draw = 0; draw < taken.size() + 3; ++draw) {
    fs::remove_all(out);
    Contents mine;
    for (const std::string& name : harmless) {
      if (random() % 3 != 0) mine[name] = "time,x,y,z,mine\n";
    }
    if (draw < taken.size()) mine[taken[draw]] = "step,mine\n";
    for (const auto& [name, text] : mine) {
      fs::create_directories((out / name).parent_path());
      scratch.write("out/" + name, text);
    }
    const auto option = [&] { return random() % 2 == 0 ? Arguments{"--overwrite"} : Arguments{}; };
    if (draw < taken.size()) {
      expectOneError(intoOut(option()), 2, {taken[draw], "--output"});
      EXPECT_EQ(contentsOf(out), mine);
      continue;
    }
    for (int repeat = 0; repeat < 2; ++repeat) EXPECT_EQ(intoOut(option()).status, 0);
    EXPECT_THAT(contentsOf(out), ::testing::IsSupersetOf(mine));
  }
}

TEST_F(ResultFolders, RestartWithMovedFilesAndNotWithChangedOnes) {
  const Contents first = firstResults();
  const Arguments longer{"--set", "run.steps=9", "--restart"};
  scratch.write("inflow.csv", "0,0.1\n1,0.3\n");
  expectOneError(intoOut(longer, 2), 2, {"inflow.csv", "is not the file that it started from"});
  scratch.write("inflow.csv", "0,0.1\n1,0.2\n");
  // As many solid cells as before.
  scratch.write("sill.raw", std::string(11, '\0') + "\1\1\1\1" + '\0');
  expectOneError(intoOut(longer), 2, {"sill.raw", "body.sill.voxels.file"});
  EXPECT_EQ(contentsOf(out), first);

  fs::create_directory(scratch.path() / "moved");
  scratch.write("moved/sill.raw", std::string(12, '\0') + "\1\1\1\1");
  const AppRun moved =
      intoOut({"--set", "body.sill.voxels.file='moved/sill.raw'", "--set", "run.steps=9", "--restart"});
  EXPECT_EQ(moved.status, 0) << moved.errors;
}

}  // namespace
}  // namespace coppice::test
