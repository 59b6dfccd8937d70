#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/scratch.hpp"
#include "support/simulated.hpp"

namespace occ {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

Result two_kernels(int night, double scale_us = 100) {
  return test::on_night(night, {test::measured("scale", {{"n", 8}, {"block", 64, true}}, scale_us),
                                test::measured("copy", {}, 5)});
}

class Compare : public testing::Test {
 protected:
  Output compare(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"compare", test::save(base, scratch / "base/run.json"),
                                     test::save(now, scratch / "new/run.json")});
    return test::occbench(options);
  }

  test::Scratch scratch;
  Result base = two_kernels(0);
  Result now = two_kernels(1, 110);
};

TEST_F(Compare, ARegressionIsAFindingInEveryFormat) {
  for (const char* format : {"table", "markdown", "csv", "json", "junit"}) {
    const Output output = compare({"--format", format});
    EXPECT_EQ(output.exit.status, 1) << format;
    EXPECT_THAT(output.out, AllOf(HasSubstr("regressed"), HasSubstr("scale/n:8/block:64")));
  }
  const json entries = json::parse(compare({"--format", "json"}).out)["comparisons"];
  EXPECT_EQ(entries[0]["verdict"], "regressed");
  EXPECT_NEAR(entries[0]["change"], 0.1, 1e-9);
  EXPECT_EQ(entries[1]["name"], "copy");
  EXPECT_EQ(entries[1]["verdict"], "same");
}

TEST_F(Compare, SaysWhenTheWorkIsNotTheSame) {
  base.configurations[0].bytes = now.configurations[0].bytes = 1000;
  EXPECT_THAT(compare().out, Not(HasSubstr("declared work")));
  now.configurations[0].bytes = 1100;
  EXPECT_THAT(compare().out, HasSubstr("declared work +10.0%"));
}

TEST_F(Compare, ABoundIsNoNumberInCsv) {
  now.configurations[1].runtime_us.reset();
  now.configurations[1].timing = {.high_us = 0.042};
  EXPECT_THAT(compare({"--all"}).out, HasSubstr("< 0.05 us"));
  EXPECT_THAT(compare({"--format", "csv"}).out, AllOf(HasSubstr(",5,,"), Not(HasSubstr("<"))));
}

TEST_F(Compare, ASpeedUpPasses) {
  std::swap(base, now);
  const Output output = compare();
  EXPECT_EQ(output.exit.status, 0);
  EXPECT_THAT(output.out, AllOf(HasSubstr("1 improved, 1 same"), Not(HasSubstr("copy"))));
  EXPECT_THAT(compare({"--all"}).out, HasSubstr("copy"));
}

TEST_F(Compare, TakesMinimumEffectsAndAFilter) {
  EXPECT_EQ(compare({"--min-effect", "20%"}).exit.status, 0);
  EXPECT_EQ(compare({"--min-effect", "20%", "--min-effect", "scale=5%"}).exit.status, 1);
  EXPECT_EQ(compare({"--filter", "copy"}).exit.status, 0);
  EXPECT_THAT(compare({"--min-effect", "scael=5%"}).err, HasSubstr("did you mean scale"));
  EXPECT_EQ(compare({"--min-effect", "5"}).exit.status, 2);
  EXPECT_EQ(compare({"--filter", "absent"}).exit.status, 2);
}

TEST_F(Compare, WhatCannotBeJudgedIsNoPass) {
  now = two_kernels(1);
  now.run.complete = false;
  EXPECT_EQ(compare().exit.status, 2);
  EXPECT_THAT(compare({"--format", "junit"}).out, HasSubstr("errors=\"1\""));
  now = test::on_night(1, {test::measured("other", {}, 5)});
  EXPECT_EQ(compare().exit.status, 2);
  now = two_kernels(1);
  now.run.settings.cache = Cache::warm;
  EXPECT_THAT(compare().err, HasSubstr("warm"));

  now = two_kernels(1);
  ASSERT_EQ(compare().exit.status, 0);
  write_atomically(scratch / "new/cut.json", to_json_text(now).substr(0, 300));
  for (const char* side : {"new", "new/cut.json"}) {
    const Output output = test::occbench({"compare", scratch / "base", scratch / side});
    EXPECT_EQ(output.exit.status, 2);
    EXPECT_THAT(output.err, HasSubstr("cut.json"));
  }
}

TEST_F(Compare, AFileIsNotItsOwnBaseline) {
  test::save(base, scratch / "a.json");
  const std::string tonight = test::save(now, scratch / "b.json");
  EXPECT_THAT(test::occbench({"compare", scratch.path(), tonight}).out,
              AllOf(HasSubstr("1 regressed"), HasSubstr("Base: 1 run")));
  EXPECT_EQ(test::occbench({"compare", tonight, tonight}).exit.status, 0);
}

TEST_F(Compare, NamesStayText) {
  base.configurations[0].name = now.configurations[0].name = "=a|<b>&\"\x1b[2J\uFFFF";
  EXPECT_THAT(compare().out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(compare({"--format", "markdown"}).out, HasSubstr("=a\\|\\<b\\>"));
  EXPECT_THAT(compare({"--format", "csv"}).out, HasSubstr("\"'=a|"));
  compare({"--junit", scratch / "out.xml"});
  EXPECT_THAT(read_file(scratch / "out.xml"),
              HasSubstr("name=\"=a|&#60;b&#62;&#38;&#34;\\x1b[2J\uFFFD\"><failure"));
}

TEST_F(Compare, MarkdownFitsAPullRequest) {
  for (int i = 0; i < 300; ++i) {
    base.configurations.push_back(test::measured(std::string(900, 'k'), {{"i", i}}, 100));
    now.configurations.push_back(test::measured(std::string(900, 'k'), {{"i", i}}, 200));
  }
  const std::string text = compare({"--format", "markdown"}).out;
  EXPECT_LT(text.size(), 65'536U);
  EXPECT_THAT(text, AllOf(HasSubstr("301 regressed"), HasSubstr("more rows are left out")));
}

class HistoryCommand : public testing::Test {
 protected:
  HistoryCommand() {
    for (int night = 0; night < 16; ++night) {
      Result result = two_kernels(night, night < 10 ? 100 : 105);
      if (night >= 10) result.device.driver_version = "590.1";
      // The names of the files say nothing of their order.
      test::save(result, scratch / fmt::format("{}.json", night * 7 % 16));
    }
  }

  Output history(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"history", scratch.path()});
    return test::occbench(options);
  }

  test::Scratch scratch;
};

TEST_F(HistoryCommand, NamesTheCommitAndWhatElseChanged) {
  for (const char* format : {"table", "markdown", "csv", "json"}) {
    const Output output = history({"--format", format});
    EXPECT_EQ(output.exit.status, 1) << format;
    EXPECT_THAT(output.out, AllOf(HasSubstr("c0009"), HasSubstr("c0010"), HasSubstr("590.1")));
  }
  const json changes = json::parse(history({"--format", "json"}).out)["changes"];
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0]["name"], "scale/n:8/block:64");
  EXPECT_EQ(changes[0]["commit"], "c0010");
}

TEST_F(HistoryCommand, ADamagedFileHidesNothing) {
  write_atomically(scratch / "cut.json", "{\"schema_version\": 1, \"ru");
  const Output output = history();
  EXPECT_THAT(output.err, HasSubstr("cut.json"));
  EXPECT_THAT(output.out, HasSubstr("c0009..c0010"));
}

TEST_F(HistoryCommand, AcceptsTheWholeHashOfAShortOne) {
  Result first = two_kernels(10, 105);
  first.run.commit = "4f2a9c1";
  test::save(first, scratch / "6.json");
  EXPECT_EQ(history({"--accept", "4f2a9c1-dirty"}).exit.status, 2);
  EXPECT_EQ(history({"--accept", "4f2a9c1" + std::string(33, 'e')}).exit.status, 0);
  EXPECT_EQ(history().exit.status, 0);
}

TEST_F(HistoryCommand, AcceptingAStepLasts) {
  EXPECT_THAT(history({"--accept", "c0003"}).err, HasSubstr("regressions begin at c0010"));
  EXPECT_EQ(history({"--accept", "c0010", "--filter", "copy"}).exit.status, 2);
  EXPECT_EQ(history().exit.status, 1);
  EXPECT_EQ(history({"--accept", "c001"}).exit.status, 0);
  const Output output = history();
  EXPECT_EQ(output.exit.status, 0);
  EXPECT_THAT(output.out, HasSubstr("accepted"));

  for (int night = 16; night < 20; ++night) {
    test::save(two_kernels(night, 120), scratch / fmt::format("{}.json", night));
  }
  EXPECT_EQ(history().exit.status, 1);
}

}  // namespace
}  // namespace occ
