// Programs on the host: a product's events as blocks of instructions, on the dates of a model.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pricing/program/graph.hpp"

namespace warpdice::pricing::program {

/// The instructions of all blocks. They do not depend on the dates.
struct Code {
  std::vector<paths::Instruction> instructions = {};
  std::vector<std::uint32_t> block_starts = {0};
  std::vector<double> constants = {};
  /// With adjoints, the second half of the blocks and of the variables are those of the first.
  bool has_adjoints = false;
  std::uint32_t variables = 0, registers = 0;

  /// The instructions that the graph's effects need, in registers that are reused once their values are dead.
  std::vector<paths::Instruction> lowered(const Graph& graph);
  void add_block(std::span<const paths::Instruction> block);

  [[nodiscard]] std::uint32_t blocks() const {
    return static_cast<std::uint32_t>(block_starts.size() - 1) / (has_adjoints ? 2 : 1);
  }
  [[nodiscard]] std::span<const paths::Instruction> block(std::uint32_t number) const {
    return std::span(instructions).subspan(block_starts[number], block_starts[number + 1] - block_starts[number]);
  }
};

struct Program {
  Code code;
  std::vector<paths::Occurrence> occurrences = {};
  std::vector<double> parameters = {};
  double quantity = 1;
  /// The columns that a path stores, the instructions that it runs, and the variables that it puts on the tape.
  std::uint64_t columns = 0, work = 0, taped = 0;
  /// Whether the job is large enough for a GPU to compile it.
  bool is_worth_compiling = false;
};

/// The macros that kernel/compiled.cuh takes for the code.
std::string defines_for(const Code& code);

}  // namespace warpdice::pricing::program
