// The checks of a fill's output and of the arrays that go with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "random/operands.hpp"
#include "warpdice/parameter.hpp"

namespace warpdice::random {

/// Returns the value of a parameter that is a number.
double number_of(const Parameter& parameter);

void check_given(std::string_view operation, std::string_view name, const Parameter& parameter);
void check_device(std::string_view operation, std::string_view what, const Device& device, const Device& out);

/// Checks that the array is on the output's device and apart from it, and returns its strides as broadcast to it.
Extents strides_beside(std::string_view operation, std::string_view name, const ConstArrayView& array,
                       const ArrayView& out);

/// Returns how many rows of `dims` elements there are in `size`.
std::uint64_t rows_of(std::string_view operation, std::size_t size, std::size_t dims);

void check_real_output(std::string_view operation, DType dtype);

/// Checks that the type is one of integers, and holds those from 0 to `largest`.
void check_integer_output(std::string_view operation, DType dtype, std::uint64_t largest);

/// The range of an integer type. It is wide enough for every value of every type, and one more.
struct IntegerLimits {
  __int128_t min, max;
};

IntegerLimits limits_of(DType dtype);

}  // namespace warpdice::random
