#include "report/table.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "report/escape.hpp"

namespace occ {
namespace {

using Escape = std::string (*)(std::string_view);

// A table's text, escaped and measured; the first row holds the titles.
struct Grid {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::size_t> widths;
};

// One long name must not push every other row off the screen.
constexpr std::size_t max_padded_width = 100;

const Cell& cell_at(const std::vector<Cell>& row, std::size_t column) {
  static const Cell blank;
  return column < row.size() ? row[column] : blank;
}

Grid lay_out(const Table& table, Escape escape) {
  Grid grid{.rows = std::vector<std::vector<std::string>>(table.rows.size() + 1),
            .widths = std::vector<std::size_t>(table.columns.size())};
  for (std::size_t r = 0; r < grid.rows.size(); ++r) {
    for (std::size_t c = 0; c < grid.widths.size(); ++c) {
      grid.rows[r].push_back(
          escape(r == 0 ? table.columns[c].title : cell_at(table.rows[r - 1], c).text));
      const std::size_t width = display_width(grid.rows[r].back());
      if (width <= max_padded_width) grid.widths[c] = std::max(grid.widths[c], width);
    }
  }
  return grid;
}

std::string padded(const std::string& shown, std::size_t used, std::size_t width, bool to_right) {
  const std::string padding(width - std::min(width, used), ' ');
  return to_right ? padding + shown : shown + padding;
}

std::string painted(const std::string& text, std::string_view code) {
  return code.empty() || text.empty() ? text : fmt::format("\x1b[{}m{}\x1b[0m", code, text);
}

std::string render_terminal(const Table& table, bool color) {
  constexpr std::array<std::string_view, 4> tone_codes = {"", "32", "31", "2"};
  const std::string_view bold = color ? "1" : "";
  const Grid grid = lay_out(table, terminal_text);
  std::string out;
  if (!table.title.empty()) out += painted(terminal_text(table.title), bold) + '\n';
  for (std::size_t r = 0; r < grid.rows.size() && !table.columns.empty(); ++r) {
    std::string line;
    for (std::size_t c = 0; c < grid.widths.size(); ++c) {
      const std::string& text = grid.rows[r][c];
      const Tone tone = r > 0 && color ? cell_at(table.rows[r - 1], c).tone : Tone::plain;
      const std::string_view code = r == 0 ? bold : tone_codes.at(static_cast<std::size_t>(tone));
      line += padded(painted(text, code), display_width(text), grid.widths[c],
                     table.columns[c].numeric);
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (r > 0 || !line.empty()) out += line + '\n';
  }
  for (const std::string& note : table.notes) out += terminal_text(note) + '\n';
  return out;
}

std::string render_markdown(const Table& table) {
  Grid grid = lay_out(table, markdown_text);
  std::vector<std::string> rule;
  for (std::size_t c = 0; c < grid.widths.size(); ++c) {
    grid.widths[c] = std::max<std::size_t>(grid.widths[c], 3);
    rule.push_back(std::string(grid.widths[c] - 1, '-') + (table.columns[c].numeric ? ':' : '-'));
  }
  grid.rows.insert(grid.rows.begin() + 1, rule);

  std::vector<std::string> blocks;
  if (!table.title.empty()) blocks.push_back("### " + markdown_text(table.title) + '\n');
  if (!table.columns.empty()) {
    std::string& out = blocks.emplace_back();
    for (const std::vector<std::string>& row : grid.rows) {
      for (std::size_t c = 0; c < row.size(); ++c) {
        out += "| ";
        out += padded(row[c], display_width(row[c]), grid.widths[c], table.columns[c].numeric);
        out += ' ';
      }
      out += "|\n";
    }
  }
  for (const std::string& note : table.notes) blocks.push_back(markdown_paragraph(note) + '\n');
  return join(blocks, "\n");
}

std::string csv_field(const Cell& cell) {
  if (cell.number && std::isfinite(*cell.number)) return fmt::format("{}", *cell.number + 0.0);
  if (cell.number || is_missing(cell)) return "";
  return csv_text(cell.text);
}

std::string render_csv(const Table& table) {
  std::string out;
  const auto add_line = [&](const auto& field_of) {
    for (std::size_t c = 0; c < table.columns.size(); ++c) {
      out += field_of(c);
      out += c + 1 < table.columns.size() ? ',' : '\n';
    }
  };
  add_line([&](std::size_t c) { return csv_text(table.columns[c].title); });
  for (const auto& row : table.rows)
    add_line([&](std::size_t c) { return csv_field(cell_at(row, c)); });
  return out;
}

bool is_no_figure(std::optional<double> value) { return !value || !std::isfinite(*value); }

}  // namespace

std::string render(const Table& table, Format format, bool color) {
  switch (format) {
    case Format::table:
      return render_terminal(table, color);
    case Format::markdown:
      return render_markdown(table);
    case Format::csv:
      return render_csv(table);
    case Format::json:
      break;
  }
  throw Error("a table has no JSON form");
}

bool stdout_has_color() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) == 1 && (no_color == nullptr || *no_color == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Cell missing_cell() { return {.text = "-", .tone = Tone::dim}; }

// The tone tells it from a name that is a dash.
bool is_missing(const Cell& cell) { return cell.text == "-" && cell.tone == Tone::dim; }

Cell percent_cell(std::optional<double> fraction) {
  if (is_no_figure(fraction)) return missing_cell();
  return {in_percent(*fraction), fraction};
}

Cell duration_cell(std::optional<double> us) {
  if (is_no_figure(us)) return missing_cell();
  return {in_time(*us), us};
}

Cell bound_cell(double us) {
  return {"< " + in_time(std::ceil(us * 100 - 1e-9) / 100), NAN};  // rounded up, to stay a bound
}

Cell number_cell(std::optional<double> value, int decimals) {
  if (is_no_figure(value)) return missing_cell();
  return {in_decimals(*value, decimals), value};
}

}  // namespace occ
