#include "report/calc.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "occupancy/advice.hpp"
#include "report/json.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

Cell count_cell(std::optional<std::int64_t> count) {
  return number_cell(count ? std::optional(static_cast<double>(*count)) : std::nullopt);
}

std::string target_name(const CalcCase& one) { return one.target ? to_string(*one.target) : ""; }

// The first way to more occupancy, with no more words than a column has room for.
std::string short_gain(const CalcCase& one) {
  const std::vector<Gain> gains = nearest_gains(one.architecture, one.needs);
  if (gains.empty()) return "";
  constexpr std::array units = {"threads", "regs", "B smem", "barriers", "% carveout"};
  std::vector<std::string> changes;
  for (const Change& change : gains.front().changes) {
    changes.push_back(fmt::format("{} {}", change.to, units.at(static_cast<int>(change.knob))));
  }
  return fmt::format("{}: {:.1f}%", join(changes, " + "), 100 * gains.front().fraction);
}

// Numbers have no name, and only the assembler's log has spills.
void drop_missing_columns(Table& table) {
  for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
    const auto missing = [&](const std::vector<Cell>& row) { return is_missing(row[column]); };
    if (!std::ranges::all_of(table.rows, missing)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
  }
}

Table summary(const std::vector<CalcCase>& cases) {
  Table table{.columns = {{"Arch"},
                          {"Threads", true},
                          {"Regs", true},
                          {"Smem", true},
                          {"Spills", true},
                          {"Local", true},
                          {"Blocks", true},
                          {"Warps", true},
                          {"Occupancy", true},
                          {"Limited by"},
                          {"Next gain"},
                          {"Kernel"}}};
  bool refused = false;
  for (const CalcCase& one : cases) {
    const Occupancy got = calculate(one.architecture, one.needs);
    std::string where = one.gpu ? one.gpu->name : compute_capability(one.architecture);
    if (one.target && *one.target != Target{one.architecture.major, one.architecture.minor}) {
      where += fmt::format(" ({})", target_name(one));
    }
    Cell spills = count_cell(one.spill_stores);
    if (one.spill_stores.value_or(0) > 0) spills.tone = Tone::bad;
    Cell fraction = percent_cell(got.fraction);
    if (got.blocks_per_sm == 0) fraction.tone = Tone::bad;
    refused = refused || got.blocks_per_sm == 0;
    table.rows.push_back({{where},
                          count_cell(one.needs.threads),
                          count_cell(one.needs.registers),
                          count_cell(one.needs.smem()),
                          spills,
                          count_cell(one.local_bytes),
                          count_cell(got.blocks_per_sm),
                          count_cell(got.warps_per_sm),
                          fraction,
                          {limiter_names(got.limiters)},
                          {short_gain(one)},
                          one.symbol.empty() ? missing_cell() : Cell{one.name}});
  }
  drop_missing_columns(table);
  const auto note = [&](bool applies, const char* text) {
    if (applies) table.notes.emplace_back(text);
  };
  note(!std::ranges::all_of(cases, &CalcCase::block_given),
       "Threads is the suggested block size; --threads sets your own.");
  note(refused, "A kernel with 0 blocks cannot launch; --details says why.");
  note(!std::ranges::all_of(cases, &CalcCase::linked),
       "Some kernels are not linked yet, and the functions that they call may add registers.");
  note(std::ranges::any_of(cases, &CalcCase::clustered),
       "Kernels with clusters may leave some SMs idle.");
  return table;
}

std::vector<std::pair<std::string, Cell>> csv_fields(const CalcCase& one) {
  const Occupancy got = calculate(one.architecture, one.needs);
  const std::optional<Headroom> room = headroom(one.architecture, one.needs);
  const std::vector<Gain> gains = nearest_gains(one.architecture, one.needs);
  const auto most = [&](auto member) { return room ? count_cell((*room).*member) : Cell{}; };
  std::vector<std::pair<std::string, Cell>> fields = {
      {"name", {one.name}},
      {"arch", {compute_capability(one.architecture)}},
      {"target", {target_name(one)}},
      {"gpu", {one.gpu ? one.gpu->name : ""}},
      {"threads", count_cell(one.needs.threads)},
      {"registers", count_cell(one.needs.registers)},
      {"static_smem", count_cell(one.needs.static_smem)},
      {"dynamic_smem", count_cell(one.needs.smem() - one.needs.static_smem)},
      {"barriers", one.barriers_known ? count_cell(one.needs.barriers) : Cell{}},
      {"local_bytes", count_cell(one.local_bytes)},
      {"spill_stores", count_cell(one.spill_stores)},
      {"spill_loads", count_cell(one.spill_loads)},
      {"theoretical_occupancy", number_cell(got.fraction)},
      {"blocks_per_sm", count_cell(got.blocks_per_sm)},
      {"warps_per_sm", count_cell(got.warps_per_sm)},
      {"limiters", {limiter_names(got.limiters)}},
      {"allocated_registers", count_cell(got.allocation.registers_per_thread)},
      {"allocated_smem", count_cell(got.allocation.smem_per_block)},
      {"most_threads", most(&Headroom::threads)},
      {"most_registers", most(&Headroom::registers)},
      {"most_smem", most(&Headroom::smem)},
      {"suggested_block", one.suggested_block > 0 ? count_cell(one.suggested_block) : Cell{}},
      {"nearest_gain", {gains.empty() ? "" : describe(gains.front())}},
      {"refusal", {got.refusal}}};
  for (const Limiter limiter : all_limiters) {
    const int limit = got.limits[limiter];
    fields.emplace_back(fmt::format("limit_{}", to_string(limiter)),
                        limit == Limits::none ? Cell{} : count_cell(limit));
  }
  return fields;
}

// Row by row, since a table of many thousand kernels is several times the size of its text.
std::string calc_csv(const std::vector<CalcCase>& cases) {
  std::string out;
  for (const CalcCase& one : cases) {
    Table table{.rows = {{}}};
    for (auto& [title, cell] : csv_fields(one)) {
      table.columns.push_back({title});
      table.rows[0].push_back(std::move(cell));
    }
    const std::string text = render(table, Format::csv);
    out.append(text, out.empty() ? 0 : text.find('\n') + 1);
  }
  return out;
}

}  // namespace

std::string render_calc(const std::vector<CalcCase>& cases, Format format, bool details,
                        bool color) {
  if (format == Format::json) return calc_json(cases, details);
  if (format == Format::csv) return calc_csv(cases);
  if (!details) return render(summary(cases), format, color);
  std::string out;
  for (const CalcCase& one : cases)
    out += (out.empty() ? "" : "\n") + calc_details(one, format, color);
  return out;
}

std::string render_known(Format format, bool color) {
  Table table{.columns = {{"Arch"},
                          {"Warps/SM", true},
                          {"Blocks/SM", true},
                          {"Smem KiB/SM", true},
                          {"GPU"},
                          {"SMs", true},
                          {"L2 MiB", true},
                          {"Memory GB", true}}};
  nlohmann::ordered_json document;
  const std::vector<GpuModel> gpus = known_gpus();
  for (const Architecture& architecture : known_architectures()) {
    const std::string arch = compute_capability(architecture);
    const std::vector<Cell> limits = {{arch},
                                      count_cell(architecture.max_warps_per_sm()),
                                      count_cell(architecture.max_blocks_per_sm),
                                      count_cell(architecture.smem_per_sm >> 10)};
    document["architectures"].push_back({{"arch", arch},
                                         {"warps_per_sm", architecture.max_warps_per_sm()},
                                         {"blocks_per_sm", architecture.max_blocks_per_sm},
                                         {"smem_per_sm", architecture.smem_per_sm}});
    const std::size_t before = table.rows.size();
    for (const GpuModel& gpu : gpus) {
      if (gpu.architecture != architecture) continue;
      std::vector<Cell>& row = table.rows.emplace_back(limits);
      row.insert(row.end(), {{gpu.name},
                             count_cell(gpu.sm_count),
                             number_cell(static_cast<double>(gpu.l2_bytes) / (1 << 20), 1),
                             count_cell(gpu.memory_bytes >> 30)});
      document["gpus"].push_back({{"name", gpu.name},
                                  {"arch", arch},
                                  {"sm_count", gpu.sm_count},
                                  {"l2_bytes", gpu.l2_bytes},
                                  {"memory_bytes", gpu.memory_bytes}});
    }
    if (table.rows.size() == before) table.rows.push_back(limits);
  }
  return format == Format::json ? dump_json(document) : render(table, format, color);
}

}  // namespace occ
