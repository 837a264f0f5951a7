#include "coppice/app/app.hpp"
#include "description.hpp"
#include "job.hpp"
#include "result_names.hpp"
#include "run.hpp"

int main(int argc, char** argv) {
  using namespace coppice;
  return runApp(argc, argv, [](const App& app) {
    const detail::Invocation& invocation = detail::invocationOf(app);
    const coding::Job job = coding::readJob(invocation);
    const coding::RunState state(invocation, job);
    coding::checkResultFolder(invocation);
    coding::describe(invocation, job);
    if (!invocation.options.check) coding::run(invocation, job, state);
  });
}
