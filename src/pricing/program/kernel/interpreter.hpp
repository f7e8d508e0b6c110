// Runs a program's instructions one by one, with its registers in the path's state. On the CPU each instruction works
// on a whole pack of paths, which makes the dispatch cheap.
#pragma once

#include "pricing/program/kernel/machine.hpp"

namespace warpdice::detail::paths {

template <class Walker>
class Interpreter {
 public:
  using Real = typename Walker::Real;

  WARPDICE_FUNCTION Interpreter(const ProgramTables& program, const Walker& path)
      : program_(program), registers_(path.state().from(program.first_register)) {}

  WARPDICE_FUNCTION Real& operator[](uint32_t number) const { return registers_[number]; }

  WARPDICE_FUNCTION void clear_variables() const {
    for (uint32_t number = 0; number < program_.variables; ++number) {
      registers_[number] = Real(0);
    }
  }

  /// The second half of the variables are the adjoints of the first.
  WARPDICE_FUNCTION void seed(Real adjoint) const { registers_[program_.variables / 2 + kTotal] = adjoint; }

  template <bool IsAdjoint, class Runner>
  WARPDICE_FUNCTION void run(Runner& machine, uint32_t block) const {
    block += IsAdjoint ? program_.blocks : 0;
    const Instruction* const end = program_.code + program_.block_starts[block + 1];
    for (const Instruction* next = program_.code + program_.block_starts[block]; next != end; ++next) {
      switch (next->op) {
#define WARPDICE_CASE(name)                                                      \
  case Op::name:                                                                 \
    machine.template execute<Op::name>(next->result, next->a, next->b, next->c); \
    break;
        WARPDICE_OPERATIONS(WARPDICE_CASE)
#undef WARPDICE_CASE
      }
    }
  }

 private:
  const ProgramTables& program_;
  typename Walker::State registers_;
};

}  // namespace warpdice::detail::paths
