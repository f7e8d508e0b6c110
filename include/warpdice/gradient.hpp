// How the values of a continuous distribution change with its parameters, on the CPU and CUDA.
//
// A value that is a transform of fixed noise is differentiated directly. Any other keeps its quantile as the parameter
// changes (Figurnov, Mohamed and Mnih, "Implicit reparameterization gradients", 2018).
//
// These functions draw the values again, and do not wait for a GPU. Their outputs are f64 for values in f64, and f32
// for all others. They have the same bits on every device, and are finite wherever the values are.
#pragma once

#include <string_view>

#include "warpdice/fill.hpp"

namespace warpdice {

/// Sets each element to the derivative, by the named parameter, of the value that fill() would put there. It is for
/// distributions of single values.
void derivative(const ArrayView& out, const Distribution& distribution, std::string_view parameter,
                const DrawIndex& index);

/// The gradient, by the named parameter, of the sum of `weights` times the values that fill() would put in their place.
/// `out` has the shape of the parameter, or one between that and the one that it is broadcast to. This takes Dirichlet
/// and NormalVectors too.
void gradient(const ArrayView& out, const Distribution& distribution, std::string_view parameter,
              const ConstArrayView& weights, const DrawIndex& index);

/// Adds up `terms` along the axes where `out` would be broadcast to them, in an order that their shapes alone decide.
void sum_to(const ArrayView& out, const ConstArrayView& terms);

}  // namespace warpdice
