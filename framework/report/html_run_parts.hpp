#pragma once

// The parts that the view of a run is put together from.

#include <vector>

#include "analysis/best.hpp"
#include "analysis/explain.hpp"
#include "report/html_page.hpp"
#include "report/html_sweep.hpp"
#include "report/svg_chart.hpp"

namespace occ {

// Occupancy, runtime and the gap along the swept axis; with no runtime, limiters and waves.
std::vector<Chart> panel_charts(const Sweep& sweep, const SweepPanel& panel);

// The whole benchmark at once: runtime against occupancy, and heat maps.
std::vector<Chart> overall_charts(const Sweep& sweep, std::size_t most_zones);

// The calculator's curves, and whatever experiments the configuration recorded.
std::vector<Chart> detail_charts(const Configuration& configuration, const DeviceInfo& device,
                                 const Explanation& explanation);

// What is shown on hover.
std::string point_text(const SweepPoint& point);

// Up to five series that are told apart by ink and by shape.
constexpr std::size_t most_series = 5;
Layer series_layer(std::size_t number, std::string label);
inline Layer best_layer() { return {Form::stars, Ink::red, "best"}; }

// Most important first. A finding's section is the number of its sweep.
std::vector<PageFinding> run_findings(const Result& result, const std::vector<Sweep>& sweeps,
                                      const Choices& choices, const Explainer& explainer);

}  // namespace occ
