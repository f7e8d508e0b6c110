#include "random/keys.hpp"

#include <limits>

#include "random/rows/row_fill.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice {
namespace {

using random::KeyJob;

void check_keys(std::string_view operation, std::string_view name, const ConstArrayView& keys) {
  random::keys_in(operation, name, keys);
  if (keys.rank() == 0 || keys.shape()[keys.rank() - 1] != 2) {
    fail("{}: the last axis of {} must hold a seed and a stream, got the shape {}", operation, name,
         runtime::to_string(keys.shape()));
  }
}

void derive_on(const Device& device, const KeyJob& job) {
  if (device.backend() == Backend::cuda) {
    random::cuda::derive_keys(device, job);
    return;
  }
  for (std::uint64_t element = 0; element < job.count; ++element) {
    runtime::allow_interrupt_at(element);
    derive_key(job, element);
  }
}

void derive_all(std::string_view operation, detail::Derivation how, const ArrayView& out, const ConstArrayView& keys,
                const Parameter& numbers) {
  check_keys(operation, "out", out);
  if (out.device().backend() == Backend::opencl || runtime::may_overlap_itself(out)) {
    fail("{}: out must be on the CPU or CUDA, and no two of its elements may share an address", operation);
  }
  const std::size_t last = out.rank() - 1;
  Extents shape = out.shape();
  shape[last] = 1;
  runtime::Axes axes(shape);
  axes.set_strides(KeyJob::kOut, out.strides());
  axes.set_strides(KeyJob::kKeys, random::strides_beside(operation, "keys", keys, out));
  const ConstArrayView* const array = numbers.array();
  const auto* const signed_number = std::get_if<std::int64_t>(&numbers.value());
  const auto* const unsigned_number = std::get_if<std::uint64_t>(&numbers.value());
  if (array != nullptr ? is_floating(array->dtype()) : signed_number == nullptr && unsigned_number == nullptr) {
    fail("{}: the numbers must be integers", operation);
  }
  if (array != nullptr) {
    axes.set_strides(KeyJob::kNumbers, random::strides_beside(operation, "numbers", random::as_column(*array), out));
  }
  if (how == detail::Derivation::split) {
    std::ranges::fill_n(&shape[0], static_cast<std::ptrdiff_t>(shape.size()), 0);
    shape[last - 1] = 1;
    axes.set_strides(KeyJob::kChild, shape);
  }
  if (out.size() == 0) {
    return;
  }
  axes.simplify(KeyJob::kOut);
  const std::uint64_t number = unsigned_number != nullptr ? *unsigned_number
                               : signed_number != nullptr ? static_cast<std::uint64_t>(*signed_number)
                                                          : 0;
  const auto derive_layout = [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t count) {
    derive_on(
        out.device(),
        {.layout = layout,
         .count = count,
         .out = static_cast<std::uint64_t*>(runtime::advanced(out.data(), DType::u64, start.of[KeyJob::kOut])),
         .keys = static_cast<const std::uint64_t*>(runtime::advanced(keys.data(), DType::u64, start.of[KeyJob::kKeys])),
         .out_step = out.strides()[last],
         .key_step = keys.strides()[keys.rank() - 1],
         .numbers =
             array != nullptr ? runtime::advanced(array->data(), array->dtype(), start.of[KeyJob::kNumbers]) : nullptr,
         .numbers_dtype = array != nullptr ? array->dtype() : DType::u64,
         .number = number + start.of[KeyJob::kChild],
         .how = how});
  };
  axes.for_each_layout(runtime::kMaxAxes, std::numeric_limits<std::uint64_t>::max(), std::cref(derive_layout));
}

}  // namespace

void fold_in(const ArrayView& out, const ConstArrayView& keys, const Parameter& numbers) {
  check_keys("fold_in", "keys", keys);
  derive_all("fold_in", detail::Derivation::fold_in, out, keys, numbers);
}

void split(const ArrayView& out, const ConstArrayView& keys) {
  check_keys("split", "keys", keys);
  if (out.rank() <= keys.rank()) {
    fail("split: out must have one more axis than keys, got the shapes {} and {}", runtime::to_string(out.shape()),
         runtime::to_string(keys.shape()));
  }
  // The children's axis comes before that of a key.
  const ConstArrayView column = random::as_column(keys);
  Extents shape = column.shape();
  Extents strides = column.strides();
  std::swap(shape[keys.rank() - 1], shape[keys.rank()]);
  std::swap(strides[keys.rank() - 1], strides[keys.rank()]);
  derive_all("split", detail::Derivation::split, out, {keys.device(), keys.data(), keys.dtype(), shape, strides}, 0);
}

}  // namespace warpdice
