// ASCII strings in SIMD, a batch of pieces at a time. Other strings are made one by one.
#include "random/cpu/kernels.hpp"
#include "random/cpu/noise.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

using detail::kAsciiPiece;
using detail::StringShape;
using detail::StringSource;
using Bytes = Vector<std::int8_t>;
using Pairs = Vector<std::uint64_t>;

constexpr unsigned kBatchPieces = 256;
constexpr unsigned kVectorPieces = kVectorBytes / kAsciiPiece;

/// Turns digits into letters. Most alphabets are a few runs, each of which is a compare and an add.
class Speller {
 public:
  explicit Speller(const StringRequest& request) : letters_(request.letters) {
    std::uint32_t shift = 0;
    for (std::uint32_t digit = 0; digit < request.shape.letters && runs_ <= kMaxRuns; ++digit) {
      if (digit == 0 || letters_[digit] - digit != shift) {
        before_run_[runs_] = static_cast<std::int8_t>(digit - 1);
        change_[runs_++] = static_cast<std::int8_t>(letters_[digit] - digit - shift);
        shift = letters_[digit] - digit;
      }
    }
  }

  WARPDICE_FUNCTION void spell(Bytes digits, char* out) const {
    if (runs_ > kMaxRuns) {
      store_vector(out, digits);
      for (unsigned k = 0; k < kVectorBytes; ++k) {
        out[k] = static_cast<char>(letters_[static_cast<unsigned char>(out[k])]);
      }
      return;
    }
    auto spelt = as_vector_of<std::uint8_t>(digits);
    for (unsigned run = 0; run < runs_; ++run) {
      spelt += as_vector_of<std::uint8_t>((digits > before_run_[run]) & change_[run]);
    }
    store_vector(out, spelt);
  }

 private:
  static constexpr unsigned kMaxRuns = 12;

  const std::uint32_t* letters_;
  unsigned runs_ = 0;
  std::int8_t before_run_[kMaxRuns + 1]{};
  std::int8_t change_[kMaxRuns + 1]{};
};

/// The four digits of the even words, in the place of the odd ones. `rest` has the even words, and then what is left.
WARPDICE_FUNCTION Pairs digits_of_even(Words& rest, std::uint32_t letters) {
  Pairs digits{};
  WARPDICE_UNROLL
  for (unsigned k = 0; k < 4; ++k) {
    rest = multiply_even(rest, Words{} + letters);
    digits |= (as_vector_of<std::uint64_t>(rest) & 0xffffffff00000000U) << (8 * k);
  }
  return digits;
}

struct Digits {
  Bytes digits;
  /// A bit for each word that is not fair.
  std::uint64_t unfair;
};

WARPDICE_FUNCTION Digits digits_of(Words words, const StringShape& shape) {
  Words even = words;
  Words odd = as_vector_of<std::uint32_t>(as_vector_of<std::uint64_t>(words) >> 32);
  const Pairs digits = (digits_of_even(even, shape.letters) >> 32) | digits_of_even(odd, shape.letters);
  const Pairs rests = (as_vector_of<std::uint64_t>(even) & 0xffffffffU) | (as_vector_of<std::uint64_t>(odd) << 32);
  return {as_vector_of<std::int8_t>(digits), lane_bits(as_vector_of<std::uint32_t>(rests) < shape.of_word.least_rest)};
}

/// Consecutive pieces of strings whose indices share their upper half.
struct Batch {
  std::uint32_t high_half;
  unsigned count = 0;
  std::uint32_t low_halves[kBatchPieces];
  std::uint32_t pieces[kBatchPieces];

  Batch(std::uint64_t first_index, std::uint32_t in_row) : high_half(detail::high_half(first_index)) {
    std::uint32_t low_half = detail::low_half(first_index);
    for (std::uint32_t k = 0, piece = 0; k < kBatchPieces; ++k) {
      low_halves[k] = low_half;
      pieces[k] = piece++;
      low_half += piece == in_row ? 1 : 0;
      piece = piece == in_row ? 0 : piece;
    }
  }

  void advance(std::uint32_t in_row) {
    const std::uint32_t rows = kBatchPieces / in_row;
    const std::uint32_t rest = kBatchPieces % in_row;
    for (unsigned k = 0; k < kBatchPieces; ++k) {
      const bool carries = pieces[k] + rest >= in_row;
      low_halves[k] += rows + (carries ? 1 : 0);
      pieces[k] += rest - (carries ? in_row : 0);
    }
  }

  [[nodiscard]] std::uint64_t index(unsigned k) const { return detail::joined_halves(high_half, low_halves[k]); }
};

__attribute__((noinline)) void make_fair(const StringShape& shape, const StringSource& source, const Batch& batch,
                                         unsigned first, std::uint64_t unfair, char* blocks) {
  for (unsigned k = first; unfair != 0; ++k, unfair >>= 4) {
    if (unfair % 16 != 0) {
      store_vector(blocks + k * kAsciiPiece, fair_block(source, batch.index(k), batch.pieces[k], shape.of_word));
    }
  }
}

/// Writes whole registers of pieces.
void spell_batch(const StringShape& shape, const StringSource& source, const Speller& speller, const Batch& batch,
                 char* out) {
  alignas(kVectorBytes) char blocks[kBatchPieces * kAsciiPiece];
  const auto lanes_of = [](const std::uint32_t* all) {
    return [all](unsigned block) { return in_lane_order(load_vector<std::uint32_t>(all + block)); };
  };
  write_blocks({source.key, source.stream, batch.high_half}, batch.count, blocks, lanes_of(batch.low_halves),
               lanes_of(batch.pieces));
  const StringShape own_shape = shape;  // which no store can change
  for (unsigned first = 0; first < batch.count; first += kVectorPieces) {
    Digits made = digits_of(load_vector<std::uint32_t>(blocks + first * kAsciiPiece), own_shape);
    if (made.unfair != 0) {
      make_fair(shape, source, batch, first, made.unfair, blocks);
      made = digits_of(load_vector<std::uint32_t>(blocks + first * kAsciiPiece), own_shape);
    }
    // The next batch's memory arrives while Philox works.
    __builtin_prefetch(out + (first + kBatchPieces) * kAsciiPiece, 1);
    speller.spell(made.digits, out + first * kAsciiPiece);
  }
}

void place_batch(const StringRequest& request, const StringSource& source, const Batch& batch, const char* letters) {
  const StringShape shape = request.shape;
  for (unsigned k = 0; k < batch.count; ++k) {
    char* const row = request.draws.out + (batch.index(k) - request.draws.offset) * shape.width;
    const std::uint32_t start = batch.pieces[k] * kAsciiPiece;
    if (shape.longest - start >= kAsciiPiece) {
      __builtin_memcpy(row + start, letters + k * kAsciiPiece, kAsciiPiece);
    } else {
      __builtin_memcpy(row + start, letters + k * kAsciiPiece, shape.longest - start);
    }
    if (shape.longest - start <= kAsciiPiece) {
      finish_row(shape, row, row + string_length(shape, source, batch.index(k)));
    }
  }
}

void fill_pieces(const StringRequest& request, const StringSource& source, Chunk chunk) {
  const Speller speller(request);
  const std::uint32_t in_row = ascii_pieces(request.shape);
  char* const out = request.draws.out + (chunk.first_index - request.draws.offset) * request.shape.width;
  const std::uint64_t total = std::uint64_t{chunk.count} * in_row;
  Batch batch(chunk.first_index, in_row);
  for (std::uint64_t done = 0; done < total; done += kBatchPieces, batch.advance(in_row)) {
    batch.count = static_cast<unsigned>(total - done < kBatchPieces ? total - done : kBatchPieces);
    if (is_all_letters(request.shape) && batch.count % kVectorPieces == 0) {
      spell_batch(request.shape, source, speller, batch, out + done * kAsciiPiece);
    } else {
      alignas(kVectorBytes) char letters[kBatchPieces * kAsciiPiece];
      spell_batch(request.shape, source, speller, batch, letters);
      place_batch(request, source, batch, letters);
    }
  }
}

}  // namespace

bool fill_chunk(const StringRequest& request, Chunk chunk) {
  const StringSource source = source_of(request);
  if (is_made_in_pieces(request)) {
    fill_pieces(request, source, chunk);
    return true;
  }
  for (std::uint64_t index = chunk.first_index; index - chunk.first_index < chunk.count; ++index) {
    write_string(request.shape, request.letters, source, index,
                 request.draws.out + (index - request.draws.offset) * request.shape.width);
  }
  return true;
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
