#include "support/fleet.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/scratch.hpp"

namespace occ {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class FleetCommand : public testing::Test {
 protected:
  Output fleet(const std::string& format = "table") {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      test::save(results_[i], folder_ / (std::to_string(i) + ".json"));
    }
    return test::occbench({"fleet", folder_.path(), "--format", format});
  }

  test::Scratch folder_;
  std::vector<Result> results_ = test::healthy_fleet(20, 0.005);
};

TEST_F(FleetCommand, ExitsWithOneOnAnOutlierAndNamesItInEveryFormat) {
  EXPECT_EQ(fleet().exit.status, 0);
  test::slow_down(results_[5], 1.25, "copy");
  const Output table = fleet();
  EXPECT_EQ(table.exit.status, 1);
  EXPECT_THAT(table.out, ContainsRegex("node1 +GPU-5 +\\+2[0-9.]+% +only memory-bound"));
  EXPECT_THAT(table.out, HasSubstr("--all lists all 20 GPUs"));
  EXPECT_THAT(fleet("markdown").out, ContainsRegex("node1 +\\| GPU-5"));
  const std::string csv = fleet("csv").out;
  EXPECT_EQ(std::ranges::count(csv, '\n'), 21);
  EXPECT_THAT(csv, ContainsRegex("node1,,GPU-5,[^,]*,outlier,"));
  const auto outliers = nlohmann::json::parse(fleet("json").out).at("outliers");
  ASSERT_EQ(outliers.size(), 1);
  EXPECT_EQ(outliers[0]["uuid"], "GPU-5");
  EXPECT_EQ(outliers[0]["host"], "node1");
}

TEST_F(FleetCommand, ADamagedFileIsAFindingAndCostsNoOther) {
  write_atomically(folder_ / "cut.json", "{\"schema_version\": 1,");
  const Output output = fleet();
  EXPECT_EQ(output.exit.status, 1);
  EXPECT_THAT(output.out, ContainsRegex("Left out: .*cut.json"));
  EXPECT_THAT(output.out, HasSubstr("20 judged"));
}

TEST_F(FleetCommand, AFileGivenTwiceIsOneRun) {
  const std::string once = fleet().out;
  EXPECT_EQ(test::occbench({"fleet", folder_.path(), folder_ / "."}).out, once);
}

TEST_F(FleetCommand, TextFromFilesStaysText) {
  test::slow_down(results_[0], 2);
  results_[0].run.host = "=evil\x1b[2J";
  for (const char* format : {"table", "markdown", "json"}) {
    EXPECT_THAT(fleet(format).out, testing::AllOf(HasSubstr("evil"), Not(HasSubstr("\x1b"))));
  }
  EXPECT_THAT(fleet("csv").out, Not(HasSubstr("\n=evil")));
}

TEST_F(FleetCommand, RefusesAFolderWithNothingMeasured) {
  results_.clear();
  EXPECT_THAT(fleet().err, HasSubstr("there is no result file"));
  results_ = test::healthy_fleet(1);
  results_[0].run.predicted = true;
  const Output output = fleet();
  EXPECT_EQ(output.exit.status, 2);
  EXPECT_THAT(output.err, HasSubstr("predictions have no runtimes"));
}

}  // namespace
}  // namespace occ
