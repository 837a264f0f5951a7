#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "sparse_app/sparse_runner.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

constexpr const char* learning = R"(
task = "learn"
input = { dead_leaves = { size = 16, count = 3 }, crop = 8, crops = 3, batch = 4, noise = 0.05 }
dictionary = { features = 6, patch = 4 }
coding = { steps = 6, lambda = 0.2 }
learning = { epochs = 2 }
)";

constexpr const char* encoding = R"(
input = { dead_leaves = { size = 8, count = 5 }, batch = 2, noise = 0.05 }
dictionary = { features = 6, patch = 4 }
coding = { steps = 6, lambda = 0.2 }
output = { code = "both" }
)";

/// A run heeds it after its first stretch of steps, which ends with a showing or at a frame.
constexpr const char* soon = "run.wall_minutes=1e-12";

Arguments into(const std::string& folder, const Arguments& assignments = {}, const Arguments& further = {}) {
  Arguments arguments = set(assignments);
  arguments.insert(arguments.end(), {"--output", folder});
  arguments.insert(arguments.end(), further.begin(), further.end());
  return arguments;
}

Arguments onward(const std::string& folder, const Arguments& assignments = {}) {
  return into(folder, assignments, {"--restart"});
}

/// A hash of each file whose content is to be the same after a restart.
std::map<std::string, std::size_t> resultsOf(const AppRun& run) {
  std::map<std::string, std::size_t> files;
  for (const fs::path& file : fs::recursive_directory_iterator(run.folder)) {
    const std::string name = fs::relative(file, run.folder);
    if (fs::is_directory(file) || name.starts_with('.') || name == "summary.json" || name == "scenario.toml") continue;
    if (!name.starts_with("checkpoint_")) files[name] = std::hash<std::string>()(readFile(file));
  }
  return files;
}

void expectSame(const AppRun& run, const AppRun& straight) {
  for (const char* entry : {"/status", "/digest", "/steps", "/energy", "/active_share", "/psnr"}) {
    EXPECT_EQ(run.text(entry), straight.text(entry)) << entry;
  }
  EXPECT_EQ(resultsOf(run), resultsOf(straight));
}

double dictionaryDifference(const fs::path& one, const fs::path& other) {
  return largestDifference(readArray(one / "dictionary.npy"), readArray(other / "dictionary.npy"));
}

class SparseRestart : public SparseTest {
 protected:
  /// Sends a signal to the run once its history.csv has so many lines.
  AppRun runUntil(int lines, const std::string& signal, const std::string& scenario, const std::string& folder,
                  const Arguments& assignments) {
    const char* const script = R"sh(
      "${@:4}" &
      while kill -0 $! && (( $(cat "$3/history.csv" 2> /dev/null | wc -l) < $1 )); do sleep 0.01; done
      kill -$2 $!
      wait $!)sh";
    const fs::path program = fs::read_symlink("/proc/self/exe").parent_path() / "../../bin/coppice-sparse";
    Arguments arguments{"-c", script, "bash", std::to_string(lines), signal, folder};
    arguments.insert(arguments.end(), {program, scratch.write("case.toml", scenario)});
    for (const std::string& argument : into(folder, assignments)) arguments.push_back(argument);
    AppRun result = runProgram("/bin/bash", arguments);
    result.folder /= folder;
    return result;
  }

  void savePicture(const std::string& name, std::int64_t width, unsigned seed) const {
    writePng(place(name), randomImage({width, 8, 1}, seed));
  }
};

TEST_F(SparseRestart, LearningThatStopsAtEveryChanceEndsAsTheStraightRun) {
  const Arguments keys{"input.batch=5", "coding.steps=4", "output.reconstruction_every_steps=3"};
  Arguments limited = keys;
  limited.emplace_back(soon);
  AppRun cut = runToEnd(learning, into("cut", limited));
  EXPECT_EQ(cut.text("/status"), "interrupted");
  EXPECT_EQ(cut.number("/steps"), 3);
  EXPECT_GT(cut.number("/timing/checkpoint/max"), 0);
  EXPECT_EQ(cut.number("/imbalance"), 1);
  int restarts = 0;
  for (; cut.text("/status") == "interrupted" && restarts < 10; ++restarts) {
    cut = runToEnd(learning, onward("cut", limited));
  }
  EXPECT_GE(restarts, 4);
  expectSame(cut, runToEnd(learning, set(keys)));
}

TEST_F(SparseRestart, ASignalStopsLearningAndMoreEpochsExtendIt) {
  const AppRun stopped = runUntil(30, "TERM", learning, "cut", {"learning.epochs=1000000"});
  ASSERT_EQ(stopped.status, 0) << stopped.errors;
  EXPECT_EQ(stopped.text("/status"), "interrupted");
  const int whole = static_cast<int>(stopped.number("/steps")) / (3 * 6);
  const auto epochs = [&](int more) { return "learning.epochs=" + std::to_string(whole + more); };
  expectOneError(run(learning, onward("cut", {epochs(1)})), 2, {"\"learning.epochs\" must be at least"});
  EXPECT_EQ(runToEnd(learning, onward("cut", {epochs(2), "output.checkpoint=true"})).text("/status"), "finished");
  expectSame(runToEnd(learning, onward("cut", {epochs(3)})), runToEnd(learning, set({epochs(3)})));
}

TEST_F(SparseRestart, CutImagesGoOnWithinAShowingOnTheSameRanksAndOnOthers) {
  const std::string scenario = readFile(sourceFile("tests/sparse_restart/version1/learn.toml"));
  const std::string split = "input.split=image";
  const AppRun straight = runToEnd(scenario, set({split}), 2);
  EXPECT_GT(straight.number("/traffic/bytes_per_step"), 0);
  EXPECT_EQ(runToEnd(scenario, into("cut", {split, soon}), 2).number("/steps"), 5);
  expectSame(runToEnd(scenario, into("same", {split}, {"--restart", "cut"}), 2), straight);
  const AppRun other = runToEnd(scenario, into("other", {}, {"--restart", "cut", "--device", "cpu"}));
  EXPECT_LT(dictionaryDifference(other.folder, straight.folder), 1e-5);
}

TEST_F(SparseRestart, TheStoredCheckpointOfVersion1Continues) {
  const fs::path stored = sourceFile("tests/sparse_restart/version1");
  const AppRun continued = runFile(stored / "learn.toml", {"--restart", stored});
  ASSERT_EQ(continued.status, 0) << continued.errors;
  EXPECT_EQ(continued.columns("history.csv").at("step").front(), 42);
  EXPECT_LT(dictionaryDifference(continued.folder, stored), 1e-5);
}

TEST_F(SparseRestart, AKilledRunLosesAndDoublesNothing) {
  const Arguments keys{"input.dead_leaves.count=400", "coding.rule=lca", "coding.keep_state=true", "coding.repeat=2"};
  Arguments saving = keys;
  saving.emplace_back("output.checkpoint_minutes=1e-12");
  ASSERT_EQ(runUntil(40, "KILL", encoding, "cut", saving).status, 128 + 9);
  expectSame(runToEnd(encoding, onward("cut", keys)), runToEnd(encoding, set(keys)));
}

TEST_F(SparseRestart, MoreImagesFillTheLastBatch) {
  runToEnd(encoding, into("cut", {"output.checkpoint=true"}));
  const Arguments more{"input.dead_leaves.count=9"};
  const AppRun extended = runToEnd(encoding, onward("cut", more));
  EXPECT_THAT(extended.output, HasSubstr("finished after 18 steps"));
  expectSame(extended, runToEnd(encoding, set(more)));
}

TEST_F(SparseRestart, MoreStepsExtendASingleBatch) {
  runToEnd(encoding, into("cut", {"input.batch=5", "coding.steps=101", "output.checkpoint=true"}));
  const Arguments more{"input.batch=5", "coding.steps=200"};
  const AppRun extended = runToEnd(encoding, onward("cut", more));
  EXPECT_THAT(extended.output, HasSubstr("finished after 99 steps"));
  expectSame(extended, runToEnd(encoding, set(more)));
}

TEST_F(SparseRestart, DenoisingTakesFurtherFilesAndRefusesChangedOnes) {
  const std::string scenario = "task = 'denoise'\ninput.path = 'photos'\ndictionary.patch = 2\ncoding.steps = 4";
  savePicture("photos/a.png", 8, 1);
  savePicture("photos/b.png", 10, 2);
  savePicture("photos/c.png", 10, 3);
  runToEnd(scenario, into("cut", {"output.checkpoint=true"}));
  savePicture("photos/d.png", 12, 4);
  const AppRun straight = runToEnd(scenario);
  expectSame(runToEnd(scenario, into("elsewhere", {}, {"--restart", "cut"})), straight);

  savePicture("photos/b.png", 10, 5);
  expectOneError(run(scenario, onward("cut")), 2, {"other images", "b.png"});
  savePicture("photos/b.png", 10, 2);

  fs::resize_file(place("cut/code_0001.pvp"), 81);
  const AppRun mended = runToEnd(scenario, onward("cut"));
  EXPECT_THAT(mended.errors + mended.output, HasSubstr("code_0001.pvp is missing, or not as the checkpoint knew it"));
  EXPECT_EQ(PvpReader(mended.folder / "reconstruction_0001.pvp").frameCount(), 1);
  EXPECT_EQ(PvpReader(mended.folder / "code_0002.pvp").frameCount(), 1);
  EXPECT_EQ(mended.text("/digest"), straight.text("/digest"));
}

TEST_F(SparseRestart, AnotherJobIsRefusedWithTheCause) {
  const AppRun first = runToEnd(learning, into("cut", {"output.checkpoint=true"}));
  const auto before = resultsOf(first);
  const std::map<std::string, std::string> causes{
      {"dictionary.features=7", "\"dictionary.features\" was 6 and is now 7"},
      {"coding.lambda=0.3", "\"coding.lambda\" was 0.2"},
      {"coding.steps=7", "\"coding.steps\" must stay 6"},
      {"input.dead_leaves.count=4", "in another order"}};
  for (const auto& [assignment, cause] : causes) expectOneError(run(learning, onward("cut", {assignment})), 2, {cause});
  EXPECT_EQ(resultsOf(first), before);
}

}  // namespace
}  // namespace coppice::test
