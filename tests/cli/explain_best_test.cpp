#include <gmock/gmock.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "support/command.hpp"
#include "support/launches.hpp"
#include "support/scratch.hpp"

namespace occ::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class OnARun : public testing::Test {
 protected:
  Output run(const std::string& command, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {command, save(result, file)});
    return occbench(options);
  }

  void expect_refusal(const std::string& command, const std::vector<std::string>& options,
                      const std::string& cause) const {
    const Output output = run(command, options);
    EXPECT_EQ(output.exit.status, exit_cannot);
    EXPECT_EQ(output.out, "");
    EXPECT_THAT(output.err, HasSubstr(cause));
  }

  Scratch scratch;
  std::string file = scratch / "run.json";
  Result result = result_of({launched(1188, {.threads = 256, .registers = 32}, {.tail = 0.15}),
                             taking(150, launched(2376, {.threads = 128, .registers = 32}))});
};
using ExplainCommand = OnARun;
using BestCommand = OnARun;

TEST_F(ExplainCommand, DrawsWhatTheExperimentsRecordedWithinAPage) {
  Configuration& c = result.configurations[0];
  c = with_residency(c, {400, 200, 140, 104, 103, 102, 101, 101});
  c.timeline = {10, {100, 100, 100, 50, 12, 12}};
  c.probe = {{"000000", "999999", "999000"}, 4, {{{7, 0, 0}, 3, 40}}};
  const std::string out = run("explain", {"--fastest"}).out;
  EXPECT_THAT(out,
              AllOf(HasSubstr("15.0 points, tail"), HasSubstr("█ knee\n"), HasSubstr("100% ┤█"),
                    HasSubstr("60.00 us"), HasSubstr("7 on SM 3"), Not(HasSubstr("block:128"))));
  EXPECT_THAT(out, HasSubstr("1 SM │" + std::string(60, ' ') + "│\n  Blocks"));
  for (const std::string& line : split(out, '\n')) EXPECT_LE(display_width(line), 100U) << line;
}

TEST_F(ExplainCommand, KeepsWhatIsFilteredOutAsEvidence) {
  const json all = json::parse(run("explain", {"--filter", ":128", "--format", "json"}).out);
  ASSERT_EQ(all["explanations"].size(), 1U);
  EXPECT_EQ(all["explanations"][0]["advice"][0]["remedy"], "other_configuration");
  expect_refusal("explain", {"--filter", "absent"}, "names look like work/block:256");
}

TEST_F(ExplainCommand, SaysOnceThatAPredictionMeasuresNothing) {
  for (Configuration& c : result.configurations) {
    c.runtime_us = c.achieved_occupancy = std::nullopt;
    c.runtime_reason = c.achieved_reason = "nothing ran";
  }
  EXPECT_THAT(run("explain").out, HasSubstr("nothing ran"));
  result.run.predicted = true;
  EXPECT_THAT(run("explain").out,
              AllOf(HasSubstr("This is a prediction"), Not(HasSubstr("nothing ran"))));
}

TEST_F(BestCommand, ShowsANameWhenTheFilterMatchesNone) {
  expect_refusal("best", {"--filter", "absent"}, "names look like work/block:256");
}

TEST_F(ExplainCommand, GivesFiguresAsJsonAndCsv) {
  const json first = json::parse(run("explain", {"--format", "json"}).out)["explanations"][0];
  EXPECT_EQ(first["gap"][0]["share"], 0.15);
  EXPECT_EQ(first["advice"][0]["grid"], 1056);
  const std::vector<std::string> rows = split(run("explain", {"--format", "csv"}).out, '\n');
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_THAT(rows[1], StartsWith("work/block:256,ok,act,1,0.85,100,0,0.15,"));
  result.configurations.clear();
  EXPECT_EQ(json::parse(run("explain", {"--format", "json"}).out)["explanations"], json::array());
}

TEST_F(ExplainCommand, SaysWhyAFigureIsMissing) {
  result.configurations[0].timeline_reason = "this GPU cannot sample";
  result.configurations[1] = unmeasured("work", {}, Status::failed, "wrong answer");
  const Output output = run("explain");
  EXPECT_EQ(output.exit.status, exit_finding);
  EXPECT_THAT(output.out, AllOf(HasSubstr("this GPU cannot sample"), HasSubstr("wrong answer")));
}

TEST_F(OnARun, NamesStayText) {
  for (Configuration& c : result.configurations) {
    c.name = c.benchmark = "=<b>\x1b[2J";
    c.params.push_back({"mode", "<b>\x1b[2J", true});
  }
  for (const char* command : {"explain", "best"}) {
    EXPECT_THAT(run(command).out, AllOf(HasSubstr("mode:<b>"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(run(command, {"--format", "markdown"}).out,
                AllOf(HasSubstr("mode"), Not(HasSubstr("<b>"))));
    EXPECT_THAT(run(command, {"--format", "csv"}).out, HasSubstr("'=<b>"));
  }
}

TEST_F(BestCommand, PrintsTheChoiceAndWhatOthersCost) {
  EXPECT_THAT(run("best").out,
              AllOf(HasSubstr("block:256"), HasSubstr("+50.0%"), HasSubstr("1024: not run")));
  const json problem = json::parse(run("best", {file, "--format", "json"}).out)["problems"][0];
  EXPECT_EQ(problem["best"]["tuned"], json({{"block", 256}}));
  EXPECT_EQ(problem["best"]["runs"], 1);  // though it was given twice
  EXPECT_EQ(problem["block_128"]["slower_by"], 0.5);
  EXPECT_EQ(problem["suggested"]["slower_by"], nullptr);
}

// As in `best --header runs/*.json`, where the first run would be taken for the output.
TEST_F(OnARun, NoOutputReplacesAResultFile) {
  const std::string first = save(result, scratch / "first.json");
  const std::string before = read_file(first);
  expect_refusal("best", {"--header", first}, "is the name of a result file");
  expect_refusal("compare", {file, "--junit", first}, "is the name of a result file");
  for (const char* option : {"--junit", "--report"}) {
    EXPECT_THAT(
        occbench({"nightly", "--store", scratch / "store", option, first, "--", "true"}).err,
        HasSubstr("is the name of a result file"));
  }
  EXPECT_EQ(read_file(first), before);
}

TEST_F(BestCommand, RefusesWhatItCannotDo) {
  std::filesystem::create_symlink(file, scratch / "link.hpp");
  expect_refusal("best", {"--header", scratch / "link.hpp"}, "would overwrite the input");
  for (const char* name : {"a b", "", "a::", "::a", "a:b", "a:::b", "1a", "default", "app::new",
                           "and::b", "app::std", "linux"}) {
    expect_refusal("best", {"--header", "-", "--namespace", name}, "not a C++ namespace");
  }
  EXPECT_TRUE(run("best", {"--header", "-", "--namespace", "newer::_int::a1"}).exit.fine());
  Result other = result;
  other.run.program = "other";
  expect_refusal("best", {save(other, scratch / "other.json"), "--header", "-"}, "both have work");
  result.run.predicted = true;
  expect_refusal("best", {}, "is a prediction");
}

// Stands in for the runtime, so that the fallback runs where there is no GPU.
constexpr std::string_view application = R"(
#include <climits>
#include <string>
#define __CUDA_RUNTIME_H__
enum cudaError_t { cudaSuccess };
struct cudaDeviceProp { const char* name; int multiProcessorCount; };
cudaDeviceProp current;
cudaError_t cudaGetDevice(int*) { return cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* p, int) { *p = current; return cudaSuccess; }
cudaError_t cudaOccupancyMaxPotentialBlockSize(int*, int* threads, int suggestion, std::size_t) {
  *threads = suggestion;
  return cudaSuccess;
}
#include "tuned.hpp"
using namespace app::tuned;
constexpr const char* h100 = "NVIDIA H100 80GB HBM3";
static_assert(find(h100, 132, "work")->tuned("block")->integer == 256);
static_assert(find(h100, 132, "work")->tuned("absent") == nullptr);
static_assert(find(h100, 60, "work") == nullptr);
static_assert(find(h100, 132, "work", {{"n", 0}}) == nullptr);
static_assert(find(h100, 132, "odd", {{"a", 0.1}, {"n", 8.0}})->tuned("t")->integer == LLONG_MIN);
static_assert(find(h100, 132, "odd", {{"a", 0.2}, {"n", 8}}) == nullptr);
int main() {
  const std::string text("\"\\\n?\?/\0é7", 10);
  if (find(h100, 132, "text", {{"s", text}})->tuned("t")->text != text) return 1;
  int threads = 0;
  current = {h100, 132};
  if (block_size(&threads, 768, "work") != cudaSuccess || threads != 256) return 2;
  current = {"NVIDIA L4", 58};
  if (block_size(&threads, 768, "work") != cudaSuccess || threads != 768) return 3;
}
)";

TEST_F(BestCommand, TheHeaderLooksUpAndFallsBack) {
  const std::string text("\"\\\n?\?/\0é7", 10);
  const std::int64_t least = std::numeric_limits<std::int64_t>::min();
  result.configurations.push_back(measured("odd", {{"n", 8}, {"a", 0.1}, {"t", least, true}}, 5));
  result.configurations.push_back(measured("text", {{"s", text}, {"t", text, true}}, 5));
  ASSERT_TRUE(
      run("best", {"--header", scratch / "tuned.hpp", "--namespace", "app::tuned"}).exit.fine());
  write_atomically(scratch / "app.cpp", application);
  const Output built =
      capture({{OCCBENCH_CXX, "-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Wconversion",
                "-Wpedantic", "-Werror", scratch / "app.cpp", "-o", scratch / "app"}});
  ASSERT_TRUE(built.exit.fine()) << built.err;
  EXPECT_TRUE(capture({{scratch / "app"}}).exit.fine());
}

TEST_F(BestCommand, TheHeaderCompilesAgainstTheRealRuntime) {
  write_atomically(scratch / "tuned.hpp", run("best", {"--header", "-"}).out);
  write_atomically(scratch / "app.cu", R"(
#include "tuned.hpp"
__global__ void work(float*) {}
cudaError_t pick(int* threads, int n) {
  return occbench_tuned::block_size(threads, work, "work", {{"n", n}, {"mode", "fast"}});
})");
  const Output built =
      capture({{OCCBENCH_NVCC, "-ccbin", OCCBENCH_CUDA_HOST_CXX, "-std=c++17",
                "-Werror=all-warnings", "-c", scratch / "app.cu", "-o", scratch / "app.o"}});
  EXPECT_TRUE(built.exit.fine()) << built.out << built.err;
}

}  // namespace
}  // namespace occ::test
