#include "coppice/app/scenario.hpp"

#include <numbers>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/scenario_file.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/core/error.hpp"
#include "support/random.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

using detail::Setting;
using detail::Words;

Setting parse(const std::string& text, const Words& overrides = {}) {
  return detail::parseScenario(text, "cases/a.toml", overrides);
}

auto refusedWith(const std::string& text) { return throwsWith<InputError>(text); }

TEST(Scenario, GivesEachTypeAndTakesIntegersAsReals) {
  const Scenario scenario(parse("[heat]\nrate = 2\non = true\nname = 'a'\nn = '0.3 / 0.1'\nat = [1, '2 * pi']"));
  EXPECT_EQ(scenario.get<double>("heat.rate"), 2);
  EXPECT_TRUE(scenario.get<bool>("heat.on"));
  EXPECT_EQ(scenario.get<std::string>("heat.name"), "a");
  EXPECT_EQ(scenario.get<int>("heat.n"), 3);
  EXPECT_EQ(scenario.get<Point>("heat.at"), (Point{1, 2 * std::numbers::pi, 0}));
  EXPECT_EQ(scenario.get<Formula<Point>>("heat.at")({}, 0).x, 1);
  EXPECT_EQ(scenario.get("heat.rate", 5.0), 2);
  EXPECT_FALSE(scenario.has("heat.other"));
  EXPECT_EQ(scenario.get("heat.other", 5.0), 5);
}

TEST(Scenario, ReportsASlipInARequiredKeyAsThatSlip) {
  const Scenario scenario(parse("[fluid]\n\nviscocity = 1\n[haet]\nrate = 1"));
  EXPECT_THAT([&] { scenario.get<double>("fluid.viscosity"); },
              refusedWith(R"(cases/a.toml:3: unknown key "fluid.viscocity"; did you mean "viscosity"?)"));
  EXPECT_THAT([&] { scenario.get<double>("heat.rate"); },
              refusedWith(R"(:4: unknown key "haet"; did you mean "heat"?)"));
  EXPECT_THAT([&] { scenario.get<double>("fluid.density"); }, refusedWith(R"(a.toml:1: "fluid.density" is missing)"));
}

TEST(Scenario, RefusesKeysThatNobodyAskedFor) {
  const Setting top = parse("[heat]\nrate = 1\nLimit = 2");
  Scenario(top).get<double>("heat.rate");
  Scenario(top).get("heat.limit", 1.0);
  EXPECT_THAT([&] { top.refuseUnknownKeys(); }, refusedWith(R"(:3: unknown key "heat.Limit"; did you mean "limit"?)"));
}

TEST(Scenario, RefusesUnfitValues) {
  for (const std::string value :
       {"nan", "-inf", "1e31", "'1/0'", "'sqrt(-1)'", "0", "-1", "1e-40", "true", "[1]", "'x'"}) {
    EXPECT_THAT([&] { parse("a = " + value)["a"].positive(); }, refusedWith(R"(a.toml:1: "a" )")) << value;
  }
  EXPECT_THAT([] { parse("a = 2.5")["a"].integer(0, 9); }, refusedWith("whole number from 0 to 9, not 2.5"));
  EXPECT_THAT([] { parse("a = [1, 2]")["a"].point(3); }, refusedWith("list of 3 numbers"));
  EXPECT_THAT([] { parse("a = 1")["a"]["b"]; }, refusedWith("must be a table"));
  EXPECT_THAT([] { parse("a = 1\na = 2"); }, refusedWith("a.toml:2: not valid TOML"));
  EXPECT_THAT([] { parse("a = 2024-01-02"); }, refusedWith("a.toml:1: no key takes a date"));
}

TEST(Scenario, IgnoresAByteOrderMarkLineEndsAndTheCaseOfChoices) {
  const Setting top = parse("\xEF\xBB\xBF# note\r\na = 'FP64'\r\nc = 'fp46'\r\n");
  EXPECT_EQ(top["a"].choice({"fp32", "fp64"}), "fp64");
  EXPECT_THAT([&] { top["c"].choice({"fp32", "fp64"}); }, refusedWith(R"(did you mean "fp64"?)"));
}

TEST(Scenario, RefusesWhatExceedsItsLimits) {
  const ScratchFolder scratch;
  const auto large = scratch.write("large.toml", std::string(detail::maxScenarioBytes + 1, '#'));
  EXPECT_THAT([&] { detail::readScenarioText(large); }, refusedWith("at most 1 MiB"));
  EXPECT_THAT([&] { detail::readScenarioText(scratch.path()); }, refusedWith("cannot read"));
  EXPECT_THAT([] { parse("a = " + std::string(17, '[') + std::string(17, ']')); }, refusedWith("at most 16 deep"));
  std::string key = "a";
  for (int i = 0; i < 400'000; ++i) key += ".a";
  EXPECT_THAT([&] { parse(key + " = 1"); }, refusedWith("at most 16 deep"));
  EXPECT_THAT([] { parse("a = '" + std::string(4097, '1') + "'")["a"].number(); }, refusedWith("the limit is 4096"));
}

TEST(Parameters, ReferToEachOtherInAnyOrder) {
  EXPECT_EQ(parse("v = 'a'\n[parameters]\na = 'b + c'\nc = '2 * b'\nb = 3")["v"].number(), 9);
  EXPECT_THAT([] { parse("[parameters]\na = 'b'\nb = '1 + a'"); }, refusedWith("depends on itself: a -> b -> a"));
  EXPECT_THAT([] { parse("[parameters]\nspeed = 1\nb = 'sped'"); }, refusedWith(R"(did you mean "speed"?)"));
  for (const std::string name : {"t", "pi", "sin", "2a", "a-b"}) {
    EXPECT_THAT([&] { parse("[parameters]\n" + name + " = 1"); }, refusedWith("needs another name"));
  }
}

TEST(Overrides, TakeTomlValuesBareWordsAndNamedEntries) {
  const Setting top = parse("[a]\nb = 1\n[[body]]\nname = 'post'\n[[body]]\nname = 'x.y=z'",
                            {"a.b=[32, 16]", "new.word=fp64", "new.list=[x, y]", "new.sum = 1+2", "new.table={c=4}",
                             "body.post.scale=2", R"(body."x.y=z".scale=3)"});
  EXPECT_EQ(top["a"]["b"].counts(2), (Cell{32, 16, 1}));
  EXPECT_EQ(top["new"]["word"].text(), "fp64");
  EXPECT_EQ(top["new"]["list"].items().at(1).axis(3), 1);
  EXPECT_EQ(top["new"]["sum"].number(), 3);
  EXPECT_EQ(top["new"]["table"]["c"].number(), 4);
  EXPECT_EQ(top["body"].items().at(0)["scale"].number(), 2);
  EXPECT_EQ(top["body"].items().at(1)["scale"].number(), 3);
}

TEST(Overrides, SayWhereTheyCameFrom) {
  EXPECT_THAT([] { parse("a = 1", {"a=-1"})["a"].positive(); },
              refusedWith(R"(a.toml with --set: "a" must be positive)"));
  EXPECT_THAT([] { parse("[[body]]\nname = 'post'", {"body.pots.scale=2"}); }, refusedWith(R"(did you mean "post"?)"));
  EXPECT_THAT([] { parse("", {"a"}); }, refusedWith("expected KEY=VALUE"));
  EXPECT_THAT([] { parse("", {"a=[1,"}); }, refusedWith("not valid TOML"));
  EXPECT_THAT([] { parse("a = 1", {"a.b=2"}); }, refusedWith(R"("a" has no entry named "b")"));
  EXPECT_THAT([] { parse("[parameters]\nspeed = 1", {"parameters.sped=2"}).refuseUnknownKeys(); },
              refusedWith(R"(unknown key "parameters.sped"; did you mean "speed"?)"));
}

TEST(Overrides, TakeAnOddNameInQuotesAndSaySo) {
  for (const std::string name : {"wing.v2", "=1+1", "a b"}) {
    const std::string text = "[[body]]\nname = '" + name + "'";
    EXPECT_EQ(parse(text, {"body.\"" + name + "\".scale=2"})["body"].items().front()["scale"].number(), 2);
    EXPECT_THAT([&] { parse(text, {"body." + name + ".scale=2"}); }, refusedWith("goes in double quotes"));
  }
}

TEST(Overrides, DisplaceTheFilesAlternative) {
  EXPECT_EQ(parse("[run]\ntime = 1", {"run.steps=5"})["run"].oneOf({"time", "steps"}).key(), "steps");
  EXPECT_THAT([] { parse("[run]\ntime = 1\nsteps = 5")["run"].oneOf({"time", "steps"}); },
              refusedWith(R"(:3: "run.steps" conflicts with "run.time")"));
}

TEST(Scenario, IsWrittenSoThatItReadsBackTheSame) {
  const std::string name = "a<b>&\"c,d\\ é'";
  const Setting top = parse("[[body]]\nbox = { min = [1, 2.0] }");
  top["body"].items().at(0)["name"].orElse(name);
  top["new"]["third"].orElse(1.0 / 3);
  top["new"]["large"].orElse(1e22);
  top["new"]["odd key"].orElse(true);
  const Setting again = parse(detail::toToml(top.value()));
  EXPECT_EQ(again["body"].items().at(0)["name"].text(), name);
  EXPECT_EQ(again["body"].items().at(0)["box"]["min"].point(2), (Point{1, 2, 0}));
  EXPECT_EQ(again["new"]["third"].number(), 1.0 / 3);
  EXPECT_EQ(again["new"]["large"].number(), 1e22);
  EXPECT_TRUE(again["new"]["odd key"].flag());
}

detail::Domain domainOf(const std::string& keys) {
  return detail::readDomain(parse("[domain]\n" + keys)["domain"], Log(Log::Level::error));
}

TEST(Domain, GrowsToWholeCellsButNotForRoundOff) {
  EXPECT_EQ(domainOf("max = [2.5, 0.41, 0.412]\nspacing = 0.005\ngrow = ['z_max']").grid.cells, (Cell{500, 82, 83}));
  EXPECT_EQ(domainOf("max = [1.01, 0.37, 0.13]\ncells = [101, 37, 13]").grid.cells, (Cell{101, 37, 13}));
  EXPECT_THAT([] { domainOf("max = [2, 1, 1]\ncells = [10, 10, 10]"); }, refusedWith("10 x 5 x 5 would"));
  EXPECT_THAT([] { domainOf("min = [0, 1]\nmax = [1, 1]\nspacing = 1"); }, refusedWith("along y"));
}

TEST(Domain, KeepsItsFacesAndFitsTheSpacing) {
  Random random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const Point length = random.cell(300, 6000).as<double>();
    const std::string keys = "max = [" + std::to_string(length.x) + "," + std::to_string(length.y) + "," +
                             std::to_string(length.z) + "]\nspacing = 100\n";
    const detail::Domain gap = domainOf(keys + "grow = ['x_max', 'z_min']");
    EXPECT_NEAR(gap.size().y, length.y, 1e-9);
    EXPECT_EQ(gap.grid.cells.y, std::ceil(length.y / 100));
    EXPECT_NEAR(gap.grid.bounds().max.z, length.z, 1e-9);
    const detail::Domain box = domainOf(keys);
    EXPECT_LE(box.grid.spacing, 100.01);
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(box.size()[axis] / length[axis], 1, 0.01) << keys;
  }
  const std::string onMap = "min = [402000.1, 5812000.7]\nmax = [402000.4, 5812000.9]\nspacing = 0.01";
  EXPECT_EQ(domainOf(onMap).grid.cells, (Cell{30, 20, 1}));
}

TEST(Domain, OfTwoNumbersIsOnePeriodicCellDeep) {
  const detail::Domain domain = domainOf("min = [-1, 0]\nmax = [1, 1]\nspacing = 0.25\nperiodic = ['X']");
  EXPECT_EQ(domain.grid.cells, (Cell{8, 4, 1}));
  EXPECT_EQ(domain.grid.center({}), (Point{-0.875, 0.125, 0}));
  EXPECT_THAT(domain.periodic, ::testing::ElementsAre(true, false, true));
}

}  // namespace
}  // namespace coppice::test
