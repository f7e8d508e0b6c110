// Checks the calls of a Shuffle, and hands them to the back end of the output.
#include "warpdice/shuffle.hpp"

#include <bit>

#include "random/output.hpp"
#include "random/tensors/call.hpp"
#include "random/tensors/shuffle.hpp"
#include "runtime/fail.hpp"

namespace warpdice {
namespace {

constexpr std::string_view kShuffle = "Shuffle";

/// The flags of a Fault.
constexpr std::uint32_t kOfValues = 1;
constexpr std::uint32_t kOfSigned = 2;

[[noreturn]] void explain_lookup(const runtime::Fault& fault) {
  const auto given = std::bit_cast<std::int64_t>(fault.values[0]);
  fail("Shuffle: the {} for element {} of the output is out of range for the size {}, got {}",
       (fault.flags & kOfValues) != 0 ? "value" : "place", fault.index, std::bit_cast<std::uint64_t>(fault.values[1]),
       (fault.flags & kOfSigned) != 0 ? __int128_t{given} : __int128_t{static_cast<std::uint64_t>(given)});
}

void check_in_range(std::string_view name, __int128_t number, std::uint64_t size) {
  if (number < 0 || number >= size) {
    fail("Shuffle: the {} is out of range for the size {}, got {}", name, size, number);
  }
}

/// `input` may be null.
void look_up(const kernel::Shuffle& order, const ArrayView& out, const ConstArrayView* input, bool is_inverse,
             std::uint64_t first = 0, std::int64_t step = 0) {
  using namespace tensors;
  check_output(kShuffle, out);
  random::check_integer_output(kShuffle, out.dtype(), std::max<std::uint64_t>(order.size(), 1) - 1);
  ShuffleJob job{.grid = {},
                 .order = order,
                 .input = nullptr,
                 .first = first,
                 .step = static_cast<std::uint64_t>(step),
                 .out = out.data(),
                 .input_type = DType::u64,
                 .out_type = out.dtype(),
                 .is_inverse = is_inverse,
                 .fault = {}};
  runtime::Axes axes(out.shape());
  if (input != nullptr) {
    const std::string_view name = is_inverse ? "the values" : "the places";
    if (is_floating(input->dtype()) || input->dtype() == DType::boolean) {
      fail("Shuffle: {} must be integers, got {}", name, to_string(input->dtype()));
    }
    axes.set_strides(kInput, input_strides(kShuffle, name, *input, out));
    job.input = input->data();
    job.input_type = input->dtype();
    job.fault.raise = explain_lookup;
    job.fault.flags = (is_inverse ? kOfValues : 0) | (is_signed(input->dtype()) ? kOfSigned : 0);
  }
  if (out.size() == 0) {
    return;
  }
  axes.set_strides(kOut, out.strides());
  axes.set_strides(kPlace, row_major_strides(out.shape()));
  axes.simplify(kOut);
  out.device().backend() == Backend::cpu ? cpu::run(out.device(), job, axes) : cuda::run(out.device(), job, axes);
}

}  // namespace

Shuffle::Shuffle(std::uint64_t size, Seed seed, Stream stream) : order_(size, seed, stream) {
  if (!order_.valid()) {
    fail("Shuffle: the size must be below 2^63, got {}", size);
  }
}

std::uint64_t Shuffle::operator[](std::uint64_t place) const {
  check_in_range("place", place, size());
  return order_[place];
}

std::uint64_t Shuffle::index(std::uint64_t value) const {
  check_in_range("value", value, size());
  return order_.index(value);
}

void Shuffle::fill(const ArrayView& out, std::uint64_t first, std::int64_t step) const {
  if (out.size() > 0) {
    check_in_range("first place", first, size());
    check_in_range("last place", first + static_cast<__int128_t>(step) * (out.size() - 1), size());
  }
  look_up(order_, out, nullptr, false, first, step);
}

void Shuffle::take(const ArrayView& out, const ConstArrayView& places) const { look_up(order_, out, &places, false); }

void Shuffle::index(const ArrayView& out, const ConstArrayView& values) const { look_up(order_, out, &values, true); }

}  // namespace warpdice
