#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace occ {

// A command's --format json: strict, indented, safe on a terminal, and ending in a line break.
// Numbers that are not finite become null, and no text makes it throw.
inline std::string dump_json(const nlohmann::ordered_json& document) {
  return document.dump(2, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace) +
         '\n';
}

// One element of a document's top-level array, for writing a long one piece by piece.
inline std::string dump_element(const nlohmann::ordered_json& element) {
  std::string indented;
  for (const std::string& line : split(dump_json(element), '\n')) {
    if (!line.empty()) indented.append("\n    ").append(line);
  }
  return indented;
}

inline nlohmann::ordered_json text_or_null(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

template <class Type>
nlohmann::ordered_json or_null(const std::optional<Type>& value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

}  // namespace occ
