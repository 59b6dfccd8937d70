#pragma once

#include <string>
#include <vector>

#include "analysis/compare.hpp"
#include "report/table.hpp"

namespace occ {

struct ComparisonStyle {
  Format format = Format::table;
  bool all = false;  // list what is the same too; CSV and JSON always do
  bool color = false;
};

std::string render_comparison(const Comparison& comparison, const ComparisonStyle& style);
std::string comparison_json(const Comparison& comparison);

// A test case for each configuration: a regression fails, and an obstacle is an error.
std::string comparison_junit(const Comparison& comparison);

// Titled with the outcome, and with a row for each of the entries.
Table comparison_table(const Comparison& comparison, const std::vector<const Compared*>& entries);

// By verdict, and the largest change first.
void rank_by_change(std::vector<const Compared*>& entries);

Tone tone_of(Verdict verdict);

// "3 runs of 4f2a9c1 on NVIDIA H200 (132 SMs)"
std::string describe(const SideSummary& side);

// "2 regressed, 1 added, 61 same"
std::string verdict_counts(const Comparison& comparison);

// Findings, causes and the remedy in one line.
std::string explanation(const Compared& entry);

}  // namespace occ
