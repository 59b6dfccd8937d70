#include <array>

#include "analysis/fastest.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "report/html_run_parts.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

constexpr std::size_t most_marked = 64;    // points of a line that get a mark each
constexpr std::size_t most_columns = 128;  // bars and hover zones
constexpr std::size_t most_pale_lines = 30;
constexpr std::size_t most_named_rows = 24;

constexpr std::array part_inks = {Ink::sky,    Ink::orange, Ink::green,
                                  Ink::yellow, Ink::navy,   Ink::text};

struct PointMarks {
  Layer suggested{Form::diamonds, Ink::text, "API's suggestion"};
  Layer best = best_layer();

  void add(const SweepPoint& point, Spot spot) {
    if (point.suggested) suggested.spots.push_back(spot);
    if (point.best) best.spots.push_back(spot);
  }
  void draw_on(Chart& chart) const { chart.layers.insert(chart.layers.end(), {suggested, best}); }
};

double x_of(const SweepPoint& point) { return static_cast<double>(point.place); }

Chart along_axis(const Sweep& sweep, const SweepLine& line, std::string title, ChartAxis y) {
  Chart chart{.title = std::move(title),
              .note = line.tuned,
              .x = {.title = sweep.axis, .labels = sweep.places},
              .y = std::move(y)};
  if (line.points.size() > most_columns) return chart;
  for (const SweepPoint& point : line.points) {
    chart.zones.push_back({column_at(x_of(point)), point_text(point)});
  }
  return chart;
}

// Numbers are joined by a line; names have no order, so theirs are not.
void add_series(Chart& chart, Layer marks, bool joined) {
  if (joined) chart.layers.push_back({Form::line, marks.ink, "", marks.spots});
  if (joined && marks.spots.size() > most_marked) {
    chart.layers.back().label = marks.label;
  } else {
    chart.layers.push_back(std::move(marks));
  }
}

Chart occupancy_chart(const Sweep& sweep, const SweepLine& line) {
  Chart chart = along_axis(sweep, line, "Occupancy", occupancy_axis());
  Layer theoretical{sweep.numeric ? Form::line : Form::boxes, sweep.numeric ? Ink::grey : Ink::pale,
                    "theoretical"};
  Layer achieved{sweep.numeric ? Form::dots : Form::boxes, Ink::blue, "achieved"};
  Layer faults{Form::crosses, Ink::red, "no result"};
  PointMarks marks;
  for (const SweepPoint& point : line.points) {
    const Configuration& c = *point.configuration;
    const double x = x_of(point);
    const double ceiling = c.status == Status::ok ? c.theoretical_occupancy.value_or(NAN) : NAN;
    if (sweep.numeric) {  // as a stair, so that a value between two missing ones shows
      theoretical.spots.insert(theoretical.spots.end(), {{x - 0.5, ceiling}, {x + 0.5, ceiling}});
    } else {
      theoretical.boxes.push_back(bar_at(x, 0, ceiling));
      achieved.boxes.push_back({{x - 0.2, 0}, {x + 0.2, c.achieved_occupancy.value_or(NAN)}});
    }
    achieved.spots.push_back({x, c.achieved_occupancy.value_or(NAN)});
    if (c.status != Status::ok) faults.spots.push_back({x, 0});
    marks.add(point, {x, c.achieved_occupancy.value_or(ceiling)});
  }
  chart.layers.push_back(std::move(theoretical));
  add_series(chart, std::move(achieved), sweep.numeric);
  chart.layers.push_back(std::move(faults));
  marks.draw_on(chart);
  return chart;
}

Chart runtime_chart(const Sweep& sweep, const SweepPanel& panel) {
  const SweepLine& lead = panel.lines[panel.lead];
  Chart chart = along_axis(sweep, lead, "Runtime", {.unit = Unit::duration, .log = true});
  const bool named = panel.lines.size() <= most_series;
  if (named) chart.note.clear();
  const auto runtimes = [](const SweepLine& line) {
    std::vector<Spot> spots;
    spots.reserve(line.points.size());
    for (const SweepPoint& point : line.points) spots.push_back({x_of(point), point.us});
    return spots;
  };
  if (!named) {
    Layer others{sweep.numeric ? Form::line : Form::dots, Ink::pale, "other tuned values"};
    for (const SweepLine* line : spread(panel.lines, most_pale_lines)) {
      const std::vector<Spot> spots = runtimes(*line);
      others.spots.insert(others.spots.end(), spots.begin(), spots.end());
      others.spots.push_back({NAN, NAN});
    }
    chart.layers.push_back(std::move(others));
  }
  PointMarks marks;
  Span span;
  for (std::size_t i = 0; i < panel.lines.size(); ++i) {
    const SweepLine& line = panel.lines[i];
    if (!named && &line != &lead) continue;
    Layer layer = series_layer(named ? i : 0, line.tuned);
    layer.spots = runtimes(line);
    add_series(chart, std::move(layer), sweep.numeric);
    for (const SweepPoint& point : line.points) {
      span.include(point.us);
      marks.add(point, {x_of(point), point.us});
      if (&line == &lead || line.points.size() > most_marked) continue;
      chart.zones.push_back({occ::point({x_of(point), point.us}), point_text(point)});
    }
  }
  // Or noise alone would fill the chart, and look like a finding.
  chart.y.least = {span.low * 0.98, span.low * 1.08};
  marks.draw_on(chart);
  return chart;
}

Chart gap_chart(const Sweep& sweep, const SweepLine& line) {
  Chart chart = along_axis(sweep, line, "The gap by cause", occupancy_axis());
  chart.layers.push_back({Form::boxes, Ink::pale, "achieved"});
  for (std::size_t i = 0; i < all_gap_causes.size(); ++i) {
    chart.layers.push_back({Form::boxes, part_inks.at(i), cause_name(all_gap_causes.at(i))});
  }
  const std::vector<const SweepPoint*> shown = spread(line.points, most_columns);
  const double half =
      0.4 * static_cast<double>(line.points.size()) / static_cast<double>(shown.size());
  for (const SweepPoint* point : shown) {
    const Configuration& c = *point->configuration;
    if (!c.gap_causes || !c.achieved_occupancy) continue;
    double top = 0;
    const auto stack = [&](std::size_t layer, double share) {
      if (!(share >= 0.002)) return;
      const double x = x_of(*point);
      const double last = static_cast<double>(sweep.places.size()) - 0.5;
      chart.layers[layer].boxes.push_back(
          {{std::max(x - half, -0.5), top}, {std::min(x + half, last), top + share}});
      top += share;
    };
    stack(0, *c.achieved_occupancy);
    for (std::size_t i = 0; i < all_gap_causes.size(); ++i) {
      stack(i + 1, share_of(*c.gap_causes, all_gap_causes.at(i)));
    }
  }
  if (shown.size() < line.points.size()) {
    chart.note += fmt::format(" {} of {} values", shown.size(), line.points.size());
  }
  return chart;
}

// What can be told of launches that were not timed.
std::vector<Chart> launch_charts(const Sweep& sweep, const SweepLine& line) {
  Chart blocks = along_axis(sweep, line, "Blocks per SM, by limiter", {.least = {0, 4}, .step = 1});
  Chart waves = along_axis(sweep, line, "Waves", {.log = true});
  for (std::size_t i = 0; i < all_limiters.size(); ++i) {
    blocks.layers.push_back(
        {Form::boxes, part_inks.at(i), std::string(to_string(all_limiters.at(i)))});
  }
  Layer counts{Form::dots, Ink::blue};
  for (const SweepPoint& point : line.points) {
    const Kernel* kernel = main_kernel(*point.configuration);
    const bool known = kernel != nullptr && kernel->waves > 0;
    counts.spots.push_back({x_of(point), known ? kernel->waves : NAN});
    if (kernel == nullptr) continue;
    double top = 0;
    for (const Limiter limiter : kernel->limiters) {  // those of a tie share the bar
      const double part = kernel->blocks_per_sm / static_cast<double>(kernel->limiters.size());
      blocks.layers.at(static_cast<std::size_t>(limiter))
          .boxes.push_back(bar_at(x_of(point), top, top + part));
      top += part;
    }
  }
  waves.layers.push_back({Form::rules, Ink::text, "the grid fills the GPU once", {{NAN, 1}}});
  add_series(waves, std::move(counts), sweep.numeric);
  return {std::move(blocks), std::move(waves)};
}

}  // namespace

std::vector<Chart> panel_charts(const Sweep& sweep, const SweepPanel& panel) {
  const SweepLine& lead = panel.lines[panel.lead];
  std::vector<Chart> charts = {occupancy_chart(sweep, lead), runtime_chart(sweep, panel),
                               gap_chart(sweep, lead)};
  if (std::ranges::all_of(lead.points,
                          [](const SweepPoint& point) { return std::isnan(point.us); })) {
    std::ranges::move(launch_charts(sweep, lead), std::back_inserter(charts));
  }
  if (sweep.indices.size() == 1) charts.erase(charts.begin() + 1);  // one runtime makes no chart
  if (sweep.numeric || sweep.places.size() > most_named_rows) return charts;
  for (Chart& chart : charts) {
    chart.x.title.clear();
    chart = transposed(std::move(chart));
    chart.height = height_of_rows(sweep.places.size(), 20) - 12;
  }
  return charts;
}

std::string point_text(const SweepPoint& point) {
  const Configuration& c = *point.configuration;
  std::vector<std::string> lines = {c.name};
  if (c.status != Status::ok) lines.push_back(fmt::format("{}: {}", to_string(c.status), c.reason));
  if (!std::isnan(point.us)) {
    lines.push_back((runtime_bound_us(c) ? "under " : "") + in_time(point.us));
    if (point.best) lines.back() += ", the best";
    if (point.over_best > 1)
      lines.back() += ", " + in_percent(point.over_best - 1) + " over the best";
  }
  if (c.theoretical_occupancy) {
    lines.push_back("theoretical " + in_percent(*c.theoretical_occupancy));
    if (c.achieved_occupancy) lines.back() += ", achieved " + in_percent(*c.achieved_occupancy);
  }
  for (const GapCause cause : all_gap_causes) {
    const double share = c.gap_causes ? share_of(*c.gap_causes, cause) : 0;
    if (std::abs(share) >= 0.01) {
      lines.push_back(fmt::format("{}: {:.1f} points", cause_name(cause), 100 * share));
    }
  }
  return join(lines, "\n");
}

Layer series_layer(std::size_t number, std::string label) {
  constexpr std::array<std::pair<Form, Ink>, most_series> styles = {{{Form::dots, Ink::blue},
                                                                     {Form::squares, Ink::orange},
                                                                     {Form::triangles, Ink::green},
                                                                     {Form::crosses, Ink::purple},
                                                                     {Form::rings, Ink::sky}}};
  return {styles.at(number).first, styles.at(number).second, std::move(label)};
}

}  // namespace occ
