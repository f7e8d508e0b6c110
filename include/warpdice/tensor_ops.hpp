// Random operations on the values of an array, as machine learning uses them.
//
// Each runs on the device of `out`, which is the CPU or a CUDA GPU, and gives the same bits on both. Each element of
// `out` is one draw of the index. Arrays may have any strides, and inputs are f16, bf16, f32 or f64. Nothing waits for
// a GPU, and a CUDA graph may capture the work. A bad argument throws InvalidArgument, and nothing is written.
#pragma once

#include "warpdice/array_view.hpp"
#include "warpdice/fill.hpp"

namespace warpdice {

/// Draws places along the last axis of `logits`, with the probabilities of its softmax. The other axes are broadcast to
/// `out`, which is i32 or i64. A logit of minus infinity is never drawn.
///
/// A row that holds NaN or plus infinity, or nothing but minus infinity, gives -1. It then throws as a bad element of a
/// fill's parameter does: here on the CPU, and at the calling thread's next synchronisation on a GPU.
void categorical_from_logits(const ArrayView& out, const ConstArrayView& logits, const DrawIndex& index);

/// The same for probabilities, which need not sum to 1. They must be finite and not negative, and not all 0.
void categorical_from_probs(const ArrayView& out, const ConstArrayView& probs, const DrawIndex& index);

/// Makes each element 0 with the probability `p`, and multiplies the others by 1 / (1 - p). `x` is broadcast to `out`,
/// has its type, and may be `out` itself. Which elements are dropped depends on `p` and the index alone, so the same
/// call on a gradient is the backward pass.
void dropout(const ArrayView& out, const ConstArrayView& x, double p, const DrawIndex& index);

/// Rounds each element to one of its two neighbours in the type of `out`, so that the mean is the element itself. What
/// that type can hold stays as it is. Past the largest finite number, infinity stands for the next power of two.
/// `x` is broadcast to `out`, and may be `out` itself.
void stochastic_round(const ArrayView& out, const ConstArrayView& x, const DrawIndex& index);

}  // namespace warpdice
