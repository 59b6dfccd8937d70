// Runs the probe's own instructions for one thread, to see which record it writes.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <map>
#include <regex>

#include "base/text.hpp"
#include "binary/twin.hpp"

namespace occ {
namespace {

using Word = std::uint64_t;

struct Thread {
  std::map<std::string, Word> values;  // registers, special registers and constants
  std::map<Word, Word> stores;

  Word read(const std::string& operand) const {
    return std::isdigit(operand[0]) != 0 ? std::stoull(operand, nullptr, 0) : values.at(operand);
  }

  Word evaluate(const std::string& op, const std::vector<std::string>& operands) const {
    const auto in = [&](std::size_t index) { return read(operands.at(index)); };
    if (op.starts_with("activemask")) return read("active");
    if (op.starts_with("mov") || op.starts_with("cvt") || op.starts_with("ld")) return in(1);
    if (op.starts_with("add")) return in(1) + in(2);
    if (op.starts_with("sub")) return in(1) - in(2);
    if (op.starts_with("mul")) return in(1) * in(2);
    if (op.starts_with("mad")) return in(1) * in(2) + in(3);
    if (op.starts_with("shr")) return in(1) >> in(2);
    if (op.starts_with("shl")) return in(1) << in(2);
    if (op.starts_with("and")) return in(1) & in(2);
    if (op.starts_with("or")) return in(1) | in(2);
    if (op.starts_with("setp.lt")) return in(1) < in(2);
    if (op.starts_with("setp.eq.u32")) return in(1) == in(2);
    if (op.starts_with("setp.eq.and")) return in(1) == in(2) && in(3) != 0;
    throw std::runtime_error("unknown instruction " + op);
  }

  void run(const std::string& ptx) {
    static const std::regex instruction(R"((?:@(\S+) )?([a-z]\S*) (.*);)");
    std::string sought;  // the label of a branch that was taken
    for (const std::string& line : split(ptx, '\n')) {
      if (line == sought + ':') sought.clear();
      if (line.ends_with(" exit;") && read(line.substr(1, line.find(' ') - 1)) != 0) return;
      std::smatch parts;
      if (!sought.empty() || !std::regex_match(line, parts, instruction)) continue;
      if (parts[1].matched && read(parts[1]) == 0) continue;
      std::vector<std::string> operands = split(parts.str(3), ',');
      for (std::string& operand : operands) {
        std::erase_if(operand, [](char c) { return c == ' ' || c == '[' || c == ']'; });
        std::erase_if(operand, [](char c) { return c == '{' || c == '}'; });
      }
      const std::string op = parts[2];
      if (op.starts_with("bra")) {
        sought = operands[0];
        continue;
      }
      if (op.starts_with("st.")) {
        Word address = 0;
        for (const std::string& term : split(operands[0], '+')) address += read(term);
        for (std::size_t i = 1; i < operands.size(); ++i) {
          stores[address + 8 * (i - 1)] = read(operands[i]);
        }
        continue;
      }
      const bool wide = op.find("wide") != std::string::npos ||
                        (op.starts_with("cvt") ? op.starts_with("cvt.u64") : op.ends_with("64"));
      values[operands[0]] = evaluate(op, operands) & (wide ? ~Word{0} : 0xffffffff);
    }
  }
};

Word below(Word limit) { return *rc::gen::resize(100, rc::gen::inRange<Word>(0, limit)); }

RC_GTEST_PROP(Twin, AWarpWritesItsOwnRecordOnceAndOnlyInTheWindow, (bool flat, bool capped)) {
  Thread thread;
  // Picks a shape and a place in it, and gives the place's linear index and the shape's volume.
  const auto place = [&](const std::string& name, std::array<Word, 3> most) {
    Word index = 0;
    Word volume = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const Word size = flat && axis > 0 ? 1 : 1 + below(most.at(axis));
      const std::string field = name + '.' + "xyz"[axis];
      thread.values["%n" + field] = size;
      index += volume * (thread.values["%" + field] = below(size));
      volume *= size;
    }
    return std::pair(index, volume);
  };
  const auto [tid, threads] = place("tid", {100, 3, 3});
  const Word block = place("ctaid", {0x7fffffff, 65535, 65535}).first;
  const Word first = block + 2 - std::min(block + 2, below(12));
  const Word count = below(10);
  const Word records = Word{0x7f} << 40;
  const Word clock = (Word{1} << 40) + 7;
  const Word lane_bit = Word{1} << tid % 32;
  const Word active = lane_bit | Word{1} << below(32);
  thread.values.insert({{"occbench_probe", records},
                        {"occbench_probe+8", first},
                        {"occbench_probe+16", count},
                        {"occbench_probe+24", 0},
                        {"occbench_probe+28", 0},
                        {"%clock64", clock},
                        {"%clock_hi", clock >> 32},
                        {"%smid", 131},
                        {"%lanemask_lt", lane_bit - 1},
                        {"active", active}});

  TwinOptions options{.flat = flat};
  if (capped) options.max_registers = 32;
  thread.run(make_twin(".entry k() {}", "k", options).ptx);

  std::map<Word, Word> expected;
  if (block >= first && block < first + count) {
    const Word record = records + 16 * ((block - first) * ((threads + 31) / 32) + tid / 32);
    if (Word{1} << std::countr_zero(active) == lane_bit) {
      expected = {{record, clock << 16 | 131}, {record + 8, clock}};
    }
  }
  RC_ASSERT(thread.stores == expected);
}

TEST(Twin, SparingLeavesTheSameShareOfEachKindOfBlock) {
  const std::string ptx = make_twin(".entry k() {}", "k", {.flat = true}).ptx;
  constexpr Word kinds = 4;
  std::array<int, kinds> recorded{};
  for (Word block = 0; block < kinds * 160; ++block) {
    Thread thread{{{"%ctaid.x", block},
                   {"%ntid.x", 1},
                   {"occbench_probe+16", block + 1},
                   {"occbench_probe+28", 0xF000'0000}}};
    for (const char* name : {"%tid.x", "%clock64", "%smid", "%lanemask_lt", "active",
                             "occbench_probe", "occbench_probe+8", "occbench_probe+24"}) {
      thread.values[name] = 0;
    }
    thread.run(ptx);
    if (!thread.stores.empty()) ++recorded.at(block % kinds);
  }
  for (const int blocks : recorded) EXPECT_NEAR(blocks, 10, 2);
}

}  // namespace
}  // namespace occ
