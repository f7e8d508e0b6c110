#include "life/rule_table.hpp"

#include <fmt/format.h>

namespace warpdice::life {

unsigned size_of(Neighbourhood neighbourhood) {
  constexpr unsigned kSizes[] = {26, 6, 12, 8, 12, 8};
  return kSizes[static_cast<unsigned>(neighbourhood)];
}

KernelRule::KernelRule(const Rule& rule) : neighbourhood(rule.neighbourhood()) {
  const unsigned itself = neighbourhood == Neighbourhood::moore ? 1 : 0;
  for (unsigned count = 0; count <= size_of(neighbourhood); ++count) {
    table |= std::uint64_t{(rule.birth() >> count) & 1U} << (2 * count);
    table |= std::uint64_t{(rule.survival() >> count) & 1U} << (2 * (count + itself) + 1);
  }
  terms.states = rule.states();
  for (unsigned group = 0; table >> (8 * group) != 0; ++group) {
    auto form = static_cast<unsigned>(table >> (8 * group)) & 0xffU;
    if (form == 0) {
      continue;
    }
    // The Moebius transform, from a table of three inputs to its normal form.
    form ^= (form & 0x55U) << 1;
    form ^= (form & 0x33U) << 2;
    form ^= (form & 0x0fU) << 4;
    RuleTerms::Term& term = terms.terms[terms.size++];
    for (unsigned k = 0; k < 8; ++k) {
      term.coefficient[k] = 0U - ((form >> k) & 1U);
    }
    for (unsigned bit = 0; bit < 3; ++bit) {
      term.flip[bit] = ((group >> bit) & 1U) - 1U;
    }
  }
}

std::string fixed_rule_defines(const KernelRule& rule, bool is_plain) {
  std::string defines =
      fmt::format("-DTABLE={:#x}ULL -DSTATES={} -DIS_PLAIN={}", rule.table, rule.terms.states, is_plain);
  with_neighbours(rule.neighbourhood,
                  [&](auto, const char* name) { defines += fmt::format(" -DNEIGHBOURS={}", name); });
  return defines;
}

}  // namespace warpdice::life
