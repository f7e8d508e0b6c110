#include "pricing/formulas/formulas.hpp"

#include "runtime/fail.hpp"

namespace warpdice::pricing {

std::optional<std::string_view> why_no_formula(const Job& /*job*/) { return "this job"; }

Valuation price_by_formula(const Job& /*job*/) { fail("price: there is no closed form for this job"); }

}  // namespace warpdice::pricing
