// Random values.
#include <cstring>
#include <vector>

#include "c/calls.hpp"
#include "random/named.hpp"
#include "runtime/arrays/strided.hpp"
#include "warpdice/random.hpp"

namespace warpdice::c {
namespace {

Extents extents_of(const std::int64_t* values, int rank, std::string_view name) {
  if (rank < 0) {
    fail("a rank must not be negative, got {}", rank);
  }
  Extents extents;
  for (int axis = 0; axis < rank; ++axis) {
    extents.push_back(required(values, name)[axis]);
  }
  return extents;
}

ArrayView view_of(const warpdice_array& array, const Device& device) {
  const Extents shape = extents_of(array.shape, array.rank, "shape");
  return {device, array.data, dtype_of(array.dtype), shape,
          array.strides != nullptr ? extents_of(array.strides, array.rank, "strides") : row_major_strides(shape)};
}

template <class T>
T read_number(const warpdice_array& number) {
  T value;
  std::memcpy(&value, required(number.data, "a parameter's data"), sizeof value);
  return value;
}

Parameter parameter_of(const warpdice_array& array, const Device& device) {
  if (array.rank != 0) {
    return view_of(array, device);
  }
  switch (const DType dtype = dtype_of(array.dtype); dtype) {
    case DType::f32:
      return read_number<float>(array);
    case DType::f64:
      return read_number<double>(array);
    case DType::i32:
      return read_number<std::int32_t>(array);
    case DType::i64:
      return read_number<std::int64_t>(array);
    case DType::u32:
      return read_number<std::uint32_t>(array);
    case DType::u64:
      return read_number<std::uint64_t>(array);
    default:
      fail("a parameter without axes must be a number of 32 or 64 bits, got {}", to_string(dtype));
  }
}

/// So many are read at most, which keeps a wrong count from leading far past the caller's array.
void check_parameters(const void* parameters, std::size_t count) {
  if (count > Distribution::Scalar::kMaxGiven) {
    fail("no distribution takes {} parameters", count);
  }
  if (count > 0) {
    required(parameters, "parameters");
  }
}

std::vector<Parameter> parameters_of(const warpdice_array* arrays, std::size_t count, const Device& device) {
  check_parameters(arrays, count);
  std::vector<Parameter> parameters;
  for (const warpdice_array& array : std::span(arrays, count)) {
    parameters.push_back(parameter_of(array, device));
  }
  return parameters;
}

Categorical categorical_of(std::span<const Parameter> parameters, const Device& device) {
  const ConstArrayView* const given = parameters.size() == 1 ? parameters[0].array() : nullptr;
  if (given == nullptr || given->rank() != 1 || given->dtype() != DType::f64 || !runtime::is_contiguous(*given)) {
    fail("categorical: it takes one parameter, which is a contiguous array of f64 with one axis");
  }
  std::vector<double> weights(given->size());
  copy<double>({device, static_cast<const double*>(given->data()), given->size()}, weights);
  return {device, weights};
}

/// Calls draw(distribution).
template <class Draw>
void with_distribution(const char* name, std::span<const Parameter> parameters, const Device& device,
                       const Draw& draw) {
  if (std::string_view(required(name, "distribution")) != "categorical") {
    draw(random::distribution_named(name, parameters));
    return;
  }
  const Categorical table = categorical_of(parameters, device);
  draw(table);
  // The table must outlive the fill.
  device.synchronize();
}

void fill_next(warpdice_generator* state, const char* name, std::span<const Parameter> parameters,
               const ArrayView& out) {
  required(state, "generator");
  Generator generator(Seed{state->seed}, Stream{state->stream}, state->offset);
  with_distribution(name, parameters, out.device(),
                    [&](const Distribution& distribution) { generator.fill(out, distribution); });
  state->offset = generator.offset();
}

}  // namespace
}  // namespace warpdice::c

namespace wd = warpdice;
using wd::c::device_of, wd::c::guarded, wd::c::required;

warpdice_status warpdice_fill(warpdice_generator* generator, const char* distribution, const double* parameters,
                              size_t parameter_count, const warpdice_device* device, warpdice_dtype dtype, void* out,
                              size_t count) {
  return guarded([&] {
    wd::c::check_parameters(parameters, parameter_count);
    const std::vector<wd::Parameter> numbers(parameters, parameters + parameter_count);
    wd::c::fill_next(generator, distribution, numbers,
                     {device_of(device), out, wd::c::dtype_of(dtype), {static_cast<std::int64_t>(count)}});
  });
}

warpdice_status warpdice_fill_array(warpdice_generator* generator, const char* distribution,
                                    const warpdice_array* parameters, size_t parameter_count,
                                    const warpdice_device* device, const warpdice_array* out) {
  return guarded([&] {
    const wd::ArrayView view = wd::c::view_of(*required(out, "out"), device_of(device));
    wd::c::fill_next(generator, distribution, wd::c::parameters_of(parameters, parameter_count, view.device()), view);
  });
}

warpdice_status warpdice_fill_shard(const warpdice_generator* first, const int64_t* draw_strides, int draw_rank,
                                    const char* distribution, const warpdice_array* parameters, size_t parameter_count,
                                    const warpdice_device* device, const warpdice_array* out) {
  return guarded([&] {
    const wd::ArrayView view = wd::c::view_of(*required(out, "out"), device_of(device));
    const wd::DrawIndex index{.seed = {required(first, "first")->seed},
                              .stream = {first->stream},
                              .offset = first->offset,
                              .strides = wd::c::extents_of(draw_strides, draw_rank, "draw_strides")};
    wd::c::with_distribution(distribution, wd::c::parameters_of(parameters, parameter_count, view.device()),
                             view.device(), [&](const wd::Distribution& drawn) { wd::fill(view, drawn, index); });
  });
}
