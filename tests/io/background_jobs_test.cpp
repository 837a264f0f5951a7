#include "coppice/io/paraview/background_jobs.hpp"

#include <chrono>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "coppice/core/error.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

TEST(BackgroundJobs, TheCallerGoesOnWhileJobsWait) {
  std::promise<void> gate;
  detail::BackgroundJobs jobs(100);
  jobs.add(50, [&] { return [opened = gate.get_future().share()] { opened.wait(); }; });
  const auto second = jobs.add(50, [] { return [] { throw Error("from the job"); }; });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(10)), std::future_status::timeout);
  gate.set_value();
  EXPECT_THAT([&] { second.get(); }, throwsWith<Error>("from the job"));
}

TEST(BackgroundJobs, RunInOrderWithinTheirMemory) {
  const auto memory = std::make_shared<int>();
  std::vector<std::shared_future<void>> futures;
  std::vector<int> order;
  {
    detail::BackgroundJobs jobs(100);
    for (int i = 0; i < 20; ++i) {
      futures.push_back(jobs.add(40, [&] {
        EXPECT_LE(memory.use_count(), 2);  // This test's, and one job's.
        return [&order, i, memory] {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
          order.push_back(i);
        };
      }));
    }
  }
  std::vector<int> expected(20);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
  EXPECT_EQ(memory.use_count(), 1);
}

}  // namespace
}  // namespace coppice::test
