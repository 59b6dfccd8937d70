#include "binary/instrument.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace occ {
namespace {

// Every register of the probe is written "%~name" here and gets a prefix that no compiler uses.

constexpr std::string_view read_position = R"(
.reg .b32 %~thread, %~threads, %~x, %~w, %~y, %~z, %~n, %~zero;
.reg .b64 %~block, %~d, %~record;
.reg .pred %~wanted;
mov.u32 %~thread, %tid.x;
mov.u32 %~threads, %ntid.x;
mov.u32 %~x, %ctaid.x;
mov.u32 %~zero, 0;)";

// Adds a zero that the assembler cannot see through. Otherwise it would spot that the entry has
// worked out the same values, and keep those in registers all along.
constexpr std::string_view forget_position = R"(
mov.u32 %~zero, %clock_hi;
shr.u32 %~zero, %~zero, 31;
add.u32 %~thread, %~thread, %~zero;
add.u32 %~threads, %~threads, %~zero;
add.u32 %~x, %~x, %~zero;)";

// Each of the next two leaves the block's place in the window in x.
constexpr std::string_view place_flat = R"(
ld.param.u32 %~w, [occbench_probe+8];
sub.u32 %~x, %~x, %~w;
ld.param.u32 %~w, [occbench_probe+16];
setp.lt.u32 %~wanted, %~x, %~w;)";

constexpr std::string_view place_any_shape = R"(
mov.u32 %~y, %tid.y;
mov.u32 %~z, %tid.z;
mov.u32 %~n, %ntid.y;
add.u32 %~z, %~z, %~zero;
mad.lo.u32 %~w, %~z, %~n, %~y;
mad.lo.u32 %~thread, %~w, %~threads, %~thread;
mul.lo.u32 %~threads, %~threads, %~n;
mov.u32 %~n, %ntid.z;
mul.lo.u32 %~threads, %~threads, %~n;
mov.u32 %~y, %ctaid.y;
mov.u32 %~z, %ctaid.z;
mov.u32 %~n, %nctaid.y;
add.u32 %~z, %~z, %~zero;
mad.lo.u32 %~w, %~z, %~n, %~y;
mov.u32 %~n, %nctaid.x;
cvt.u64.u32 %~block, %~x;
mad.wide.u32 %~block, %~w, %~n, %~block;
ld.param.u64 %~d, [occbench_probe+8];
sub.u64 %~block, %~block, %~d;
ld.param.u64 %~d, [occbench_probe+16];
setp.lt.u64 %~wanted, %~block, %~d;
cvt.u32.u64 %~x, %~block;)";

constexpr std::string_view find_record = R"(
add.u32 %~n, %~threads, 31;
shr.u32 %~n, %~n, 5;
shr.u32 %~w, %~thread, 5;
mad.lo.u32 %~w, %~x, %~n, %~w;
ld.param.u64 %~d, [occbench_probe];
mad.wide.u32 %~record, %~w, 16, %~d;)";

constexpr std::string_view read_entry_clock = R"(
.reg .b64 %~entered;
mov.u64 %~entered, %clock64;)";

constexpr std::string_view read_exit_clock = R"(
.reg .b64 %~left;
mov.u64 %~left, %clock64;)";

// Multiples of irrational numbers fall evenly, whatever period the blocks' work has.
constexpr std::string_view hash_block = R"(
.reg .b32 %~hash, %~term;
.reg .pred %~spared;
mov.u32 %~hash, %ctaid.x;
mul.lo.u32 %~hash, %~hash, 0x9E3779B1;)";

constexpr std::string_view hash_other_axes = R"(
mov.u32 %~term, %ctaid.y;
mad.lo.u32 %~hash, %~term, 0x6A09E667, %~hash;
mov.u32 %~term, %ctaid.z;
mad.lo.u32 %~hash, %~term, 0xBB67AE85, %~hash;)";

constexpr std::string_view decide_if_spared = R"(
ld.param.u32 %~term, [occbench_probe+28];
setp.lt.u32 %~spared, %~hash, %~term;)";

constexpr std::string_view leave_if_spared = "\n@%~spared exit;";

// A diverged warp leaves once for each group of its threads. The lowest of each reports, and the
// last report stays.
constexpr std::string_view choose_writer = R"(
activemask.b32 %~n;
mov.u32 %~w, %lanemask_lt;
and.b32 %~w, %~w, %~n;
setp.eq.and.u32 %~wanted, %~w, 0, %~wanted;)";

constexpr std::string_view pack_entry = R"(
mov.u32 %~w, %smid;
cvt.u64.u32 %~d, %~w;
shl.b64 %~block, %~entered, 16;
or.b64 %~d, %~block, %~d;)";

// A shuffle queues behind the warp's memory instructions. No thread has the index that would keep
// the clock from being read, but the assembler cannot know, and so waits for the shuffle.
constexpr std::string_view time_the_wait = R"(
.reg .pred %~skip, %~passed;
.reg .b64 %~later;
ld.param.u32 %~n, [occbench_probe+24];
setp.eq.u32 %~skip, %~n, 0;
@%~skip bra.uni $~timed;
activemask.b32 %~n;
mov.u32 %~w, %laneid;
shfl.sync.idx.b32 %~w, %~thread, %~w, 31, %~n;
setp.lt.u32 %~passed, %~w, 65536;
mov.u64 %~later, 0;
@%~passed mov.u64 %~later, %clock64;
sub.u64 %~left, %~later, %~left;
$~timed:)";

constexpr std::string_view store_entry = "\n@%~wanted st.global.u64 [%~record], %~d;";
constexpr std::string_view store_exit = "\n@%~wanted st.global.u64 [%~record+8], %~left;";
constexpr std::string_view store_both = "\n@%~wanted st.global.v2.u64 [%~record], {%~d, %~left};";

void append_code(std::string& text, std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) {
    for (const char letter : piece) {
      text += letter == '~' ? "occbench_" : std::string_view(&letter, 1);
    }
  }
}

// Where the entry's clock is held in registers, all of the probe's work comes after the last clock
// is read, and so does not lengthen what is measured.
void append_exit(std::string& text, std::string_view place, bool clock_is_held) {
  append_code(text, {"\n{", clock_is_held ? leave_if_spared : "", read_exit_clock, read_position,
                     clock_is_held ? "" : forget_position, place, find_record, choose_writer,
                     clock_is_held ? pack_entry : "", time_the_wait,
                     clock_is_held ? store_both : store_exit, "\n}\n"});
}

// An entry's name and parameters, with the window after those. A parameter arrives with the launch;
// a constant would cost each SM's first warps a trip to DRAM. Returns the directives that follow.
PtxTokens append_signature(std::string& text, PtxTokens head, std::string_view name) {
  const auto index_of = [&](std::string_view word) {
    return static_cast<std::size_t>(std::ranges::find(head, word, &PtxToken::text) - head.begin());
  };
  const std::size_t open = index_of(name) + 1;
  const bool listed = open < head.size() && head[open].text == "(";
  const std::size_t close = listed ? index_of(")") : open;
  append_ptx(text, head.first(close));
  text += fmt::format("{}.param .align 8 .b8 {}[{}])",
                      !listed            ? "("
                      : close > open + 1 ? ",\n"
                                         : "",
                      probe_parameter, sizeof(ProbeArgument));
  return head.subspan(std::min(head.size(), listed ? close + 1 : close));
}

// With a cap on registers in place of the kernel's own.
void append_capped(std::string& text, PtxTokens directives, int max_registers) {
  bool dropping = false;
  for (const PtxToken& token : directives) {
    if (token.text[0] == '.') {
      dropping = token.text == ".maxnreg" || token.text == ".minnctapersm" ||
                 token.text == ".maxnctapersm";
    }
    if (!dropping) append_ptx(text, {&token, 1});
  }
  text += fmt::format("\n.maxnreg {}\n", max_registers);
}

// The tokens of the statement at the start of `rest`, if it ends a thread: "exit;", "@!%p1 ret;".
PtxTokens leaving_statement(PtxTokens rest) {
  const auto word = [&](std::size_t at) { return at < rest.size() ? rest[at].text : ""; };
  const std::size_t opcode = word(0) != "@" ? 0 : word(1) == "!" ? 3 : 2;
  const bool leaves = word(opcode) == "exit" || word(opcode) == "ret" || word(opcode) == "ret.uni";
  return leaves && word(opcode + 1) == ";" ? rest.first(opcode + 2) : PtxTokens{};
}

}  // namespace

void append_instrumented(std::string& text, const PtxItem& item, const TwinOptions& options) {
  constexpr int clock_registers = 2;
  const bool hold_clock =
      !options.max_registers ||
      options.original_registers.value_or(*options.max_registers) + clock_registers <=
          *options.max_registers;
  const std::string_view place = options.flat ? place_flat : place_any_shape;

  const PtxTokens directives = append_signature(text, item.tokens.first(item.body), item.names[0]);
  if (options.max_registers) {
    append_capped(text, directives, *options.max_registers);
  } else {
    append_ptx(text, directives);
  }
  append_code(text, {"\n{", read_entry_clock});
  if (hold_clock) {
    append_code(text, {hash_block, options.flat ? "" : hash_other_axes, decide_if_spared});
  } else {
    append_code(text, {"\n{", read_position, place, find_record, choose_writer, pack_entry,
                       store_entry, "\n}"});
  }

  const PtxTokens body = item.tokens.subspan(item.body + 1, item.tokens.size() - item.body - 2);
  for (std::size_t at = 0; at < body.size();) {
    const bool starts = at == 0 || body[at - 1].text.find_first_of(";{}:") == 0;
    const PtxTokens statement = starts ? leaving_statement(body.subspan(at)) : PtxTokens{};
    if (statement.empty()) {
      append_ptx(text, body.subspan(at++, 1));
      continue;
    }
    const bool guarded = statement.size() > 2;
    if (guarded) {
      text += fmt::format("\n@{}{} bra $occbench_stay{};", statement[1].text == "!" ? "" : "!",
                          statement[statement.size() - 3].text, at);
    }
    append_exit(text, place, hold_clock);
    append_ptx(text, statement.last(2));
    if (guarded) text += fmt::format("\n$occbench_stay{}:\n", at);
    at += statement.size();
  }
  append_exit(text, place, hold_clock);  // a thread may also run off the end
  text += "\n}\n";
}

}  // namespace occ
