#include "report/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t most_markdown_bytes = 60'000;
constexpr std::size_t most_markdown_rows = 100;

Cell figure_cell(const std::optional<Figures>& side, std::optional<double> Figures::* figure) {
  return percent_cell(side ? *side.*figure : std::nullopt);
}

Cell runtime_cell(const std::optional<Figures>& side) {
  if (!side || !side->runtime_us) return missing_cell();
  return side->upper_bound ? bound_cell(*side->runtime_us) : duration_cell(side->runtime_us);
}

Cell share_cell(const Compared& entry, double RuntimeChange::* share) {
  if (!entry.runtime) return missing_cell();
  return {signed_percent(*entry.runtime.*share), *entry.runtime.*share, tone_of(entry.verdict)};
}

std::string headline(const Comparison& comparison) {
  const char* outcome = comparison.count(Verdict::regressed) > 0 ? "Regression"
                        : !comparison.obstacles.empty()          ? "Not a pass"
                        : comparison.different_models            ? "Different GPU models"
                                                                 : "No regression";
  return fmt::format("{}: {}", outcome, verdict_counts(comparison));
}

std::vector<std::string> notes_of(const Comparison& comparison) {
  std::vector<std::string> notes;
  notes.reserve(comparison.obstacles.size());
  for (const std::string& obstacle : comparison.obstacles) {
    notes.push_back("Not a pass: " + obstacle + '.');
  }
  notes.push_back(
      fmt::format("Base: {}. New: {}.", describe(comparison.base), describe(comparison.now)));
  if (comparison.geometric_mean) {
    notes.push_back(fmt::format("Geometric mean of new over base runtime: {:.3f}.",
                                *comparison.geometric_mean));
  }
  if (!comparison.environment.empty()) {
    notes.push_back("Changed between the runs: " + join(comparison.environment, "; ") + '.');
  }
  notes.insert(notes.end(), comparison.notes.begin(), comparison.notes.end());
  return notes;
}

std::vector<const Compared*> to_list(const Comparison& comparison, bool all) {
  std::vector<const Compared*> entries;
  // On a first night everything is new, and only what failed is news.
  const bool first = std::cmp_equal(comparison.count(Verdict::added), comparison.entries.size());
  for (const Compared& entry : comparison.entries) {
    if (first && !all && entry.findings.empty()) continue;
    if (all || entry.verdict != Verdict::same || entry.noteworthy) entries.push_back(&entry);
  }
  if (!comparison.different_models) rank_by_change(entries);
  return entries;
}

std::string fit_for_a_comment(const Comparison& comparison, std::vector<const Compared*> entries) {
  const std::size_t total = entries.size();
  for (std::size_t rows = std::min(total, most_markdown_rows);; rows /= 2) {
    entries.resize(rows);
    Table table = comparison_table(comparison, entries);
    if (rows < total) {
      table.notes.insert(table.notes.begin(),
                         fmt::format("{} more rows are left out; --all lists them.", total - rows));
    }
    std::string text = render(table, Format::markdown);
    if (text.size() <= most_markdown_bytes || rows == 0) return text;
  }
}

Table csv_table(const Comparison& comparison) {
  Table table;
  for (const char* title :
       {"program", "model", "gpu", "name", "verdict", "base_us", "new_us", "change", "change_low",
        "change_high", "base_theoretical_occupancy", "new_theoretical_occupancy",
        "base_achieved_occupancy", "new_achieved_occupancy", "why"}) {
    table.columns.push_back({title});
  }
  for (const Compared& entry : comparison.entries) {
    table.rows.push_back({{entry.program},
                          {entry.model},
                          {entry.gpu},
                          {entry.name},
                          {std::string(to_string(entry.verdict))},
                          runtime_cell(entry.base),
                          runtime_cell(entry.now),
                          share_cell(entry, &RuntimeChange::share),
                          share_cell(entry, &RuntimeChange::low),
                          share_cell(entry, &RuntimeChange::high),
                          figure_cell(entry.base, &Figures::theoretical_occupancy),
                          figure_cell(entry.now, &Figures::theoretical_occupancy),
                          figure_cell(entry.base, &Figures::achieved_occupancy),
                          figure_cell(entry.now, &Figures::achieved_occupancy),
                          {explanation(entry)}});
  }
  return table;
}

}  // namespace

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::regressed) return Tone::bad;
  return verdict == Verdict::improved ? Tone::good : Tone::plain;
}

std::string describe(const SideSummary& side) {
  if (side.runs == 0) return "no runs";
  const std::string last = side.labels.size() > 1 ? " to " + side.labels.back() : "";
  return fmt::format("{} of {}{} on {}", count_of(side.runs, "run"), side.labels.front(), last,
                     join(side.models, ", "));
}

void rank_by_change(std::vector<const Compared*>& entries) {
  std::ranges::stable_sort(entries, {}, [](const Compared* entry) {
    const bool moved = entry->runtime && entry->verdict != Verdict::same;
    return std::pair(entry->verdict, moved ? -std::abs(entry->runtime->share) : 0);
  });
}

Table comparison_table(const Comparison& comparison, const std::vector<const Compared*>& entries) {
  Table table{.title = headline(comparison), .notes = notes_of(comparison)};
  if (entries.empty()) return table;
  // A column that tells configurations of one name apart is shown only where it does.
  std::vector<std::string Compared::*> places;
  table.columns = {{"verdict"}};
  for (const auto& [title, field] :
       {std::pair("program", &Compared::program), std::pair("model", &Compared::model),
        std::pair("GPU", &Compared::gpu)}) {
    const auto differs = [&, own = field](const Compared& entry) {
      return entry.*own != comparison.entries.front().*own;
    };
    if (field == &Compared::model && comparison.different_models) continue;
    if (std::ranges::none_of(comparison.entries, differs)) continue;
    places.push_back(field);
    table.columns.push_back({title});
  }
  table.columns.insert(table.columns.end(), {{"configuration"},
                                             {"base", true},
                                             {"new", true},
                                             {"change", true},
                                             {"99% interval", true},
                                             {"why"}});
  for (const Compared* entry : entries) {
    std::vector<Cell>& row = table.rows.emplace_back();
    row.push_back(
        {.text = std::string(to_string(entry->verdict)), .tone = tone_of(entry->verdict)});
    for (const auto field : places) row.push_back({entry->*field});
    const auto& change = entry->runtime;
    row.insert(row.end(),
               {{entry->name},
                runtime_cell(entry->base),
                runtime_cell(entry->now),
                share_cell(*entry, &RuntimeChange::share),
                change ? Cell{signed_percent(change->low) + " to " + signed_percent(change->high)}
                       : missing_cell(),
                {explanation(*entry)}});
  }
  return table;
}

std::string render_comparison(const Comparison& comparison, const ComparisonStyle& style) {
  if (style.format == Format::json) return comparison_json(comparison);
  if (style.format == Format::csv) return render(csv_table(comparison), Format::csv);
  const auto entries = to_list(comparison, style.all || comparison.different_models);
  if (style.format == Format::markdown && !style.all) return fit_for_a_comment(comparison, entries);
  return render(comparison_table(comparison, entries), style.format, style.color);
}

std::string verdict_counts(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Verdict verdict : all_verdicts) {
    const int count = comparison.count(verdict);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, to_string(verdict)));
  }
  return counts.empty() ? "no configurations" : join(counts, ", ");
}

std::string explanation(const Compared& entry) {
  std::vector<std::string> phrases = entry.findings;
  phrases.insert(phrases.end(), entry.causes.begin(), entry.causes.end());
  if (!entry.remedy.empty()) phrases.push_back(entry.remedy);
  return join(phrases, "; ");
}

}  // namespace occ
