#include <gmock/gmock.h>
#include <unistd.h>

#include "support/command.hpp"
#include "support/fleet.hpp"
#include "support/reports.hpp"
#include "support/scratch.hpp"
#include "support/simulated.hpp"

namespace occ {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Report : public testing::Test {
 protected:
  Output report(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"report", "--out", out});
    return test::occbench(arguments);
  }

  std::string page() const { return read_file(out); }

  // The first word of each view in the page's list of contents.
  std::vector<std::string> views() const {
    const std::string text = page();
    std::vector<std::string> kinds;
    for (std::size_t at = 0; (at = text.find("<a class=view", at)) != std::string::npos;) {
      at = text.find('>', at) + 1;
      kinds.push_back(text.substr(at, text.find_first_of(" <", at) - at));
    }
    return kinds;
  }

  // Later nights are 10% slower.
  std::string night(int number, const std::string& folder = "nights") const {
    Result result = sweep;
    result.run.started = test::night(number);
    result.run.commit = name + std::to_string(number);
    if (number >= 10) test::slow_down(result, 1.1);
    return test::save(result, scratch / fmt::format("{}/{}.json", folder, number));
  }

  std::string nights() const {
    for (int number = 0; number < 20; ++number) night(number);
    return scratch / "nights";
  }

  // The eighth GPU is 20% slower.
  std::string fleet() const {
    for (int gpu = 0; gpu < 24; ++gpu) {
      Result result = sweep;
      result.device.uuid = name + std::to_string(gpu);
      test::slow_down(result, gpu == 7 ? 1.2 : 1 + gpu * 0.0005);
      test::save(result, scratch / fmt::format("fleet/{}.json", gpu));
    }
    return scratch / "fleet";
  }

  test::Scratch scratch;
  std::string out = scratch / "report.html";
  std::string name = "work";
  Result sweep = test::full_sweep(3, 8);
};

TEST_F(Report, ARunGivesOnePageThatRefersToNothingElse) {
  const Output output = report({night(0)});
  EXPECT_EQ(output.exit.status, 0) << output.err;
  EXPECT_THAT(views(), ElementsAre("Run"));
  for (const char* reference : {"src=", "http:", "https:", "url(", "@import", "<link"}) {
    EXPECT_EQ(page().find(reference), std::string::npos) << reference;
  }
  EXPECT_EQ(test::occbench({"report", night(0), "--out", "-"}).out, page());
}

TEST_F(Report, TwoInputsAreBaseAndNew) {
  EXPECT_EQ(report({night(0), night(10)}).exit.status, 1);
  EXPECT_THAT(views(), ElementsAre("Comparison", "Run"));
  EXPECT_THAT(page(), AllOf(HasSubstr("24 regressed"), HasSubstr("+10.0%")));
  EXPECT_EQ(report({night(10), night(0)}).exit.status, 0);
  EXPECT_THAT(page(), HasSubstr("24 improved"));
  EXPECT_EQ(report({night(0), night(10), "--min-effect", "20%"}).exit.status, 0);
  EXPECT_EQ(report({scratch / "nights"}).exit.status, 1);  // the older is the base
  EXPECT_THAT(views(), ElementsAre("Comparison", "Run"));
}

TEST_F(Report, RunsWithNothingInCommonAreShownEachInFull) {
  EXPECT_EQ(report({night(0), test::save(test::full_sweep(1, 2, "other"), scratch / "b.json")})
                .exit.status,
            0);
  EXPECT_THAT(views(), ElementsAre("Run", "Run"));
}

TEST_F(Report, TwoModelsAreComparedAndBothShown) {
  const std::string base = night(0);
  sweep.device.name = "NVIDIA H200";
  sweep.device.uuid = "other";
  EXPECT_EQ(report({base, night(10)}).exit.status, 0);
  EXPECT_THAT(views(), ElementsAre("Comparison", "Fleet", "Run", "Run"));
  EXPECT_THAT(page(), HasSubstr("Models compared"));
}

TEST_F(Report, NightsGiveTheirStepsAndTheLatestRun) {
  EXPECT_EQ(report({nights()}).exit.status, 1);
  EXPECT_THAT(views(), ElementsAre("History", "Run"));
  EXPECT_THAT(page(), AllOf(HasSubstr("Step at work10"), HasSubstr("commit work19")));
}

TEST_F(Report, AFleetNamesItsOutlier) {
  EXPECT_EQ(report({fleet()}).exit.status, 1);
  EXPECT_THAT(views(), ElementsAre("Fleet", "Run"));
  EXPECT_THAT(page(), HasSubstr("<b>work work7</b></a> is 19."));
}

TEST_F(Report, ViewsAndConfigurationsCanBeChosen) {
  report({fleet(), "--view", "fleet"});
  EXPECT_THAT(views(), ElementsAre("Fleet"));
  report({night(0), "--view", "fleet,history"});
  EXPECT_THAT(views(), ElementsAre("History", "Fleet"));
  report({night(0), "--filter", "size:work2"});
  EXPECT_THAT(page(), AllOf(HasSubstr("size:work2"), Not(HasSubstr("size:work3"))));
}

TEST_F(Report, WhatCannotBeShownIsNamedAndTheRestIsWritten) {
  sweep.run.settings.cache = Cache::warm;
  night(20);
  sweep.run.settings.cache = Cache::cold;
  write_atomically(scratch / "nights/torn.json", "{\"schema");
  const Output output = report({nights()});
  EXPECT_EQ(output.exit.status, 1);
  for (const std::string& text : {output.err, page()}) {
    EXPECT_THAT(text, AllOf(HasSubstr("torn.json"), HasSubstr("cannot be compared")));
  }
  EXPECT_THAT(views(), testing::Contains("Run"));
  EXPECT_EQ(report({nights(), "--view", "history"}).exit.status, 2);
}

TEST_F(Report, SaysWhyAPipeGivesNoViewOfItsRun) {
  const std::string program = OCCBENCH_BINARY_DIR "/bin/occbench";
  const char* script = R"(cat "$2" | "$0" report "$1" /dev/stdin --out "$3")";
  EXPECT_THAT(capture({{"sh", "-c", script, program, night(0), night(1), out}}).err,
              HasSubstr("is a pipe"));
  EXPECT_THAT(views(), ElementsAre("Comparison"));
}

TEST_F(Report, ARefusalLeavesFilesAsTheyWere) {
  const std::string run = night(0);
  const std::string before = read_file(run);
  std::filesystem::create_directory(scratch / "empty");
  std::filesystem::create_symlink(run, scratch / "link.html");
  write_atomically(out, "earlier");
  const std::vector<std::pair<Output, const char*>> refusals = {
      {report({scratch / "absent.json"}), "No such file"},
      {report({scratch / "empty"}), "no result file"},
      {report({run, "--filter", "sort"}), "names look like"},
      {report({run, "--view", "compare"}), "needs two inputs"},
      {test::occbench({"report", night(1), "--out", run}), "name of a result file"},
      {test::occbench({"report", run, "--out", scratch / "link.html"}), "would overwrite"}};
  for (const auto& [output, cause] : refusals) {
    EXPECT_EQ(output.exit.status, 2) << cause;
    EXPECT_THAT(output.err, HasSubstr(cause));
  }
  EXPECT_EQ(page(), "earlier");
  EXPECT_EQ(read_file(run), before);
}

class ReportInChromium : public Report {
 protected:
  void SetUp() override {
    if (!capture({.arguments = {"sh", "-c", "command -v chromium"}}).exit.fine()) {
      GTEST_SKIP() << "chromium is not installed";
    }
    name = "\"'></title></script><mark>&amp;";
    sweep = test::full_sweep(3, 8, name);
  }

  // What report_probe.js finds in the page of these inputs.
  void expect_sound(const std::vector<std::string>& inputs, const std::string& theme,
                    int width) const {
    ASSERT_LE(report(inputs).exit.status, 1);
    write_atomically(out, fmt::format("{}<script>{}</script>", page(),
                                      read_file(OCCBENCH_SOURCE_DIR "/tests/cli/report_probe.js")));
    Command chromium{
        .arguments = {
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--enable-logging=stderr", "--user-data-dir=" + scratch / "profile",
            fmt::format("--window-size={},900", width),
            fmt::format("--blink-settings=preferredColorScheme={}", theme == "dark" ? 0 : 1),
            "--dump-dom", "file://" + out}};
    if (::geteuid() == 0) chromium.arguments.emplace_back("--no-sandbox");
    const Output output = capture(chromium);
    EXPECT_THAT(output.err, Not(HasSubstr(":CONSOLE")));
    EXPECT_THAT(output.out.substr(0, 2000), HasSubstr(">checked in the " + theme + "</html>"));
  }
};

TEST_F(ReportInChromium, ARun) { expect_sound({night(0)}, "light", 1440); }
TEST_F(ReportInChromium, ARunOnANarrowDarkScreen) { expect_sound({night(0)}, "dark", 500); }
TEST_F(ReportInChromium, TwoRuns) { expect_sound({night(0), night(10)}, "light", 1100); }
TEST_F(ReportInChromium, Nights) { expect_sound({nights()}, "dark", 1440); }
TEST_F(ReportInChromium, AFleet) { expect_sound({fleet()}, "light", 1440); }

TEST_F(ReportInChromium, TenThousandConfigurations) {
  sweep = test::full_sweep(313, 32);
  expect_sound({night(0)}, "light", 1440);
}

}  // namespace
}  // namespace occ
