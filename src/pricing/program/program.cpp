#include "pricing/program/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace warpdice::pricing::program {
namespace {

/// For each node, the last that needs it. An effect needs itself, and a node that nothing needs has none.
std::vector<std::optional<std::size_t>> last_uses_in(const std::vector<Node>& nodes) {
  std::vector<std::optional<std::size_t>> last_uses(nodes.size());
  for (std::size_t id = nodes.size(); id-- > 0;) {
    if (nodes[id].is_effect()) {
      last_uses[id] = id;
    }
    for (const std::uint32_t source : last_uses[id] ? nodes[id].sources() : std::vector<std::uint32_t>()) {
      last_uses[source] = last_uses[source].value_or(id);
    }
  }
  return last_uses;
}

std::string text_of_blocks(const Code& code, std::uint32_t first) {
#define WARPDICE_NAME(name) #name,
  constexpr std::array kNames{WARPDICE_OPERATIONS(WARPDICE_NAME)};
#undef WARPDICE_NAME
  std::string text;
  for (std::uint32_t block = 0; block < code.blocks(); ++block) {
    fmt::format_to(std::back_inserter(text), "B({})", block);
    for (const auto& [op, result, a, b, c] : code.block(first + block)) {
      fmt::format_to(std::back_inserter(text), "I({},{},{},{},{})", kNames.at(static_cast<std::size_t>(op)), result, a,
                     b, c);
    }
  }
  return text;
}

}  // namespace

std::vector<paths::Instruction> Code::lowered(const Graph& graph) {
  const std::vector<Node>& nodes = graph.nodes();
  std::vector<std::optional<std::size_t>> last_uses = last_uses_in(nodes);
  std::vector<std::uint32_t> register_of(nodes.size());
  std::vector<std::uint32_t> spare;
  std::uint32_t used = variables;
  std::vector<paths::Instruction> block;
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    if (!last_uses[id]) {
      continue;
    }
    std::array<std::uint32_t, 3> operands{node.operands[0], 0, 0};
    std::size_t place = node.is_effect() ? 1 : 0;
    for (const std::uint32_t source : node.sources()) {
      operands.at(place++) = register_of[source];
      if (last_uses[source] == id) {
        spare.push_back(register_of[source]);
        last_uses[source].reset();
      }
    }
    if (node.op == Op::constant) {
      operands[0] = static_cast<std::uint32_t>(constants.size());
      constants.push_back(node.number);
    }
    if (!node.is_effect()) {
      if (spare.empty()) {
        spare.push_back(used++);
      }
      register_of[id] = spare.back();
      spare.pop_back();
    }
    block.push_back({node.op, register_of[id], operands[0], operands[1], operands[2]});
  }
  registers = std::max(registers, used);
  return block;
}

void Code::add_block(std::span<const paths::Instruction> block) {
  instructions.insert(instructions.end(), block.begin(), block.end());
  block_starts.push_back(static_cast<std::uint32_t>(instructions.size()));
}

std::string defines_for(const Code& code) {
  return fmt::format(
      "-DWARPDICE_REGISTERS={} -DWARPDICE_VARIABLES={} -DWARPDICE_ADJOINT={:d} -DWARPDICE_CODE={} "
      "-DWARPDICE_ADJOINT_CODE={}",
      code.registers, code.variables, code.has_adjoints, text_of_blocks(code, 0),
      code.has_adjoints ? text_of_blocks(code, code.blocks()) : ";");
}

}  // namespace warpdice::pricing::program
