#include "sweep/plan.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace occ {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void nothing(State& /*state*/) {}

template <class T, int tile>
void tiled(State& /*state*/, Type<T> /*type*/, Constant<tile> /*tile*/) {}

OCCBENCH(nothing).name("kinds").axis("n", powers_of_two(2, 4)).axis("x", {0.5}).axis("s", {"a"});
OCCBENCH(tiled).types<float, double>("T").tune("tile", constants<16, 32>);
OCCBENCH(nothing)
    .name("zipped")
    .tune("block", {1, 2})
    .axis("rows", {10, 20})
    .axis("cols", {3, 4})
    .zip({"rows", "cols"})
    .where([](const Params& p) { return p.param<int>("rows") * p.param<int>("block") < 40; });
OCCBENCH(nothing).name("uneven").axis("a", {1, 2}).axis("b", {1, 2, 3}).zip({"a", "b"});
OCCBENCH(nothing).name("vast").axis("a", range(1, 2000)).axis("b", range(1, 2000));

std::vector<std::string> names(const std::string& filter, std::vector<std::string> axes = {}) {
  const Plan plan(definitions(), {.filter = filter, .axes = std::move(axes)});
  std::vector<std::string> listed;
  for (const Planned planned : plan.select()) listed.push_back(plan.describe(planned).name);
  return listed;
}

auto refused(const std::string& cause) { return testing::ThrowsMessage<Error>(HasSubstr(cause)); }

TEST(Plan, NamesEveryKindOfAxis) {
  EXPECT_THAT(names("kinds"), ElementsAre("kinds/n:2/x:0.5/s:a", "kinds/n:4/x:0.5/s:a"));
  EXPECT_THAT(names("tiled/T:double"),
              ElementsAre("tiled/T:double/tile:16", "tiled/T:double/tile:32"));
}

TEST(Plan, TheBuildsOfAProblemComeTogether) {
  const auto kinds = std::ranges::find(definitions(), "kinds", &Definition::name);
  std::deque<Definition> builds = {*kinds, *kinds};
  builds[0].variant = "TILE=16";
  builds[1].variant = "TILE=32";
  std::vector<std::pair<int, int>> order;
  for (const Planned planned : Plan(builds, {}).select()) {
    order.emplace_back(planned.index, planned.benchmark);
  }
  EXPECT_EQ(order, (std::vector<std::pair<int, int>>{{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
}

TEST(Plan, ZipsConstrainsAndRunsTunedAxesFastest) {
  EXPECT_THAT(names("zipped"),
              ElementsAre("zipped/block:1/rows:10/cols:3", "zipped/block:2/rows:10/cols:3",
                          "zipped/block:1/rows:20/cols:4"));
}

TEST(Plan, OverridesValuesWithoutARebuild) {
  EXPECT_THAT(names("kinds", {"n=7", "x=0.1:0.3:0.1", "s=b"}),
              ElementsAre("kinds/n:7/x:0.1/s:b", "kinds/n:7/x:0.2/s:b", "kinds/n:7/x:0.3/s:b"));
  EXPECT_THAT(names("zipped", {"rows=20"}), ElementsAre("zipped/block:1/rows:20/cols:4"));
  EXPECT_THAT([] { names("tiled", {"tile=8"}); }, refused("not compiled in"));
  EXPECT_THAT([] { names("kinds", {"tile=16"}); }, refused("no selected benchmark has"));
}

TEST(Plan, AMalformedBenchmarkIsRefusedOnlyWhenSelected) {
  EXPECT_THAT([] { names("uneven"); }, refused("zipped axes have 2 and 3 values"));
  EXPECT_THAT([] { names("vast"); }, refused("4000000 configurations are more than the limit"));
  EXPECT_EQ(names("vast", {"a=1", "b=1,2"}).size(), 2U);
}

}  // namespace
}  // namespace occ
