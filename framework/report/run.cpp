#include "report/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/fastest.hpp"
#include "base/text.hpp"
#include "report/run_columns.hpp"
#include "results/file.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

using Columns = std::vector<RunColumn>;

bool is_ok(const Configuration* row) { return row->status == Status::ok; }

void append(Columns& columns, const Columns& more) {
  columns.insert(columns.end(), more.begin(), more.end());
}

// Adds the columns that have a figure in some row.
void append_filled(Columns& columns, const Columns& candidates, const Rows& rows) {
  for (const RunColumn& column : candidates) {
    const auto filled = [&](const Configuration* row) { return !is_missing(column.cell(*row)); };
    if (std::ranges::any_of(rows, filled)) columns.push_back(column);
  }
}

Table tabulate(const std::string& title, const Columns& columns, const Rows& rows) {
  Table table{.title = title};
  for (const RunColumn& column : columns) table.columns.push_back({column.title, column.numeric});
  for (const Configuration* row : rows) {
    std::vector<Cell>& cells = table.rows.emplace_back();
    cells.reserve(columns.size());
    for (const RunColumn& column : columns) cells.push_back(column.cell(*row));
  }
  return table;
}

// The notes that every configuration that is ok has.
std::vector<std::string> common_notes(const Rows& rows) {
  std::optional<std::vector<std::string>> common;
  for (const Configuration* row : rows) {
    if (!is_ok(row)) continue;
    const std::vector<std::string> notes = notes_on(*row);
    if (!common) common = notes;
    std::erase_if(*common, [&](const auto& note) { return std::ranges::count(notes, note) == 0; });
    if (common->empty()) break;
  }
  return common.value_or(std::vector<std::string>());
}

// Numbers the notes that hold for only some rows, in order of appearance.
class Footnotes {
 public:
  explicit Footnotes(std::vector<std::string> common) : common_(std::move(common)) {}

  // "(1, 3)"
  std::string marks(const Configuration& configuration) {
    std::vector<std::string> marks;
    for (const std::string& note : notes_on(configuration)) {
      if (std::ranges::count(common_, note) > 0) continue;
      const auto [entry, fresh] = numbers_.emplace(note, lines_.size() + 1);
      if (fresh) lines_.push_back(fmt::format("({}) {}", entry->second, note));
      marks.push_back(std::to_string(entry->second));
    }
    return marks.empty() ? "" : fmt::format("({})", join(marks, ", "));
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> all = lines_;
    all.insert(all.end(), common_.begin(), common_.end());
    return all;
  }

 private:
  std::vector<std::string> common_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> lines_;
};

using IsBest = std::function<bool(const Configuration&)>;

IsBest best_among(const std::vector<Configuration>& configurations) {
  return [first = configurations.data(),
          fastest = fastest_of_problems(configurations)](const Configuration& c) -> bool {
    return fastest[static_cast<std::size_t>(&c - first)];
  };
}

Cell remark_cell(const Configuration& c, bool best, const std::string& marks) {
  Cell cell{.text = best ? "best" : "", .tone = best ? Tone::good : Tone::plain};
  if (c.status != Status::ok) {
    cell = {.text = std::string(to_string(c.status)), .tone = is_fault(c) ? Tone::bad : Tone::dim};
  }
  if (!cell.text.empty() && !marks.empty()) cell.text += ' ';
  cell.text += marks;
  return cell;
}

Table benchmark_table(const Rows& rows, const IsBest& is_best) {
  std::set<AchievedSource> sources;
  for (const Configuration* row : rows) {
    if (row->achieved_source) sources.insert(*row->achieved_source);
  }
  std::string title = rows[0]->benchmark;
  if (sources.size() == 1) {
    title += fmt::format(" (achieved occupancy from {})", to_string(*sources.begin()));
  }

  Columns columns = param_columns(rows);
  append_filled(columns, occupancy_columns(), rows);
  if (sources.size() > 1) {
    const auto achieved = std::ranges::find(columns, "achieved_occupancy", &RunColumn::csv_name);
    columns.insert(achieved + (achieved == columns.end() ? 0 : 1), source_column());
  }
  const std::size_t untimed = columns.size();
  append_filled(columns, runtime_columns(), rows);
  if (columns.size() == untimed) append_filled(columns, resource_columns(), rows);
  append_filled(columns, counter_columns(rows), rows);

  Footnotes footnotes(common_notes(rows));
  columns.push_back({"", "", false, [&](const Configuration& c) {
                       return remark_cell(c, is_best(c), footnotes.marks(c));
                     }});
  Table table = tabulate(title, columns, rows);
  if (std::ranges::all_of(table.rows, [](const auto& row) { return row.back().text.empty(); })) {
    table.columns.pop_back();
    for (std::vector<Cell>& row : table.rows) row.pop_back();
  }
  table.notes = footnotes.lines();
  return table;
}

// Metrics have names too long to stand beside the other columns.
Table metrics_table(Rows rows) {
  const std::string title = rows[0]->benchmark + ": metrics";
  std::erase_if(rows, [](const Configuration* row) { return row->metrics.empty(); });
  Columns columns = param_columns(rows);
  append(columns, metric_columns(rows));
  return tabulate(title, columns, rows);
}

Table kernels_table(const Rows& rows) {
  const Columns params = param_columns(rows);
  Table table = tabulate(rows[0]->benchmark + ": kernels", params, {});
  table.columns.insert(table.columns.end(), {{"share", true},
                                             {"launches", true},
                                             {"theoretical", true},
                                             {"achieved", true},
                                             {"limiter"},
                                             {"kernel"}});
  for (const Configuration* row : rows) {
    if (row->kernels.size() < 2) continue;
    for (const Kernel& kernel : row->kernels) {
      std::vector<Cell>& cells = table.rows.emplace_back();
      for (const RunColumn& param : params) cells.push_back(param.cell(*row));
      cells.insert(
          cells.end(),
          {percent_cell(kernel.time_share),
           number_cell(kernel.launches),
           kernel.warps_per_sm > 0 ? percent_cell(kernel.theoretical_occupancy) : missing_cell(),
           percent_cell(kernel.achieved_occupancy),
           limiters_cell(kernel.limiters),
           {short_kernel_name(kernel.name)}});
    }
  }
  return table;
}

Rows rows_of(const std::vector<Configuration>& configurations) {
  Rows rows;
  rows.reserve(configurations.size());
  for (const Configuration& configuration : configurations) rows.push_back(&configuration);
  return rows;
}

std::vector<Rows> by_benchmark(const Rows& rows) {
  std::vector<Rows> groups;
  std::map<std::string_view, std::size_t> places;
  for (const Configuration* row : rows) {
    const auto [place, fresh] = places.emplace(row->benchmark, groups.size());
    if (fresh) groups.emplace_back();
    groups[place->second].push_back(row);
  }
  return groups;
}

Table csv_table(const std::vector<Configuration>& configurations) {
  const Rows rows = rows_of(configurations);
  const IsBest is_best = best_among(configurations);
  const auto text = [](const char* name, auto text_of) {
    return RunColumn{name, name, false,
                     [text_of](const Configuration& c) { return Cell{std::string(text_of(c))}; }};
  };
  Columns columns = {text("name", [](const auto& c) { return c.name; }),
                     text("benchmark", [](const auto& c) { return c.benchmark; }),
                     text("status", [](const auto& c) { return to_string(c.status); }),
                     text("best", [&](const auto& c) { return is_best(c) ? "true" : "false"; })};
  append(columns, occupancy_columns());
  columns.push_back(source_column());
  append(columns, runtime_columns());
  columns.push_back({"", "runtime_bound_us", true,
                     [](const auto& c) { return duration_cell(runtime_bound_us(c)); }});
  append(columns, resource_columns());
  columns.push_back(text("notes", [](const auto& c) { return join(notes_on(c), " | "); }));

  // Scripts find columns by name, so the fixed ones keep theirs and users' names give way.
  std::set<std::string> taken;
  for (const RunColumn& column : columns) taken.insert(column.csv_name);
  const auto add_own = [&](Columns own, const char* prefix) {
    for (RunColumn& column : own) {
      while (!taken.insert(column.csv_name).second) column.csv_name.insert(0, prefix);
    }
    append(columns, own);
  };
  add_own(param_columns(rows), "param_");
  add_own(counter_columns(rows), "counter_");
  add_own(metric_columns(rows), "metric_");
  for (RunColumn& column : columns) column.title = column.csv_name;
  return tabulate("", columns, rows);
}

}  // namespace

Table heading_table(const RunInfo& run, const DeviceInfo& device) {
  Table heading{.title = fmt::format("{} {} {} (compute capability {}, {} SMs)", run.program,
                                     run.predicted ? "predicted for" : "on", device.name,
                                     compute_capability(device.architecture), device.sm_count)};
  std::vector<std::string> facts = {run.started, run.host};
  if (run.commit) facts.push_back("commit " + run.commit->substr(0, 18));
  if (device.driver_version) facts.push_back("driver " + *device.driver_version);
  if (device.mig_profile) facts.push_back("MIG " + *device.mig_profile);
  if (!run.predicted) facts.push_back(fmt::format("{} cache", to_string(run.settings.cache)));
  std::erase(facts, "");
  heading.notes.push_back(join(facts, ", "));
  if (run.predicted)
    heading.notes.emplace_back("This is a prediction: nothing was run or measured.");
  if (!run.complete) {
    heading.notes.emplace_back("This run is incomplete; run it again with --resume to finish it.");
  }
  return heading;
}

std::string run_heading(const RunInfo& run, const DeviceInfo& device) {
  return render(heading_table(run, device), Format::table);
}

std::vector<Table> run_tables(const std::vector<Configuration>& configurations, bool mark_best) {
  const Rows all = rows_of(configurations);
  const std::vector<Rows> benchmarks = by_benchmark(all);
  const IsBest is_best = mark_best ? best_among(configurations) : [](auto&) { return false; };
  Table closing;
  if (benchmarks.size() > 1) closing.notes = common_notes(all);

  std::vector<Table> tables;
  for (const Rows& rows : benchmarks) {
    tables.push_back(benchmark_table(rows, is_best));
    for (const std::string& note : closing.notes) std::erase(tables.back().notes, note);
    tables.push_back(metrics_table(rows));
    tables.push_back(kernels_table(rows));
  }
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  if (!closing.notes.empty()) tables.push_back(closing);
  return tables;
}

std::string render_run(const Result& result, Format format, bool color) {
  if (format == Format::json) return to_json_text(result);
  if (format == Format::csv) return render(csv_table(result.configurations), format);
  std::string text = render(heading_table(result.run, result.device), format, color);
  for (const Table& table : run_tables(result.configurations)) {
    text += '\n';
    text += render(table, format, color);
  }
  return text;
}

bool has_finding(const Result& result) {
  return !result.run.complete || std::ranges::any_of(result.configurations, is_fault);
}

}  // namespace occ
