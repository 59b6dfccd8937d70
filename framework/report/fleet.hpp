#pragma once

#include <string>

#include "analysis/fleet.hpp"
#include "report/table.hpp"

namespace occ {

// JSON has everything, and CSV a row for each GPU. The other formats show only the ends of long
// lists, unless `everything` is asked for.
std::string render_fleet(const Fleet& fleet, Format format, bool everything = false,
                         bool color = false);

std::string fleet_json(const Fleet& fleet);

Table ranking_table(const FleetGroup& group, bool everything);
// Empty if every benchmark did the same work on both models.
std::string scaling_note(const ModelComparison& comparison);
Table models_table(const Fleet& fleet, const ModelComparison& comparison);
Table tuning_table(const Fleet& fleet, const ModelComparison& comparison, bool everything);

// Its host and its node, unless one is only the other with a domain.
std::string place_of(const FleetGpu& gpu);

std::string evidence_of(const Outlier& outlier);

// "outlier", "failed", "ok" or "unjudged"
std::string verdict_of(const FleetGpu& gpu);

}  // namespace occ
