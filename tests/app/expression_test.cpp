#include "coppice/app/scenario/expression.hpp"

#include <numbers>
#include <thread>

#include "coppice/core/error.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

Formula<double> formula(const std::string& text) { return toFormula(detail::Expression(text, {{"H", 2}})); }

TEST(Expression, FollowsTheUsualRules) {
  EXPECT_EQ(formula("pi")({}, 0), std::numbers::pi);
  EXPECT_EQ(formula("-H^2")({}, 0), -4);
  EXPECT_EQ(formula("1/H + floor(1.5) + ceil(1.5)")({}, 0), 3.5);
  EXPECT_DOUBLE_EQ(formula("log(exp(3)) + log10(100)")({}, 0), 5);
  EXPECT_EQ(formula("x + 10*y + 100*z + 1000*t")({1, 2, 3}, 4), 4321);
  EXPECT_EQ(formula("x <= 1 && t == 0 ? min(H, 5) : 7")({1, 0, 0}, 0), 2);
}

TEST(Expression, KnowsWhatItDependsOn) {
  const auto dependence = [](const auto& f) { return std::pair(f.variesInSpace(), f.variesInTime()); };
  EXPECT_EQ(dependence(formula("H * exp(1)")), std::pair(false, false));
  EXPECT_EQ(dependence(formula("sqrt(z)")), std::pair(true, false));
  EXPECT_EQ(dependence(formula("t")), std::pair(false, true));
  EXPECT_EQ(dependence(detail::vectorFormula(formula("t"), 0.0, formula("y"))), std::pair(true, true));
  EXPECT_TRUE(detail::vectorFormula(formula("H - 2"), 0.0, 0.0).isZero());
}

TEST(Expression, RefusesWhatItWouldMisread) {
  for (const char* text : {"", "1,5", "x = 1 ? 2 : 3", "2 H", "(1", "1 +", "sine(1)", "h", "10 m/s", "2**3"}) {
    EXPECT_THROW(formula(text), InputError) << text;
  }
}

TEST(Expression, CopiesServeThreadsAndOutliveTheOriginal) {
  std::vector<Formula<double>> copies(4, formula("H * x + t"));
  std::vector<int> wrong(copies.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(copies.size());
    for (std::size_t id = 0; id < copies.size(); ++id) {
      threads.emplace_back([&, id] {
        const auto time = static_cast<double>(id);
        for (int x = 0; x < 200'000; ++x) wrong[id] += copies[id]({1.0 * x, 0, 0}, time) == 2 * x + time ? 0 : 1;
      });
    }
  }
  EXPECT_THAT(wrong, ::testing::Each(0));
}

TEST(Curve, IsLinearBetweenRowsAndHoldsOrRepeatsBeyond) {
  detail::Curve curve{.times = {1, 2, 2, 3}, .values = {0, 10, 20, 40}};
  for (const auto& [time, value] : {std::pair{0.0, 0.0}, {1.5, 5}, {2, 20}, {2.25, 25}, {9, 40}}) {
    EXPECT_EQ(curve(time), value) << time;
  }
  curve.period = 4;
  const detail::Expression twice("2 * pulse(t)", {}, {{"pulse", std::make_shared<detail::Curve>(curve)}});
  for (const auto& [time, value] : {std::pair{0.0, 20.0}, {4.5, 10}, {9.5, 5}, {-1.75, 25}}) {
    EXPECT_EQ(detail::toFormula(twice)({}, time), 2 * value) << time;
  }
}

TEST(Curve, IsReadAsSpreadsheetsSaveIt) {
  for (const char* text : {"0,-1.5\n0.25,1200", "\uFEFFtime,flow\r\n0,-1.5\r\n\r\n0.25,1.2E+03\r\n,\r\n",
                           "sep=;\nPump 3, 2 May;;\n;;\nZeit;Fluss;\n0;\u22121,5;\n0,25;1.200,0;\nSumme;1198,5\n",
                           "t\tq\r0\t-1,5\r0,25\t1 200\r", "# made by hand\n  0   -1.5\n .25  +1200\n",
                           "\"t\",\"q\"\n\"0\",\"-1,5\"\n\"0,25\",\"1200\"\n", "t,q\n0,-1.5\n0.25,\"1,200\"\n",
                           ",flow,time,note\n,1200,0.25,peak\n,-1.5,0\n"}) {
    const detail::Curve curve = detail::parseCurve(text);
    EXPECT_EQ(curve.times, (std::vector{0.0, 0.25})) << text;
    EXPECT_EQ(curve.values, (std::vector{-1.5, 1200.0})) << text;
  }
  EXPECT_EQ(detail::parseCurve("0;1,200", {.decimalMark = ','}).values.front(), 1.2);
  EXPECT_EQ(detail::parseCurve("1,0,7", {.columns = std::array{1, 2}}).values.front(), 7);
}

TEST(Curve, IsNotGuessedFromADoubtfulFile) {
  for (const auto& [text, cause] : {std::pair{"t;q\n0;1,200\n", R"(line 2 holds "1,200")"},
                                    {"t,q\n0,1\n0,5,2,5\n", "line 3 has numbers in more than two columns"},
                                    {"t,q\n0,\n1,2\n", "line 2 has no value"},
                                    {"0,1\n1,2\n2,NaN\n", R"(line 3 has the value "NaN")"},
                                    {"0;1.5\n1;2,5\n", R"(line 2 has the value "2,5")"},
                                    {"t,q\n#N/A,1\n1,2\n", R"(line 2 has the time "#N/A")"},
                                    {"0,1\n1,2\nn/a,3\n", R"(line 3 has the time "n/a")"},
                                    {"0,1\n2,2\n1,3\n", "line 3 goes back in time"},
                                    {"time,flow\n", "no line holds"}}) {
    EXPECT_THAT([text = text] { detail::parseCurve(text); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace coppice::test
