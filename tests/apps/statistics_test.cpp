#include "coppice/flow/monitors/statistics.hpp"

#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "support/testing.hpp"

namespace coppice::test {
namespace {

std::vector<double> sampled(int count, const std::function<double(double)>& signal) {
  std::vector<double> samples(count);
  for (int i = 0; i < count; ++i) samples[i] = signal(i);
  return samples;
}

double wave(double i) { return std::sin(2 * std::numbers::pi * i / 73.3); }

TEST(Statistics, GiveTheStandardErrorOfBatchMeans) {
  const flow::Statistics steps = flow::statisticsOf(sampled(1000, [](double i) { return std::floor(i / 100); }));
  EXPECT_EQ(steps.mean, 4.5);
  EXPECT_EQ(steps.min, 0);
  EXPECT_EQ(steps.max, 9);
  EXPECT_NEAR(steps.uncertainty, std::sqrt(82.5 / 9 / 10), 1e-12);
  EXPECT_EQ(flow::statisticsOf(std::vector(77, 6.18)).uncertainty, 0);
  EXPECT_EQ(flow::statisticsOf(std::vector{6.18}).mean, 6.18);
}

TEST(Statistics, FindThePeriodOfAClearOscillationOnly) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  const auto period = [](int count, const auto& signal) {
    return flow::oscillationPeriod(sampled(count, signal), 0.01);
  };
  EXPECT_NEAR(period(400, wave).value_or(0), 73.3, 0.01);
  EXPECT_NEAR(period(2000, [&](double i) { return 5 + wave(i) + 0.1 * noise(random); }).value_or(0), 73.3, 0.3);
  EXPECT_FALSE(period(120, wave)) << "too short";
  EXPECT_FALSE(period(2000, [](double i) { return 0.005 * wave(i); })) << "too faint";
  EXPECT_FALSE(period(2000, [](double i) { return std::exp(-i / 600) * wave(i); })) << "dies away";
  EXPECT_FALSE(period(2000, [&](double) { return noise(random); })) << "irregular";
  EXPECT_FALSE(period(1, wave));
}

}  // namespace
}  // namespace coppice::test
