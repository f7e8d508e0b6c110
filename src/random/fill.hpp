// What the stateless fill shares with its parts, and with the generators that call it.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string_view>

#include "random/draws.hpp"
#include "runtime/arrays/strided.hpp"
#include "warpdice/error.hpp"
#include "warpdice/fill.hpp"

namespace warpdice::random {

/// Is called once the arguments have been checked, before anything is written, unless there are no draws.
using BeforeDrawing = std::function<void(std::string_view operation, std::uint64_t draws)>;

struct FillCall {
  const ArrayView& out;
  const DrawIndex& index;
  const BeforeDrawing& before_drawing;
};

void fill(const FillCall& call, const Distribution& distribution);

// The draws that are rows, in vectors.cpp.
void fill_rows(const FillCall& call, const Dirichlet& distribution);
void fill_rows(const FillCall& call, const MultivariateNormal& distribution);
void fill_rows(const FillCall& call, const NormalVectors& distribution);
void fill_rows(const FillCall& call, Permutation distribution);

// Those that are rows of counts, in count_vectors.cpp.
void fill_rows(const FillCall& call, const Multinomial& distribution);
void fill_rows(const FillCall& call, const MultivariateHypergeometric& distribution);

/// The strides of the draws' indices, for an array of draws of this shape. Checks that no index passes 2^64.
Extents index_strides(std::string_view operation, const DrawIndex& index, const Extents& shape);

/// Checks the type of DrawIndex's seeds, streams or offsets, and returns their address.
const std::uint64_t* keys_in(std::string_view operation, std::string_view name, const ConstArrayView& keys);

/// For the CPU: replaces the pointers to the seed, the stream and the offset by what they point to.
void read_key(Draws<void>& draws);

/// Runs the pieces of a fill. A bad element in one must not keep the others from being written.
class Pieces {
 public:
  /// A host that takes interrupts, such as Python, waits for each piece on a GPU, so that it can stop between them.
  explicit Pieces(const Device& device);

  [[nodiscard]] bool waits() const { return waits_; }
  void run(const std::function<void()>& piece);
  void throw_first_error() const;

 private:
  const Device& device_;
  bool waits_;
  bool has_started_ = false;
  std::exception_ptr first_error_;
};

}  // namespace warpdice::random
