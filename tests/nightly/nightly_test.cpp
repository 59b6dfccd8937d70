#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/scratch.hpp"
#include "support/simulated.hpp"

namespace occ {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

const std::string replay = OCCBENCH_BINARY_DIR "/tests/replay_benchmark";
const std::string awkward = "a(b)[c]{d}|.*+?^$\\";

class Nightly : public testing::Test {
 protected:
  Result sweep(double us) const {
    return test::on_night(night, {test::measured(awkward, {}, us), test::measured("copy", {}, 5)});
  }

  Result failing() const {
    Result result = sweep(100);
    result.configurations[0] = test::unmeasured(awkward, {}, Status::failed, "wrong answer");
    return result;
  }

  // What one call of the program gives, a result for each GPU.
  void queue(const std::vector<Result>& results, const std::string& folder = "queue") {
    ++calls;
    for (std::size_t i = 0; i < results.size(); ++i) {
      test::save(results[i], scratch / fmt::format("{}/{:04}-{}.json", folder, calls, i));
    }
  }

  Output nightly(const std::vector<std::string>& own = {},
                 const std::vector<std::string>& more_programs = {}) {
    std::vector<std::string> words = {"nightly", "--store", store};
    words.insert(words.end(), own.begin(), own.end());
    words.insert(words.end(), {"--", replay, "--queue", scratch / "queue"});
    words.insert(words.end(), more_programs.begin(), more_programs.end());
    last = test::occbench(words);
    log = fs::exists(scratch / "queue/log") ? read_file(scratch / "queue/log") : "";
    fs::remove_all(scratch / "queue");
    ++night;
    return last;
  }

  // The status of a night whose first run gives `first`, and every repeat `again`.
  int night_of(const Result& first, const Result& again) {
    for (const Result* result : {&first, &again, &again, &again}) queue({*result});
    return nightly().exit.status;
  }
  int night_of(double us) { return night_of(sweep(us), sweep(us)); }

  void quiet_nights(int count) {
    for (; count > 0; --count, ++night) {
      test::save(sweep(100 + 0.05 * (night % 3)), store + fmt::format("/old-{}.json", night));
    }
  }

  int accept(int at) const {
    return test::occbench({"history", store, "--accept", fmt::format("c{:04}", at)}).exit.status;
  }

  test::Scratch scratch;
  std::string store = scratch / "the store";
  int night = 0;
  int calls = 0;
  Output last;
  std::string log;
};

TEST_F(Nightly, TheFirstNightBeginsABaseline) {
  EXPECT_EQ(night_of(100), 0);
  EXPECT_THAT(last.out, AllOf(HasSubstr("begins one"), Not(HasSubstr("own table"))));
  EXPECT_EQ(last.out.find("added"), last.out.rfind("added")) << "only the count is given";
  EXPECT_EQ(night_of(100), 0);
  EXPECT_EQ(log, awkward + "\ncopy\n");
  EXPECT_THAT(read_file(store + "/report.md"), HasSubstr("No regression: 2 same"));
  EXPECT_EQ(result_files(store).size(), 2U);
  for (const auto& entry : fs::directory_iterator(store)) EXPECT_TRUE(entry.is_regular_file());
}

TEST_F(Nightly, ASuspectThatRepeatsDoNotConfirmIsNoAlarm) {
  quiet_nights(5);
  EXPECT_EQ(night_of(sweep(120), sweep(100)), 0);
  EXPECT_THAT(last.out, HasSubstr("3 repeats did not confirm the first run (+20.0%)"));
  EXPECT_EQ(log, fmt::format("{0}\ncopy\n{0}\n{0}\n{0}\n", awkward));
  EXPECT_EQ(result_files(store).size(), 6U);
  EXPECT_EQ(night_of(failing(), sweep(100)), 0);
  EXPECT_THAT(last.out, HasSubstr("wrong answer"));
  EXPECT_EQ(night_of(103), 1) << "the spike must not blunt later nights";
}

TEST_F(Nightly, AnAlarmLastsUntilItIsAccepted) {
  quiet_nights(1);
  for (int i = 0; i < 13; ++i) ASSERT_EQ(night_of(105), 1) << "night " << night;
  EXPECT_THAT(last.out, HasSubstr("since c0001"));
  EXPECT_EQ(accept(1), 0);
  EXPECT_EQ(night_of(105), 0);
  EXPECT_EQ(night_of(110), 1);
  EXPECT_THAT(test::occbench({"history", store}).out, HasSubstr("not yet steps: 1"));
  EXPECT_EQ(accept(night - 1), 0);
  EXPECT_EQ(night_of(110), 0);
}

TEST_F(Nightly, TheReportOfTheStoreShowsAnAlarmThatIsNotYetAStep) {
  quiet_nights(6);
  const auto page = [&] { return test::occbench({"report", store, "--out", "-"}); };
  ASSERT_EQ(night_of(110), 1);
  EXPECT_EQ(page().exit.status, 1);
  EXPECT_NE(page().out.find("regressed in its last night"), std::string::npos);
  EXPECT_EQ(page().out.find("spike, ignored"), std::string::npos);
  ASSERT_EQ(accept(6), 0);
  EXPECT_EQ(page().exit.status, 0);
}

TEST_F(Nightly, AFlagKeepsItsValue) {
  queue({sweep(100)});
  EXPECT_EQ(nightly({}, {"-n", "3"}).exit.status, 0) << last.err;

  // The value is also the name of a program in the working folder.
  queue({sweep(100)});
  const std::string occbench = OCCBENCH_BINARY_DIR "/bin/occbench";
  fs::create_symlink(replay, scratch / "copy");
  const char* script =
      R"(cd "$1" && "$0" nightly --store other -- ./copy --queue queue --benchmark_filter copy)";
  const Output output = capture({{"sh", "-c", script, occbench, scratch.path()}});
  EXPECT_EQ(output.exit.status, 0) << output.err;
  EXPECT_EQ(read_file(scratch / "queue/log"), "copy\n");
}

TEST_F(Nightly, AFixEndsTheAlarmAndASpeedUpBecomesTheBaseline) {
  quiet_nights(6);
  for (int i = 0; i < 4; ++i) ASSERT_EQ(night_of(105), 1);
  EXPECT_EQ(night_of(100), 0);
  for (int i = 0; i < 4; ++i) ASSERT_EQ(night_of(80), 0);
  EXPECT_EQ(night_of(90), 1);
}

TEST_F(Nightly, AStepAmongStoredRunsIsNoBaseline) {
  quiet_nights(6);
  for (; night < 20; ++night) test::save(sweep(105), store + fmt::format("/{}.json", night));
  EXPECT_EQ(night_of(105), 1);
  EXPECT_EQ(accept(6), 0);
}

TEST_F(Nightly, AFailureIsAnAlarmEvenWithNoBaseline) {
  for (int i = 0; i < 2; ++i) ASSERT_EQ(night_of(failing(), failing()), 1);
  EXPECT_EQ(accept(0), 0);
  EXPECT_EQ(night_of(failing(), failing()), 0);
  EXPECT_THAT(last.out, HasSubstr("as before, failed"));
}

TEST_F(Nightly, AVerdictStandsIfRepeatsCannotBeHad) {
  quiet_nights(5);
  queue({sweep(120)});
  EXPECT_EQ(nightly().exit.status, 1);
  EXPECT_THAT(last.out, HasSubstr("not measured again"));
}

TEST_F(Nightly, ARemovedConfigurationIsMissingOnce) {
  quiet_nights(3);
  for (const bool listed : {true, false}) {
    Result result = sweep(100);
    result.configurations.pop_back();
    EXPECT_EQ(night_of(result, result), 0);
    EXPECT_EQ(last.out.find("missing") != std::string::npos, listed);
  }
}

TEST_F(Nightly, EachGpuHasItsOwnBaseline) {
  const auto two_gpus = [&](double first_us) {
    std::vector<Result> results = {sweep(first_us), sweep(110)};
    results[1].device.uuid = "GPU-slow";
    return results;
  };
  for (int i = 0; i < 3; ++i) {
    queue(two_gpus(100));
    ASSERT_EQ(nightly().exit.status, 0);
  }
  for (int i = 0; i < 4; ++i) queue(two_gpus(105));
  const auto printed = nlohmann::json::parse(nightly({"--format", "json"}).out);
  EXPECT_EQ(printed["counts"]["regressed"], 1);
  EXPECT_EQ(printed["counts"]["same"], 3);
  EXPECT_EQ(printed["comparisons"][0]["gpu"], *test::h100().uuid);
}

TEST_F(Nightly, ANewGpuIsComparedWithItsModel) {
  quiet_nights(3);
  Result result = sweep(110);
  result.device.uuid = "GPU-new";
  EXPECT_EQ(night_of(result, result), 1);
  EXPECT_THAT(last.out, HasSubstr("another GPU"));
}

TEST_F(Nightly, OneProgramsTroubleIsNoPassAndStopsNoOther) {
  Result other = sweep(7);
  other.run.program = "other";
  queue({sweep(100)});
  queue({other}, "second");
  nightly({"--commit", "given", "--junit", scratch / "out.xml"},
          {scratch / "absent", replay, "--queue=" + scratch / "second"});
  EXPECT_EQ(last.exit.status, 2);
  EXPECT_THAT(read_file(scratch / "out.xml"), AllOf(HasSubstr("absent"), HasSubstr("other.copy")));
  ASSERT_EQ(result_files(store).size(), 2U);
  EXPECT_EQ(read_result(result_files(store)[0]).run.commit, "given");

  Result cut = sweep(100);
  cut.run.complete = false;
  EXPECT_EQ(night_of(cut, cut), 2);
}

TEST_F(Nightly, AnotherCacheModeIsKeptOutOfTheStore) {
  quiet_nights(2);
  Result warm = sweep(50);
  warm.run.settings.cache = Cache::warm;
  EXPECT_EQ(night_of(warm, warm), 2);
  EXPECT_THAT(last.err, HasSubstr("warm"));
  EXPECT_EQ(night_of(100), 0);
}

TEST_F(Nightly, AProgramsFlagsArriveUnchangedAndRepeatsSpareItsReport) {
  quiet_nights(5);
  for (const double us : {120, 100, 100, 100}) queue({sweep(us)});
  const std::string google = scratch / "google";
  EXPECT_EQ(nightly({}, {"--commit", "[1,2]", "--benchmark_out", google}).exit.status, 0);
  EXPECT_THAT(last.out, HasSubstr("1 run of [1,2]"));
  EXPECT_EQ(read_file(google), "4") << "the files queued when the first call began";
}

TEST_F(Nightly, BadArgumentsAreRefusedBeforeMeasuring) {
  queue({sweep(100)});
  EXPECT_EQ(nightly({"--junit", scratch / "no/such/folder.xml"}).exit.status, 2);
  EXPECT_EQ(log, "");
  EXPECT_THAT(nightly({}, {"--out", "x.json"}).err, HasSubstr("nightly chooses"));
}

}  // namespace
}  // namespace occ
