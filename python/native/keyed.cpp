#include "keyed.hpp"

#include <algorithm>

#include "random/backends.hpp"
#include "random/catalogue.hpp"
#include "random/named.hpp"
#include "random/output.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/gradient.hpp"
#include "warpdice/keys.hpp"
#include "warpdice/tensor_ops.hpp"

namespace warpdice::python {
namespace {

const Parameter& operand(const KeyedCall& call, std::size_t place) {
  if (place >= call.operands.size()) {
    fail("{}: it takes more than {} operands", call.operation, call.operands.size());
  }
  return call.operands[place];
}

const ConstArrayView& array_operand(const KeyedCall& call, std::size_t place) {
  const ConstArrayView* const array = operand(call, place).array();
  if (array == nullptr) {
    fail("{}: operand {} must be an array, got a number", call.operation, place);
  }
  return *array;
}

double number_operand(const KeyedCall& call, std::size_t place) {
  if (operand(call, place).array() != nullptr) {
    fail("{}: operand {} must be a number, got an array", call.operation, place);
  }
  return random::number_of(operand(call, place));
}

/// The first `rank` axes.
Extents leading(const Extents& extents, std::size_t rank) {
  Extents part;
  for (std::size_t axis = 0; axis < std::min(rank, extents.size()); ++axis) {
    part.push_back(extents[axis]);
  }
  return part;
}

/// The terms of a sum, stretched along the axes that only its output has, as under vmap. They line up with the
/// output's first `rank` axes.
ConstArrayView stretched(const ConstArrayView& terms, const Extents& out, std::size_t rank) {
  Extents shape = leading(out, rank);
  Extents strides = shape;
  if (terms.rank() > shape.size()) {
    fail("gradient: the output must have at least {} axes, got {}", terms.rank(), shape.size());
  }
  const std::size_t missing = shape.size() - terms.rank();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_own = axis >= missing && terms.shape()[axis - missing] != 1;
    shape[axis] = is_own ? terms.shape()[axis - missing] : shape[axis];
    strides[axis] = is_own ? terms.strides()[axis - missing] : 0;
  }
  return {terms.device(), terms.data(), terms.dtype(), shape, strides};
}

void check_keys(const KeyedCall& call) {
  const ConstArrayView* const keys = call.keys;
  if (keys == nullptr || keys->rank() == 0 || keys->shape()[keys->rank() - 1] != 2 || keys->dtype() != DType::i64) {
    fail("{}: the key must be one that key(), fold_in() or split() gave", call.operation);
  }
  const Device& device = call.out.device();
  if (keys->device().backend() == Backend::cpu && device.backend() == Backend::cuda &&
      random::cuda::is_capturing(device)) {
    fail("{}: a CUDA graph would replay a key on the CPU for ever, so make the key on {}", call.operation,
         device.name());
  }
}

/// The draws are the first `rank` axes of `shape`.
DrawIndex index_of(const KeyedCall& call, const Extents& shape, std::size_t rank) {
  const ConstArrayView& keys = *call.keys;
  const std::size_t batch = keys.rank() - 1;
  if (batch > rank || rank > shape.size()) {
    fail("{}: the draws must have the {} axes of the batch of keys", call.operation, batch);
  }
  const auto* const seeds = static_cast<const std::uint64_t*>(keys.data());
  const std::uint64_t* const streams = keys.size() == 0 ? seeds : seeds + keys.strides()[batch];
  DrawIndex index;
  index.offset = call.offset;
  if (keys.size() == 2 && keys.device().backend() == Backend::cpu) {
    index.seed = {*seeds};
    index.stream = {*streams};
  } else {
    Extents lengths = leading(keys.shape(), batch);
    Extents strides = leading(keys.strides(), batch);
    while (batch > 0 && lengths.size() < rank) {
      lengths.push_back(1);
      strides.push_back(0);
    }
    index.seeds.emplace(keys.device(), seeds, DType::u64, lengths, strides);
    index.streams.emplace(keys.device(), streams, DType::u64, lengths, strides);
  }
  if (call.strides != nullptr) {
    index.strides = *call.strides;
  } else if (batch > 0) {
    index.strides = row_major_strides(leading(shape, rank));
    std::fill_n(&index.strides[0], batch, 0);
  }
  if (call.offsets != nullptr) {
    index.offsets = *call.offsets;
  }
  return index;
}

/// NAME is a distribution, and NAME_by_PARAMETER its derivative, or its gradient if a draw is a row.
void run_distribution(const KeyedCall& call) {
  constexpr std::string_view kBy = "_by_";
  const ArrayView& out = call.out;
  const std::string_view name = call.operation.substr(0, call.operation.find(kBy));
  const std::string_view parameter = call.operation.substr(std::min(name.size() + kBy.size(), call.operation.size()));
  if (const random::DistributionInfo* const info = random::find_distribution(name)) {
    const Distribution distribution(info->id, call.operands);
    const DrawIndex index = index_of(call, out.shape(), out.rank());
    parameter.empty() ? fill(out, distribution, index) : derivative(out, distribution, parameter, index);
  } else if (parameter.empty()) {
    const bool are_rows = name != "integers" && name != "bits";
    fill(out, random::distribution_named(name, call.operands),
         index_of(call, out.shape(), out.rank() - (are_rows ? 1 : 0)));
  } else {
    const ConstArrayView weights = stretched(array_operand(call, call.operands.size() - 1), out.shape(),
                                             out.rank() - (parameter == "cov" ? 1 : 0));
    gradient(out, random::distribution_named(name, call.operands.first(call.operands.size() - 1)), parameter, weights,
             index_of(call, weights.shape(), weights.rank() - 1));
  }
}

}  // namespace

void run(const KeyedCall& call) {
  const ArrayView& out = call.out;
  const std::string_view name = call.operation;
  const runtime::QuietFaults quiet;
  // A fill on a GPU would wait between its pieces to look for an interrupt.
  const runtime::InterruptCheck check(out.device().backend() == Backend::cpu ? runtime::InterruptCheck::current()
                                                                             : nullptr);
  if (name == "sum_to") {
    sum_to(out, stretched(array_operand(call, 0), out.shape(), out.rank()));
    return;
  }
  check_keys(call);
  const auto index = [&] { return index_of(call, out.shape(), out.rank()); };
  if (name == "fold_in") {
    fold_in(out, *call.keys, operand(call, 0));
  } else if (name == "split") {
    split(out, *call.keys);
  } else if (name == "dropout") {
    dropout(out, array_operand(call, 0), number_operand(call, 1), index());
  } else if (name == "stochastic_round") {
    stochastic_round(out, array_operand(call, 0), index());
  } else if (name == "categorical_from_logits") {
    categorical_from_logits(out, array_operand(call, 0), index());
  } else if (name == "categorical_from_probs") {
    categorical_from_probs(out, array_operand(call, 0), index());
  } else {
    run_distribution(call);
  }
}

}  // namespace warpdice::python
