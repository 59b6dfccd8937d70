#include <fmt/format.h>

#include <algorithm>

#include "analysis/wording.hpp"
#include "occupancy/advice.hpp"
#include "report/calc.hpp"
#include "report/plot.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

std::string heading(const CalcCase& one) {
  std::string text = fmt::format("{} on ", one.name);
  const std::string arch = compute_capability(one.architecture);
  text += one.gpu ? fmt::format("{} ({})", one.gpu->name, arch) : arch;
  if (one.target) text += ", built for " + to_string(*one.target);
  return text;
}

std::string verdict(const CalcCase& one, const Occupancy& got) {
  if (got.blocks_per_sm == 0) return fmt::format("Cannot launch: {}.", got.refusal);
  return fmt::format("Occupancy {:.1f}%: {} and {} of {} warps per SM, limited by {}.",
                     100 * got.fraction, count_of(got.blocks_per_sm, "block"), got.warps_per_sm,
                     one.architecture.max_warps_per_sm(), limiter_names(got.limiters));
}

std::vector<std::vector<Cell>> resource_rows(const CalcCase& one, const Occupancy& got) {
  const Allocation& given = got.allocation;
  const std::optional<Headroom> room = headroom(one.architecture, one.needs);
  const auto most = [&](auto member, const char* unit) {
    return room ? fmt::format("{}{}", (*room).*member, unit) : "";
  };
  std::vector<std::vector<Cell>> rows;
  const auto add = [&](Limiter limiter, const std::string& asked, const std::string& allocated,
                       const std::string& up_to) {
    const int limit = got.limits[limiter];
    const Tone tone = limit == got.blocks_per_sm && got.fraction < 1 ? Tone::bad : Tone::plain;
    rows.push_back({{.text = std::string(to_string(limiter)), .tone = tone},
                    {asked},
                    {allocated},
                    {.text = limit == Limits::none ? "any" : std::to_string(limit), .tone = tone},
                    {up_to}});
  };
  add(Limiter::registers, fmt::format("{} a thread", one.needs.registers),
      fmt::format("{} a thread, {} a block", given.registers_per_thread, given.registers_per_block),
      most(&Headroom::registers, " a thread"));
  add(Limiter::shared_memory, fmt::format("{} bytes", one.needs.smem()),
      fmt::format("{} of {} bytes", given.smem_per_block, given.smem_per_sm),
      most(&Headroom::smem, " bytes"));
  add(Limiter::warps, fmt::format("{} threads", one.needs.threads),
      fmt::format("{} of {} warps", given.warps, one.architecture.max_warps_per_sm()),
      most(&Headroom::threads, " threads"));
  add(Limiter::blocks, "", "", "");
  add(Limiter::barriers,
      fmt::format("{}{}", one.needs.barriers, one.barriers_known ? "" : ", assumed"), "",
      most(&Headroom::barriers, ""));
  return rows;
}

std::vector<std::string> remarks(const CalcCase& one, const Occupancy& got) {
  std::vector<std::string> notes;
  const auto note = [&](bool applies, const std::string& text) {
    if (applies) notes.push_back(text);
  };
  const char* lead = "Gain with";
  for (const Gain& gain : nearest_gains(one.architecture, one.needs)) {
    notes.push_back(fmt::format("{} {}.", lead, describe(gain)));
    lead = "Or with";
  }
  if (one.suggested_block > 0) {
    const Occupancy best =
        calculate(one.architecture, with(one.needs, Knob::threads, one.suggested_block));
    notes.push_back(fmt::format("Suggested block size: {} ({:.1f}%){}.", one.suggested_block,
                                100 * best.fraction,
                                one.block_given ? "" : ", used above; --threads sets your own"));
  }
  note(one.gpu && got.blocks_per_sm > 0,
       fmt::format("A full wave is {} blocks.",
                   one.gpu ? one.gpu->sm_count * got.blocks_per_sm : 0));
  note(one.spill_stores.value_or(0) > 0,
       fmt::format("Spills: {} bytes stored and {} loaded.", one.spill_stores.value_or(0),
                   one.spill_loads.value_or(0)));
  note(one.local_bytes.value_or(0) > 0,
       fmt::format("Local memory: {} bytes a thread.", one.local_bytes.value_or(0)));
  note(
      got.allocation.opt_in && got.blocks_per_sm > 0,
      "Above 48 KiB, make it dynamic and opt in with cudaFuncAttributeMaxDynamicSharedMemorySize.");
  note(one.needs.caching != GlobalCaching::off,
       got.allocation.partitioned_caching
           ? "Partitioned global caching is on: a block lives in half an SM."
           : "Partitioned global caching is off: this architecture or this block does not allow "
             "it.");
  note(!one.linked, "The kernel is not linked yet; the functions that it calls may add registers.");
  note(one.clustered, "The kernel runs in clusters, which may leave some SMs idle.");
  return notes;
}

Plot plot_of(const Curve& curve, double fraction) {
  constexpr std::int64_t columns = 64;
  const bool smem = curve.knob == Knob::shared_memory;
  const std::int64_t last = curve.steps.back().up_to;
  const std::int64_t per_column = (last + columns - 1) / columns;
  const auto column_of = [&](std::int64_t value) {
    return static_cast<std::size_t>(std::max<std::int64_t>(value - 1, 0) / per_column);
  };
  Plot plot{.title = smem                          ? "Against shared memory per block (KiB)"
                     : curve.knob == Knob::threads ? "Against threads per block"
                                                   : "Against registers per thread"};
  for (std::int64_t column = 1; column <= columns; ++column) {
    plot.fractions.push_back(curve.at(std::min(column * per_column, last)));
  }
  const std::int64_t step = smem ? (last > 102400 ? 32768 : 16384) : (last + 7) / 8;
  for (std::int64_t value = step; value <= last; value += step) {
    plot.ticks.push_back({column_of(value), std::to_string(smem ? value >> 10 : value)});
  }
  if (curve.current <= last) {
    plot.fractions.at(column_of(curve.current)) = fraction;
    plot.mark = {column_of(curve.current),
                 fmt::format("{}{}", curve.current, smem ? " bytes" : "")};
  }
  return plot;
}

}  // namespace

std::string calc_details(const CalcCase& one, Format format, bool color) {
  const Occupancy got = calculate(one.architecture, one.needs);
  std::string out = render({.title = heading(one), .notes = {verdict(one, got)}}, format, color);
  out += '\n';
  out += render({.columns = {{"Resource"},
                             {"Asked"},
                             {"Allocated"},
                             {"Blocks allowed", true},
                             {"No block lost up to"}},
                 .rows = resource_rows(one, got)},
                format, color);
  out += '\n' + render(Table{.notes = remarks(one, got)}, format, color);
  for (const Curve& curve : occupancy_curves(one.architecture, one.needs)) {
    const std::string plot = render(plot_of(curve, got.fraction));
    out += format == Format::markdown ? "\n```text\n" + plot + "```\n" : '\n' + plot;
  }
  return out;
}

}  // namespace occ
