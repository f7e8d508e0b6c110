// From a script to a product.
#pragma once

#include "pricing/program/product.hpp"

namespace warpdice::pricing::script {

/// Parses and checks the script. Only its tree goes further, so its text never reaches a compiler.
program::Product product_of(const Script& script, std::size_t assets);

}  // namespace warpdice::pricing::script
