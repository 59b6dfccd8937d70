#include "report/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "report/escape.hpp"
#include "report/explain_json.hpp"
#include "report/explain_pictures.hpp"
#include "report/run.hpp"
#include "report/run_columns.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t label_width = 14;
constexpr std::size_t most_caps = 5;  // a library call may launch hundreds of kernels
constexpr double minor_share = 0.02;  // a smaller cause gets its figure and no sentence

// With several kernels, a sentence has to say which one it is about.
std::string about(const Configuration& c, std::optional<std::size_t> index,
                  const std::string& text) {
  if (!index || c.kernels.size() < 2) return text;
  const Kernel& kernel = c.kernels[*index];
  const std::string share =
      kernel.time_share ? fmt::format(" ({} of the time)", in_percent(*kernel.time_share)) : "";
  return fmt::format("{}{}: {}", short_kernel_name(kernel.name), share, text);
}

std::vector<std::string> cap_paragraphs(const Configuration& c, const Explanation& explanation) {
  std::vector<std::string> paragraphs;
  for (const Cap& cap : explanation.caps) {
    if (paragraphs.size() == most_caps && explanation.caps.size() > most_caps + 1) {
      paragraphs.push_back(fmt::format("--format json has the {} other kernels.",
                                       explanation.caps.size() - most_caps));
      break;
    }
    paragraphs.push_back(about(c, cap.kernel, cap.text));
  }
  return paragraphs;
}

std::vector<std::string> gap_paragraphs(const Configuration& c, const Explanation& explanation) {
  std::vector<std::string> paragraphs;
  std::vector<std::string> minor;
  for (const GapShare& part : explanation.gap) {
    std::string cause = cause_name(part.cause);
    if (std::abs(part.share) < minor_share) {
      minor.push_back(fmt::format("{:.1f} points, {}", 100 * part.share, cause));
      continue;
    }
    if (part.kernel && c.kernels.size() > 1) {
      cause += ", above all in " + short_kernel_name(c.kernels[*part.kernel].name);
    }
    paragraphs.push_back(fmt::format("{:.1f} points, {}.{}{}", 100 * part.share, cause,
                                     part.text.empty() ? "" : " ", part.text));
  }
  if (!minor.empty()) paragraphs.push_back(join(minor, "; ") + '.');
  if (paragraphs.empty() && c.gap_causes) paragraphs.emplace_back("None to speak of.");
  return paragraphs;
}

std::vector<std::string> advice_paragraphs(const Configuration& c, const Explanation& explanation) {
  std::vector<std::string> paragraphs;
  paragraphs.reserve(explanation.advice.size());
  for (const Advice& advice : explanation.advice) {
    paragraphs.push_back(about(c, advice.kernel, advice.text));
  }
  return paragraphs;
}

std::string slowest_blocks(const ProbeDetail& probe, const Explanation& explanation) {
  if (explanation.blocks.empty()) return "";
  // Among blocks that are much alike, which ones are slowest is chance.
  if (probe.slowest_blocks.front().duration_us < 2 * probe.median_block_us)
    return explanation.blocks;
  std::vector<std::string> blocks;
  for (const BlockTime& block : probe.slowest_blocks) {
    const auto [x, y, z] = block.index;
    blocks.push_back(
        fmt::format("{} on SM {} ({})",
                    y == 0 && z == 0 ? std::to_string(x) : fmt::format("({}, {}, {})", x, y, z),
                    block.sm, in_time(block.duration_us)));
  }
  return fmt::format("{} By index: {}.", explanation.blocks, join(blocks, ", "));
}

// `lead` begins the first line, and the others hang below the text.
std::string wrapped(std::string lead, const std::string& paragraph) {
  const std::size_t margin = display_width(lead);
  std::string out = std::move(lead);
  std::size_t used = margin;
  for (const std::string& word : split(terminal_text(paragraph), ' ')) {
    const std::size_t width = display_width(word);
    if (used > margin && used + 1 + width > page_width) {
      out += '\n' + std::string(margin, ' ');
      used = margin;
    }
    const bool first = used == margin;
    out += first ? word : ' ' + word;
    used += width + (first ? 0 : 1);
  }
  return out + '\n';
}

std::string for_terminal(const Passage& passage) {
  std::string out;
  for (const std::string& paragraph : passage.paragraphs) {
    out += wrapped(fmt::format("  {:<{}}{}", out.empty() ? passage.label : "", label_width - 2,
                               passage.paragraphs.size() > 1 ? "- " : ""),
                   paragraph);
  }
  for (const std::string& line : split(passage.picture, '\n')) {
    if (!line.empty()) out += std::string(label_width, ' ') + line + '\n';
  }
  return out;
}

std::string for_markdown(const Passage& passage) {
  std::string out = fmt::format("\n**{}.**", passage.label);
  if (passage.paragraphs.size() == 1) {
    out += ' ' + markdown_text(passage.paragraphs[0]) + '\n';
  } else {
    out += "\n\n";
    for (const std::string& text : passage.paragraphs)
      out += "- " + markdown_paragraph(text) + '\n';
  }
  return passage.picture.empty() ? out : out + "\n```text\n" + passage.picture + "```\n";
}

std::string prose(const Configuration& c, const Explanation& explanation, Format format,
                  bool color) {
  std::string out = '\n' + render({.title = c.name}, format, color);
  for (const Passage& passage : explanation_passages(c, explanation)) {
    out += format == Format::markdown ? for_markdown(passage) : for_terminal(passage);
  }
  return out;
}

// The titles, and the row of one configuration.
Table csv_table(const Configuration& c, const Explanation& explanation) {
  Table table{.rows = {{}}};
  const auto add = [&](std::string_view title, Cell cell) {
    table.columns.push_back({std::string(title)});
    table.rows[0].push_back(std::move(cell));
  };
  add("name", {c.name});
  add("status", {std::string(to_string(c.status))});
  add("outlook", {std::string(to_string(explanation.outlook))});
  add("theoretical_occupancy", number_cell(c.theoretical_occupancy));
  add("achieved_occupancy", number_cell(c.achieved_occupancy));
  add("runtime_us", number_cell(c.runtime_us));
  for (const GapCause cause : all_gap_causes) {
    add(to_string(cause), c.gap_causes ? number_cell(share_of(*c.gap_causes, cause)) : Cell{});
  }
  add("idle_sms", c.achieved ? number_cell(c.achieved->idle_sms) : Cell{});
  add("dram_share", number_cell(explanation.dram_share));
  const std::optional<ResidencyReading>& residency = explanation.residency;
  add("knee_blocks_per_sm", residency ? number_cell(residency->knee_blocks) : Cell{});
  add("still_falling", {!residency ? "" : residency->still_falling ? "true" : "false"});
  add("control_cost", residency ? number_cell(residency->control_cost) : Cell{});
  add("cap", {join(cap_paragraphs(c, explanation), " | ")});
  add("advice", {join(advice_paragraphs(c, explanation), " | ")});
  add("leave_alone", {join(explanation.leave_alone, " | ")});
  add("notes", {join(notes_on(c), " | ")});
  return table;
}

}  // namespace

std::vector<Passage> explanation_passages(const Configuration& c, const Explanation& explanation) {
  std::vector<Passage> passages;
  const auto add = [&](const char* label, std::vector<std::string> paragraphs,
                       std::string picture = "") {
    std::erase(paragraphs, "");
    if (!paragraphs.empty()) passages.push_back({label, std::move(paragraphs), std::move(picture)});
  };
  if (c.status == Status::ok) add("Figures", {explanation.summary});
  add("Ceiling", cap_paragraphs(c, explanation));
  add("Gap", gap_paragraphs(c, explanation));
  add("Idle SMs", {explanation.idle});
  if (explanation.residency) {
    add("Residency", {join(explanation.residency->sentences, " ")},
        residency_picture(c.residency, *explanation.residency));
  }
  if (!explanation.timeline.empty()) {
    add("Timeline", {explanation.timeline}, timeline_picture(*c.timeline));
  }
  if (c.probe && c.status == Status::ok) {
    if (std::string picture = sm_picture(*c.probe); !picture.empty()) {
      add("By SM", {"Occupancy from start to end; the SMs that are busy longest come first."},
          std::move(picture));
    }
    add("Blocks", {slowest_blocks(*c.probe, explanation)});
  }
  add("Try", advice_paragraphs(c, explanation));
  const std::string against = join(explanation.leave_alone, " ");
  if (explanation.advice.empty()) {
    add("Leave it", {against});
    if (against.empty() && c.gap_causes) add("Try", {"No change of the launch stands out."});
  } else if (!against.empty()) {
    add("Caution", {"Do not raise occupancy for its own sake. " + against});
  }
  add("Next", {explanation.next_step});
  std::vector<std::string> notes = notes_on(c);
  if (explanation.predicted &&
      c.status == Status::ok) {  // the heading says why nothing is measured
    std::erase_if(notes,
                  [&](const std::string& note) { return note.ends_with(": " + c.runtime_reason); });
  }
  add("Notes", std::move(notes));
  return passages;
}

void render_explanations(const Result& result, const std::vector<std::size_t>& chosen,
                         Format format, bool color,
                         const std::function<void(std::string_view)>& write) {
  const std::string titles = render({.columns = csv_table({}, {}).columns}, Format::csv);
  write(format == Format::json  ? explain_json_opening(result)
        : format == Format::csv ? titles
                                : render(heading_table(result.run, result.device), format, color));
  const Explainer explainer(result);
  for (const std::size_t& index : chosen) {
    const Configuration& c = result.configurations[index];
    const Explanation explanation = explainer.explain(index);
    if (format == Format::json) {
      write((&index == chosen.data() ? "" : ",") + explain_json_entry(c, explanation));
    } else if (format == Format::csv) {
      write(render(csv_table(c, explanation), format).substr(titles.size()));
    } else {
      write(prose(c, explanation, format, color));
    }
  }
  if (format == Format::json) write(explain_json_closing);
}

}  // namespace occ
