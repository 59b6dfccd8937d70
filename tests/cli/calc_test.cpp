#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "occupancy/architectures.hpp"
#include "support/command.hpp"
#include "support/scratch.hpp"

namespace occ::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

Output calc(const std::string& words) { return occbench(split("calc " + words, ' ')); }

json kernels(const std::string& words) {
  const Output output = calc(words + " --format json");
  EXPECT_TRUE(output.exit.fine()) << output.err;
  return json::parse(output.out).at("kernels");
}

std::string refusal(const std::string& words) {
  const Output output = calc(words);
  EXPECT_EQ(output.exit.status, exit_cannot) << words;
  EXPECT_EQ(output.out, "");
  return output.err;
}

class CalcLog : public testing::Test {
 protected:
  CalcLog() {
    write_atomically(log,
                     "ptxas info : Compiling entry function '_Z4blurPf' for 'sm_80'\n"
                     "ptxas info : Used 40 registers, 4096 bytes smem\n"
                     "ptxas info : Compiling entry function '_Z4blurPf' for 'sm_86'\n"
                     "ptxas info : Used 48 registers, 4096 bytes smem\n"
                     "ptxas info : Compiling entry function '=sum|<b>' for 'sm_90a'\n"
                     "ptxas info : Function properties for =sum|<b>\n"
                     "  8 bytes stack frame, 12 bytes spill stores, 16 bytes spill loads\n"
                     "ptxas info : Used 30 registers, used 16 barriers\n");
  }

  Scratch scratch;
  std::string log = scratch / "build.log";
};

TEST(Calc, GivesEveryFigureAsJson) {
  const json kernel = kernels("--arch 6.1 --threads 128 --regs 48 --smem 4KiB").at(0);
  EXPECT_EQ(kernel["arch"], "6.1");
  EXPECT_EQ(kernel["registers"], 48);
  EXPECT_EQ(kernel["static_smem"], 4096);
  EXPECT_EQ(kernel["theoretical_occupancy"], 0.625);
  EXPECT_EQ(kernel["blocks_per_sm"], 10);
  EXPECT_EQ(kernel["limiters"], json({"registers"}));
  EXPECT_EQ(kernel["limits"]["shared_memory"], 24);
  EXPECT_EQ(kernel["gains"][0]["changes"], json({{"registers", 40}}));
  EXPECT_EQ(kernel["headroom"]["registers"], 48);
  EXPECT_EQ(kernel["curves"]["registers"][0]["up_to"], 32);
}

TEST(Calc, ExplainsOneKernelWithCurves) {
  EXPECT_THAT(calc("--arch H100 --threads 256 --regs 65").out,
              AllOf(HasSubstr("Occupancy 37.5%: 3 blocks and 24 of 64 warps"),
                    HasSubstr("72 a thread"), HasSubstr("Gain with 64 registers (1 fewer)"),
                    HasSubstr("A full wave is 396 blocks"), HasSubstr("Against threads"),
                    HasSubstr("Against registers"), HasSubstr("Against shared memory")));
  EXPECT_THAT(
      calc("--arch H100 --threads 1024 --regs 65 --format markdown").out,
      AllOf(HasSubstr("Cannot launch: 1024 threads of 65 registers"), HasSubstr("```text")));
}

TEST(Calc, TakesSeveralArchitecturesOrAll) {
  EXPECT_EQ(kernels("--arch 8.0,sm_90a --arch T4 --regs 32").size(), 3U);
  EXPECT_THAT(occbench({"calc", "--arch", "8.0, 9.0", "--regs", "32"}).out, HasSubstr("\n9.0 "));
  EXPECT_THAT(refusal("--arch 8.0 9.0 --regs 32"), HasSubstr("put commas between"));
  EXPECT_EQ(kernels("--arch ALL --regs 32").size(), known_architectures().size());
  EXPECT_EQ(kernels("--arch all --regs 32").size(), known_architectures().size());
  EXPECT_THAT(calc("--list").out, HasSubstr("NVIDIA H100 PCIe"));
}

TEST(Calc, PassesOnEveryOption) {
  const auto blocks = [](const std::string& words) { return kernels(words)[0]["blocks_per_sm"]; };
  const std::string hopper = "--arch 9.0 --threads 128 --regs 032 ";
  EXPECT_EQ(blocks(hopper + "--dynamic-smem 100K"), 2);
  EXPECT_EQ(blocks(hopper + "--carveout 0"), 8);
  EXPECT_EQ(blocks(hopper + "--carveout 0%"), 8);
  EXPECT_EQ(blocks(hopper + "--barriers 16"), 4);
  EXPECT_EQ(blocks("--arch 5.2 --threads 640 --regs 64 --global-caching strict"), 0);
  EXPECT_EQ(kernels("--arch 9.0 --regs 32 --smem-per-thread 256")[0]["threads"], 896);
}

TEST(Calc, RefusesBadArguments) {
  EXPECT_THAT(refusal("--arch 9.5 --regs 8"), HasSubstr("unknown architecture '9.5'"));
  EXPECT_THAT(refusal("--arch H101 --regs 8"), HasSubstr("did you mean H100"));
  EXPECT_THAT(refusal("--regs 8"), HasSubstr("--arch"));
  EXPECT_THAT(refusal("--arch 9.0"), HasSubstr("--regs"));
  EXPECT_THAT(refusal("--arch 9.0 --regs 8 --threads 0"), HasSubstr("--threads"));
  EXPECT_THAT(refusal("--arch 9.0 --regs 8 --smem -1"), HasSubstr("not a size"));
  EXPECT_THAT(refusal("--arch 9.0 --regs 8 --carveout 101"), HasSubstr("--carveout"));
  EXPECT_THAT(refusal("absent.log"), HasSubstr("cannot read absent.log"));
  EXPECT_THAT(refusal(OCCBENCH_SOURCE_DIR "/CMakeLists.txt"), HasSubstr("no kernel found"));
  EXPECT_THAT(refusal(OCCBENCH_BINARY_DIR "/bin/occbench"), HasSubstr("no GPU code"));
}

TEST_F(CalcLog, ShowsEachKernelOnItsOwnTarget) {
  const json all = kernels(log + " --threads 128");
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0]["name"], "blur(float*)");
  EXPECT_EQ(all[2]["arch"], "9.0");
  EXPECT_EQ(all[2]["limiters"], json({"barriers"}));
  EXPECT_EQ(all[2]["spill_stores"], 12);
  EXPECT_EQ(all[0]["spill_stores"], nullptr);
  EXPECT_EQ(all[0]["barriers"], nullptr);
  EXPECT_EQ(all[2]["barriers"], 16);
}

TEST_F(CalcLog, HasColumnsOnlyForWhatIsKnown) {
  EXPECT_THAT(calc(log).out, testing::ContainsRegex("Spills +Local(.|\n)* 12 +8 "));
  EXPECT_THAT(calc("--arch all --regs 32").out, testing::ContainsRegex("Smem +Blocks.*gain\n"));
}

TEST_F(CalcLog, UsesTheBuildThatAGpuWouldRun) {
  const json ada = kernels("--arch L4 " + log);
  ASSERT_EQ(ada.size(), 1U);
  EXPECT_EQ(ada[0]["arch"], "8.9");
  EXPECT_EQ(ada[0]["registers"], 48);
  EXPECT_THAT(refusal(log + " --arch 7.5"), HasSubstr("the code is for sm_80, sm_86, sm_90a"));
}

TEST_F(CalcLog, FiltersAndOverrides) {
  const json changed = kernels(log + " --kernel sum --regs 100");
  ASSERT_EQ(changed.size(), 1U);
  EXPECT_EQ(changed[0]["registers"], 100);
  EXPECT_THAT(refusal(log + " --kernel absent"), HasSubstr("'absent'"));
}

TEST_F(CalcLog, ReadsAPipe) {
  const std::string program = OCCBENCH_BINARY_DIR "/bin/occbench";
  const Output piped = capture({{"sh", "-c", R"(cat "$1" | "$0" calc)", program, log}});
  EXPECT_THAT(piped.out, HasSubstr("blur(float*)"));
  EXPECT_EQ(piped.out, calc(log).out);
  const char* changed = R"(cat "$1" | "$0" calc --arch 8.0 --kernel blur --regs 100)";
  EXPECT_THAT(capture({{"sh", "-c", changed, program, log}}).out,
              AllOf(HasSubstr("blur(float*)"), HasSubstr("100 a thread")));
}

TEST_F(CalcLog, KeepsNamesAsText) {
  const std::vector<std::string> rows = split(calc(log + " --format csv").out, '\n');
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_THAT(rows[0], testing::StartsWith("name,arch,"));
  EXPECT_THAT(rows[3], testing::StartsWith("'=sum|<b>,9.0,sm_90a,"));
  EXPECT_THAT(calc(log + " --format markdown").out, testing::Not(HasSubstr("m|<b>")));
}

}  // namespace
}  // namespace occ::test
