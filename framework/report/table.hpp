#pragma once

#include <optional>
#include <string>
#include <vector>

namespace occ {

enum class Format { table, json, csv, markdown };

enum class Tone { plain, good, bad, dim };

// Text is escaped for each format. CSV takes `number` where there is one, in full precision,
// and leaves the field empty if that is NaN.
struct Cell {
  std::string text;
  std::optional<double> number;
  Tone tone = Tone::plain;
};

struct Column {
  std::string title;
  bool numeric = false;  // aligned to the right
};

struct Table {
  std::string title;  // left out of CSV, as are the notes
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  std::vector<std::string> notes;  // sentences below the table
};

// For every format but JSON, whose shape is each command's own.
std::string render(const Table& table, Format format, bool color = false);

// Whether standard output is a terminal and NO_COLOR is unset.
bool stdout_has_color();

// A missing figure gives a dash, which CSV leaves empty.
Cell missing_cell();
bool is_missing(const Cell& cell);
Cell percent_cell(std::optional<double> fraction);  // "62.5%"
Cell duration_cell(std::optional<double> us);       // "4.21 us", "1.30 ms"
Cell bound_cell(double us);  // "< 0.05 us"; it is no runtime, so CSV leaves it empty
Cell number_cell(std::optional<double> value, int decimals = 0);

}  // namespace occ
