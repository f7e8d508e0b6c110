// A rule in the forms that kernel/rules.hpp takes.
#pragma once

#include <cstdint>

#include "life/kernel/rules.hpp"
#include "warpdice/life/rule.hpp"

namespace warpdice::life {

struct KernelRule {
  Neighbourhood neighbourhood;
  std::uint64_t table = 0;
  RuleTerms terms{};

  explicit KernelRule(const Rule& rule);
};

inline constexpr std::string_view kFixedRuleFile = "life/kernel/fixed_rule.cuh";

/// The macro definitions that fix the rule in that file.
std::string fixed_rule_defines(const KernelRule& rule, bool is_plain);

unsigned size_of(Neighbourhood neighbourhood);

/// Calls visit(Neighbours{}, its name).
template <class Visitor>
inline __attribute__((always_inline)) void with_neighbours(Neighbourhood neighbourhood, const Visitor& visit) {
  switch (neighbourhood) {
    case Neighbourhood::moore:
      return visit(Moore{}, "Moore");
    case Neighbourhood::von_neumann:
      return visit(Faces{}, "Faces");
    case Neighbourhood::edge:
      return visit(Edges{}, "Edges");
    case Neighbourhood::corner:
      return visit(Corners{}, "Corners");
    case Neighbourhood::hexahedral:
      return visit(Hexahedral{}, "Hexahedral");
    case Neighbourhood::planar:
      return visit(Planar{}, "Planar");
  }
}

}  // namespace warpdice::life
