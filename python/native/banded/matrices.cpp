#include "matrices.hpp"

#include <algorithm>

#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"

namespace warpdice::python::banded {
namespace {

Array narrowed(Array array, std::size_t axis, std::int64_t first, std::int64_t length) {
  array.data =
      static_cast<std::byte*>(array.data) + first * array.strides[axis] * static_cast<std::int64_t>(array.type.bytes());
  array.shape[axis] = length;
  return array;
}

}  // namespace

std::optional<Array> aligned(const Array& input, const Extents& shape, std::size_t axis, std::int64_t omitted) {
  const std::size_t rank = input.shape.size();
  if (rank > shape.size()) {
    return std::nullopt;
  }
  Array array{input.device, input.data, input.type, {}, {}, input.name};
  const std::size_t first = rank == 1 ? axis : shape.size() - rank;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    const bool is_own = k >= first && k - first < rank;
    const std::int64_t length = is_own ? input.shape[k - first] : 1;
    if (length != 1 && length != shape[k] && (k != axis || length != std::max<std::int64_t>(shape[k] - omitted, 0))) {
      return std::nullopt;
    }
    const bool is_constant = length == 1 || (length > 0 && input.strides[k - first] == 0);
    array.shape.push_back(is_constant ? 1 : length);
    array.strides.push_back(is_constant ? 0 : input.strides[k - first]);
  }
  if (array.shape[axis] == 0) {
    // All of its elements are unused, so any number stands for it.
    static float any_number = 0;
    array = aligned_or_fail({Device::cpu(), &any_number, {DType::f32, false}, {}, {}, input.name}, shape, axis);
  }
  return array;
}

Array aligned_or_fail(const Array& input, const Extents& shape, std::size_t axis, std::int64_t omitted) {
  const std::optional<Array> array = aligned(input, shape, axis, omitted);
  if (!array) {
    fail("{} must broadcast to the shape {}, got {}", input.name, runtime::to_string(shape),
         runtime::to_string(input.shape));
  }
  return *array;
}

std::int64_t unused_elements(std::size_t place, std::size_t width, bool periodic) {
  return periodic ? 0 : std::abs(static_cast<std::int64_t>(place) - static_cast<std::int64_t>(width / 2));
}

Diagonals::Diagonals(Staging& staging, std::span<const Array> given, bool periodic, const Extents& shape,
                     std::size_t axis, DType part)
    : staging_(staging), periodic_(periodic), axis_(axis), type_{part, false}, shape_(shape) {
  if (given.size() != 3 && given.size() != 5) {
    fail("a matrix must have 3 or 5 diagonals, got {}", given.size());
  }
  std::fill_n(&shape_[0], shape_.size(), 1);
  arrays_.reserve(given.size());
  for (std::size_t place = 0; place < given.size(); ++place) {
    const Array& array = arrays_.emplace_back(
        aligned_or_fail(given[place], shape, axis, unused_elements(place, given.size(), periodic)));
    type_.is_complex |= given[place].type.is_complex;
    constant_off_diagonals_ &= place == given.size() / 2 || count_of(array.shape) == 1;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      shape_[k] = array.shape[k] == 1 ? shape_[k] : shape[k];
    }
  }
  constant_off_diagonals_ &= count_of(shape_) > 1;
  staging.upload(arrays_, type_);
}

void Diagonals::share_strides(const Extents& like) {
  const auto is_usable = [&](const Array& array) {
    return array.type == type_ && array.shape == shape_ && std::ranges::min(array.strides) >= 0;
  };
  const auto sharers = [&](const Array& model) {
    return std::ranges::count_if(
        arrays_, [&](const Array& array) { return is_usable(array) && array.strides == model.strides; });
  };
  if (sharers(arrays_[arrays_.size() / 2]) == (constant_off_diagonals_ ? 1 : std::ssize(arrays_))) {
    set_strides(Extents(strides()));
    return;
  }
  // Copies take the strides of a model, which must therefore have no gaps.
  const auto merit = [&](const Array& model) { return is_usable(model) && is_dense(model) ? sharers(model) : 0; };
  const auto model = std::ranges::max_element(arrays_, {}, merit);
  set_strides(merit(*model) > 0 ? Extents(model->strides) : dense_strides(shape_, order_of(like)));
}

void Diagonals::set_strides(const Extents& strides) {
  for (std::size_t place = 0; place < arrays_.size(); ++place) {
    const Array array = arrays_[place];
    if (is_one_number(place)) {
      if (array.type != type_) {
        replace(place, array.shape, array.strides);
      }
    } else if (array.type != type_ || array.shape != shape_ || array.strides != strides) {
      replace(place, shape_, strides);
    }
  }
}

void Diagonals::replace(std::size_t place, const Extents& shape, const Extents& strides) {
  const Array copy = staging_.allocate(type_, shape, strides);
  const std::int64_t length = arrays_[place].shape[axis_];
  const std::int64_t omitted = length == 1 ? 0 : shape[axis_] - length;
  const bool is_lower = place < arrays_.size() / 2;
  if (omitted > 0) {
    staging_.fill_with_zeros(narrowed(copy, axis_, is_lower ? 0 : length, omitted));
  }
  staging_.copy(arrays_[place], narrowed(copy, axis_, is_lower ? omitted : 0, shape[axis_] - omitted));
  arrays_[place] = copy;
}

}  // namespace warpdice::python::banded
