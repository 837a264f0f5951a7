#include <cmath>

#include "coppice/app/results/csv_file.hpp"
#include "coppice/app/results/json_text.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

using detail::Value;

TEST(CsvFile, KeepsNamesAsTextAndNumbersExact) {
  const ScratchFolder scratch;
  detail::CsvFile file(world(), scratch.path() / "a.csv", {"step", "=1+1", "a\"b,c", "-x", " @y"});
  file.append({{1e6, 0.1, 1.0 / 3, -2e-30, 0}});
  file.append("=A1,\nb", {1, 2, 3, 4});
  world().barrier();
  EXPECT_EQ(readFile(scratch.path() / "a.csv"),
            "step,'=1+1,\"a\"\"b,c\",'-x,' @y\n1000000,0.1,0.3333333333333333,-2e-30,0\n"
            "\"'=A1,\nb\",1,2,3,4\n");
}

TEST(Json, KeepsTheOrderAndHasNoNaN) {
  EXPECT_EQ(toJson(Value::table({{"z\"", std::nan("")}, {"a", Value::list({1, Value()})}})),
            "{\n  \"z\\\"\": null,\n  \"a\": [\n    1,\n    null\n  ]\n}\n");
}

}  // namespace
}  // namespace coppice::test
