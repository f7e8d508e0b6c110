// Code that is compiled once for each instruction set, each time in a namespace of that set's name.
#pragma once

#include "warpdice/device.hpp"

#define WARPDICE_IN_EACH_ISA(declaration) \
  namespace baseline {                    \
  declaration                             \
  }                                       \
  namespace avx2 {                        \
  declaration                             \
  }                                       \
  namespace avx512 {                      \
  declaration                             \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): a name cannot have them
#if defined(__x86_64__)
#define WARPDICE_FOR_ISA(isa, name) \
  ((isa) == Isa::avx512 ? avx512::name : (isa) == Isa::avx2 ? avx2::name : baseline::name)
#else
#define WARPDICE_FOR_ISA(isa, name) ((isa) == Isa::baseline ? baseline::name : baseline::name)
#endif
// NOLINTEND(bugprone-macro-parentheses)
