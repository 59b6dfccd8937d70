#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/error.hpp"
#include "report/best.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

constexpr std::string_view opening =
    R"(// Written by `occbench best`; run that again rather than edit this. Needs C++17.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif

)";

constexpr std::string_view types = R"(
// A number is in `real`, and in `integer` too if it is whole. Anything else is in `text`.
struct Value {
  long long integer = 0;
  double real = 0;
  std::string_view text;
  bool is_text = false;

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  constexpr Value(T value)
      : integer(static_cast<long long>(value)), real(static_cast<double>(value)) {}
  constexpr Value(double value)
      : integer(value > -9e18 && value < 9e18 ? static_cast<long long>(value) : 0), real(value) {}
  template <class T, std::enable_if_t<std::is_convertible_v<T, std::string_view>, int> = 0>
  constexpr Value(const T& value) : text(value), is_text(true) {}

  constexpr bool operator==(const Value& other) const {
    return is_text == other.is_text && integer == other.integer && real == other.real &&
           text == other.text;
  }
};

struct Param {
  std::string_view name;
  Value value;
};

// The fastest values for one problem on one model of GPU.
struct Entry {
  std::string_view gpu;
  int sm_count;
  std::string_view benchmark;
  const Param* params;  // the problem's, then the tuned ones
  std::size_t problem_count;
  std::size_t tuned_count;
  int block_size;  // threads per block of the kernel that takes most time; 0 if not known

  // Null if no tuned value has that name.
  constexpr const Value* tuned(std::string_view name) const {
    for (std::size_t i = problem_count; i < problem_count + tuned_count; ++i) {
      if (params[i].name == name) return &params[i].value;
    }
    return nullptr;
  }
};
)";

constexpr std::string_view lookup = R"(
// Null for a GPU or a problem that was not measured. `gpu` and `sm_count` are cudaDeviceProp's name
// and multiProcessorCount. `problem` has every axis that is not tuned, in any order.
constexpr const Entry* find(std::string_view gpu, int sm_count, std::string_view benchmark,
                            std::initializer_list<Param> problem = {}) {
  for (const Entry& entry : entries) {
    bool same = entry.sm_count == sm_count && entry.problem_count == problem.size() &&
                entry.benchmark == benchmark && entry.gpu == gpu;
    for (std::size_t i = 0; same && i < entry.problem_count; ++i) {
      same = false;
      for (const Param& given : problem) {
        same = same || (given.name == entry.params[i].name && given.value == entry.params[i].value);
      }
    }
    if (same) return &entry;
  }
  return nullptr;
}

#ifdef __CUDA_RUNTIME_H__
// The measured block size for the current device, or else the occupancy API's suggestion. Asking
// for the device's properties is slow, so keep the answer.
template <class Kernel>
cudaError_t block_size(int* threads, Kernel kernel, std::string_view benchmark,
                       std::initializer_list<Param> problem = {}, std::size_t dynamic_smem = 0) {
  int device = 0;
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, device);
  if (status != cudaSuccess) return status;
  const Entry* entry = find(properties.name, properties.multiProcessorCount, benchmark, problem);
  if (entry != nullptr && entry->block_size > 0) {
    *threads = entry->block_size;
    return cudaSuccess;
  }
  int least_grid = 0;
  return cudaOccupancyMaxPotentialBlockSize(&least_grid, threads, kernel, dynamic_smem);
}
#endif
)";

// Octal escapes end after three digits, whatever follows; '?' could begin a trigraph.
std::string literal(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    out += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  out += '"';
  if (text.find('\0') == std::string_view::npos) return out;
  return fmt::format("std::string_view({}, {})", out, text.size());
}

std::string value_literal(const ParamValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return literal(*text);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{:#}", *real);
  const std::int64_t integer = std::get<std::int64_t>(value);
  // A negative literal is a positive one negated, which this one has no room for.
  if (integer == std::numeric_limits<std::int64_t>::min())
    return fmt::format("{} - 1", integer + 1);
  return std::to_string(integer);
}

// The keywords; the macros that GNU dialects define; and what the header's own code names.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq linux typeof unix NULL std ";

bool is_identifier(std::string_view word) {
  const auto digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto allowed = [&](char c) {
    return c == '_' || digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z');
  };
  return !word.empty() && !digit(word[0]) && std::ranges::all_of(word, allowed);
}

void check_namespace(const std::string& name) {
  const auto refusal = [&](const std::string& why) {
    return Error(fmt::format("'{}' is not a C++ namespace{}", name, why),
                 "give one such as app::tuned");
  };
  for (std::size_t from = 0; from <= name.size();) {
    const std::string word = name.substr(from, name.find("::", from) - from);
    if (!is_identifier(word)) throw refusal("");
    if (reserved_words.find(' ' + word + ' ') != std::string_view::npos) {
      throw refusal(fmt::format(" that can be used, since '{}' is reserved", word));
    }
    from += word.size() + 2;
  }
}

void check_distinct(const Choices& choices) {
  std::map<std::tuple<std::string, int, std::string>, std::string> programs;
  for (const Choice& choice : choices.problems) {
    const std::string problem = identity({.benchmark = choice.benchmark, .params = choice.problem});
    const auto [first, fresh] =
        programs.try_emplace({choice.gpu, choice.sm_count, problem}, choice.program);
    if (fresh) continue;
    throw Error(fmt::format("{} and {} both have {}", first->second, choice.program, choice.name),
                "write a header for each program");
  }
}

}  // namespace

std::string best_header(const Choices& choices, const std::string& name_space) {
  check_namespace(name_space);
  check_distinct(choices);
  std::string params;
  std::string entries;
  std::size_t first = 0;
  for (const Choice& choice : choices.problems) {
    params += "   ";
    for (const std::vector<Param>* group : {&choice.problem, &choice.best.tuned}) {
      for (const Param& param : *group) {
        params += fmt::format(" {{{}, {}}},", literal(param.name), value_literal(param.value));
      }
    }
    params += '\n';
    entries +=
        fmt::format("    {{{}, {}, {}, all_params + {}, {}, {}, {}}},\n", literal(choice.gpu),
                    choice.sm_count, literal(choice.benchmark), first, choice.problem.size(),
                    choice.best.tuned.size(), choice.best.threads.value_or(0));
    first += choice.problem.size() + choice.best.tuned.size();
  }
  return fmt::format(
      "{0}namespace {1} {{\n{2}\ninline constexpr Param all_params[] = {{\n{3}}};\n\n"
      "inline constexpr Entry entries[] = {{\n{4}}};\n{5}\n}}  // namespace {1}\n",
      opening, name_space, types, params, entries, lookup);
}

}  // namespace occ
