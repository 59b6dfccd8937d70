#include "occupancy/calculator.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "occupancy/architectures.hpp"

namespace occ {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Occupancy on(std::string_view name, const BlockNeeds& needs) {
  return calculate(find_architecture(name), needs);
}

TEST(Calculator, NamesTheResourceThatLimits) {
  const Occupancy wide = on("6.1", {.threads = 128, .registers = 48, .static_smem = 4096});
  EXPECT_EQ(wide.fraction, 0.625);
  EXPECT_EQ(wide.warps_per_sm, 40);
  EXPECT_THAT(wide.limiters, ElementsAre(Limiter::registers));
  EXPECT_THAT(wide.limits.blocks, ElementsAre(10, 24, 16, 32, Limits::none));

  const Occupancy narrow = on("6.1", {.threads = 32, .registers = 48});
  EXPECT_EQ(narrow.fraction, 0.5);
  EXPECT_THAT(narrow.limiters, ElementsAre(Limiter::blocks));
}

TEST(Calculator, ListsEveryResourceOfATie) {
  EXPECT_THAT(on("9.0", {.threads = 256, .registers = 32, .static_smem = 27000}).limiters,
              ElementsAre(Limiter::registers, Limiter::shared_memory, Limiter::warps));
}

TEST(Calculator, RoundsAllocationsUp) {
  for (const int registers : {17, 19, 24}) {
    const Allocation given =
        on("9.0", {.threads = 33, .registers = registers, .static_smem = 1}).allocation;
    EXPECT_EQ(given.warps, 2);
    EXPECT_EQ(given.registers_per_thread, 24);
    EXPECT_EQ(given.registers_per_block, 24 * 64);
    EXPECT_EQ(given.smem_per_block, 1024 + 128);
  }
}

TEST(Calculator, BlamesBarriersAloneWhenTheyBind) {
  const BlockNeeds needs{.threads = 128, .registers = 16, .barriers = 16};
  EXPECT_EQ(on("9.0", needs).blocks_per_sm, 4);
  EXPECT_THAT(on("9.0", needs).limiters, ElementsAre(Limiter::barriers));
  EXPECT_EQ(on("10.3", needs).blocks_per_sm, 4);
  EXPECT_EQ(on("12.0", needs).blocks_per_sm, 1);
  EXPECT_EQ(on("8.0", needs).blocks_per_sm, 16);
}

TEST(Calculator, OptsInToLargeSharedMemory) {
  EXPECT_FALSE(on("9.0", {.threads = 32, .dynamic_smem = 49152}).allocation.opt_in);
  const Occupancy largest = on("9.0", {.threads = 32, .dynamic_smem = 232448});
  EXPECT_EQ(largest.blocks_per_sm, 1);
  EXPECT_TRUE(largest.allocation.opt_in);
  EXPECT_EQ(on("9.0", {.threads = 32, .static_smem = 1, .dynamic_smem = 232448}).blocks_per_sm, 0);
  EXPECT_EQ(on("6.1", {.threads = 32, .dynamic_smem = 49153}).blocks_per_sm, 0);
}

TEST(Calculator, FollowsTheCarveoutUnlessABlockNeedsMore) {
  EXPECT_EQ(on("9.0", {.threads = 128, .carveout = 0}).blocks_per_sm, 8);
  EXPECT_EQ(on("9.0", {.threads = 128, .carveout = -1}).blocks_per_sm, 16);
  EXPECT_EQ(on("9.0", {.threads = 128, .carveout = 50}).allocation.smem_per_sm, 132 * 1024);
  const Occupancy large = on("9.0", {.threads = 128, .dynamic_smem = 40000, .carveout = 10});
  EXPECT_EQ(large.allocation.smem_per_sm, 64 * 1024);
  EXPECT_EQ(large.blocks_per_sm, 1);
  EXPECT_EQ(on("3.5", {.threads = 32, .static_smem = 4096, .carveout = 0}).blocks_per_sm, 4);
  EXPECT_EQ(on("3.5", {.threads = 32, .static_smem = 4096, .carveout = 50}).blocks_per_sm, 8);
}

TEST(Calculator, PartitionedCachingHalvesTheSm) {
  BlockNeeds needs{.threads = 640, .registers = 32, .caching = GlobalCaching::on};
  EXPECT_EQ(on("5.2", needs).blocks_per_sm, 2);
  EXPECT_TRUE(on("5.2", needs).allocation.partitioned_caching);
  EXPECT_EQ(on("6.0", needs).blocks_per_sm, 3);

  needs.registers = 64;
  EXPECT_EQ(on("5.2", needs).blocks_per_sm, 1);
  EXPECT_FALSE(on("5.2", needs).allocation.partitioned_caching);
  needs.caching = GlobalCaching::strict;
  EXPECT_THAT(on("5.2", needs).refusal, HasSubstr("32768 that a block can have with partitioned"));
}

TEST(Calculator, SaysWhyNoBlockFits) {
  const auto why = [](const BlockNeeds& needs) { return on("9.0", needs).refusal; };
  EXPECT_EQ(why({.threads = 1024, .registers = 64}), "");
  EXPECT_THAT(why({.threads = 1024, .registers = 65}), HasSubstr("73728 registers"));
  EXPECT_THAT(why({.threads = 32, .registers = 256}), HasSubstr("the 255 that a thread"));
  EXPECT_THAT(why({.threads = 1025}), HasSubstr("1025 threads exceed the 1024"));
  EXPECT_THAT(why({.threads = 257, .max_threads = 256}), HasSubstr("launch bound of 256"));
  EXPECT_THAT(why({.threads = 32, .barriers = 17}), HasSubstr("17 barriers"));
  // An int would hold this as 0.
  EXPECT_THAT(why({.threads = 32, .dynamic_smem = std::int64_t{1} << 32}),
              HasSubstr("4294967296 bytes of shared memory"));
}

TEST(Calculator, DoesNotBlameABoundThatComesFromRegisters) {
  EXPECT_THAT(on("9.0", {.threads = 1024, .registers = 72, .max_threads = 896}).limiters,
              ElementsAre(Limiter::registers));
}

TEST(Calculator, RefusesNonsense) {
  EXPECT_THROW(on("9.0", {.threads = 0}), Error);
  EXPECT_THROW(on("9.0", {.threads = 32, .dynamic_smem = -1}), Error);
  EXPECT_THROW(on("9.0", {.threads = 32, .carveout = 101}), Error);
  Architecture future = find_architecture("9.0");
  future.major = 99;
  EXPECT_THROW(calculate(future, {.threads = 32}), Error);
}

TEST(Calculator, SuggestsTheLargestBlockOfTheBestOccupancy) {
  const Architecture hopper = find_architecture("9.0");
  EXPECT_EQ(suggest_block_size(hopper, {.registers = 32}), 1024);
  EXPECT_EQ(suggest_block_size(hopper, {.registers = 40}), 768);
  EXPECT_EQ(suggest_block_size(hopper, {.registers = 32, .max_threads = 200}), 128);
  EXPECT_EQ(suggest_block_size(hopper, {.registers = 32}, 256), 896);
  EXPECT_EQ(suggest_block_size(hopper, {.dynamic_smem = 1 << 20}), 0);
}

TEST(Architectures, AreFoundByEverySpelling) {
  for (const char* name : {"90", "sm_90", "SM_90a", "compute_90", "H100", "nvidia h100-pcie"}) {
    EXPECT_EQ(find_architecture(name), find_architecture("9.0")) << name;
  }
  EXPECT_EQ(find_architecture("sm_120f").major, 12);
  EXPECT_EQ(find_architecture("sm_101").major, 11);
  for (const char* name : {"", "9", "9.1", "9.00", "sm_80a", "sm_", "-90", "13.0", "H10"}) {
    EXPECT_THROW(find_architecture(name), Error) << name;
  }
}

TEST(Architectures, AgreeWithTheToolkitOnBlocksPerSm) {
  for (const Architecture& architecture : known_architectures()) {
    EXPECT_EQ(calculate(architecture, {.threads = 1}).blocks_per_sm,
              architecture.max_blocks_per_sm);
  }
}

TEST(Gpus, KeepVariantsApart) {
  const GpuModel sxm = find_gpu("h100");
  EXPECT_EQ(sxm.name, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(sxm.sm_count, 132);
  EXPECT_EQ(sxm.l2_bytes, 50 << 20);
  EXPECT_EQ(find_gpu("H100 PCIe").sm_count, 114);
  EXPECT_EQ(find_gpu("rtx4090").name, "NVIDIA GeForce RTX 4090");
  for (const GpuModel& gpu : known_gpus()) EXPECT_EQ(find_gpu(gpu.name).name, gpu.name);
}

TEST(Gpus, AnUnknownOneIsRefusedWithNearNames) {
  EXPECT_THAT([] { find_gpu("RTX 4091"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("'RTX 4091'"), HasSubstr("RTX 4090"))));
  EXPECT_THAT([] { find_gpu("9.0"); }, ThrowsMessage<Error>(HasSubstr("did you mean H100")));
  EXPECT_THAT([] { find_gpu("4090"); }, ThrowsMessage<Error>(HasSubstr("RTX 4090?")));
}

}  // namespace
}  // namespace occ
