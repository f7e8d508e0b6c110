// Black's formula and its inverse over flat arrays, each of which has the result's length or one element.
#include "warpdice/pricing/black.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <vector>

#include "calls.hpp"

namespace warpdice::python {
namespace black {
namespace {

template <class Value>
using Flat = nb::ndarray<Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Reals = Flat<const double>;

std::span<const double> span_of(const Reals& array) { return {array.data(), array.size()}; }

void evaluate(bool is_inverse, const Flat<const std::uint8_t>& puts, const Reals& forwards, const Reals& strikes,
              const Reals& maturities, const Reals& given, const Reals& discounts, const Flat<double>& out) {
  without_gil([&] {
    std::vector<pricing::Right> rights(puts.size());
    std::transform(puts.data(), puts.data() + puts.size(), rights.begin(),
                   [](std::uint8_t is_put) { return is_put != 0 ? pricing::Right::put : pricing::Right::call; });
    const pricing::BlackOptions options{rights, span_of(forwards), span_of(strikes), span_of(maturities),
                                        span_of(discounts)};
    const std::span results(out.data(), out.size());
    is_inverse ? implied_volatility(options, span_of(given), results) : black_price(options, span_of(given), results);
  });
}

}  // namespace
}  // namespace black

void bind_black(nb::module_& module) { module.def("black", black::evaluate); }

}  // namespace warpdice::python
