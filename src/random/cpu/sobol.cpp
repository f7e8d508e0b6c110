// Sobol points, a slab of 2^bits at a time. From one slab to the next, every coordinate changes by one xor.
#include "random/cpu/stages.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

constexpr unsigned kPanelWidth = 128;
constexpr std::uint64_t kSlabsAhead = 12;

/// scrambled_digits() of portable/sobol.inc, on a register.
template <class Word>
WARPDICE_FUNCTION Vector<Word> scrambled_lanes(Vector<Word> digits, Vector<Word> shift, Vector<Word> factor,
                                               Vector<Word> twist) {
  digits ^= digits * static_cast<Word>(0x9E3779B97F4A7C16U);
  digits = digits * (factor | 1U) + shift;
  digits ^= digits * (twist << 1);
  digits += twist >> 1 << 1;
  return digits ^ (digits * static_cast<Word>(0xD1342543DE82EF96U));
}

template <class Word>
WARPDICE_FUNCTION Vector<Word> reversed_in_lanes(Vector<Word> words) {
  Vector<Word> result = [&]<std::size_t... Byte>(std::index_sequence<Byte...>) __attribute__((always_inline)) {
    const auto bytes = as_vector_of<std::uint8_t>(words);
    return as_vector_of<Word>(__builtin_shufflevector(bytes, bytes, (Byte ^ (sizeof(Word) - 1))...));
  }(std::make_index_sequence<kVectorBytes>{});
  WARPDICE_UNROLL
  for (unsigned width = 4; width > 0; width /= 2) {
    const Word mask = ~Word{0} / ((Word{1} << width) + 1);
    result = ((result >> width) & mask) | ((result & mask) << width);
  }
  return result;
}

/// Some neighbouring coordinates of a slab, as they go from slab to slab.
template <class Real>
class Panel {
 public:
  Panel(const SobolRequest<Real>& request, unsigned slab_bits, std::uint64_t slab, std::uint64_t first, unsigned width)
      : tables_(request.tables), as_normals_(request.as_normals), slab_bits_(slab_bits), slab_(slab), width_(width) {
    for (unsigned k = 0; k < width; ++k) {
      dim_[k] = static_cast<std::uint32_t>((first + k) % tables_.dims);
      digits_[k] = as_kept(tables_.digits<Word>((slab << slab_bits) + (first + k) / tables_.dims, dim_[k]));
      for (unsigned number = 0; tables_.keys != nullptr && number < detail::SobolTables::kKeys; ++number) {
        keys_[number][k] = tables_.key<Word>(number, dim_[k]);
      }
    }
  }

  /// Writes the next slab's coordinates, rounded up to whole packs. The first call writes the first slab's.
  WARPDICE_FUNCTION void write_next(Real* out) {
    const Word* const __restrict change = next_change();
    const unsigned padded = rounded_up(width_, F::Real::kSize);
    const auto each_pack = [&](const auto& work) __attribute__((always_inline)) {
      for (unsigned k = 0; k < padded; k += F::Real::kSize) {
        work(k);
      }
    };
    const auto advanced = [&](unsigned k) __attribute__((always_inline)) {
      const auto digits = F::Word::load(digits_ + k) ^ F::Word::load(change + k);
      digits.store(digits_ + k);
      return digits;
    };
    if (tables_.keys == nullptr && !as_normals_) {
      each_pack([&](unsigned k) __attribute__((always_inline)) { F::unit_of_digits(advanced(k)).store(out + k); });
      return;
    }
    if (!as_normals_) {
      each_pack([&](unsigned k) __attribute__((always_inline)) {
        F::open_unit_of_digits(scrambled(advanced(k), k)).store(out + k);
      });
      return;
    }
    each_pack([&](unsigned k) __attribute__((always_inline)) {
      const auto unit = F::open_unit_of_digits(tables_.keys != nullptr ? scrambled(advanced(k), k) : advanced(k));
      F::normal_quantile_inside(unit).store(out + k);
    });
  }

 private:
  using F = SamplerFormulas<Real>;
  using Word = detail::WordOf<Real>;

  /// Without scrambling, digits are kept in their usual order, which spares reversing each value's.
  [[nodiscard]] Word as_kept(Word reversed) const {
    return tables_.keys != nullptr ? reversed : detail::reversed_bits(reversed);
  }

  const Word* next_change() {
    if (!started_) {
      started_ = true;
      return no_change_;
    }
    const auto level = static_cast<unsigned>(__builtin_ctzll(++slab_));
    if (((known_levels_ >> level) & 1U) == 0) {
      known_levels_ |= std::uint64_t{1} << level;
      for (unsigned k = 0; k < kPanelWidth; ++k) {
        changes_[level][k] = k < width_ ? as_kept(tables_.slab_change<Word>(slab_bits_, level, dim_[k])) : 0;
      }
    }
    return changes_[level];
  }

  /// For the pack of coordinates from `first` on. The digits come back in their usual order.
  [[nodiscard]] WARPDICE_FUNCTION typename F::Word scrambled(typename F::Word digits, unsigned first) const {
    const auto shift = F::Word::load(keys_[0] + first);
    const auto factor = F::Word::load(keys_[1] + first);
    const auto twist = F::Word::load(keys_[2] + first);
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSamplerParts; ++k) {
      digits.part[k] =
          reversed_in_lanes<Word>(scrambled_lanes<Word>(digits.part[k], shift.part[k], factor.part[k], twist.part[k]));
    }
    return digits;
  }

  detail::SobolTables tables_;
  bool as_normals_;
  unsigned slab_bits_;
  std::uint64_t slab_;
  unsigned width_;
  bool started_ = false;
  std::uint64_t known_levels_ = 0;
  std::uint32_t dim_[kPanelWidth];
  alignas(64) Word digits_[kPanelWidth] = {};
  alignas(64) Word keys_[detail::SobolTables::kKeys][kPanelWidth] = {};
  alignas(64) Word changes_[detail::SobolTables::kBits][kPanelWidth];
  alignas(64) Word no_change_[kPanelWidth] = {};
};

template <class Real>
bool fill_points(const SobolRequest<Real>& request, Chunk chunk) {
  const std::uint64_t dims = request.tables.dims;
  const unsigned bits = sobol_slab_bits(request.tables.dims);
  const std::uint64_t slab_size = dims << bits;
  const std::uint64_t first_slab = chunk.first_index >> bits;
  // Places count from the first slab's start.
  const std::uint64_t begin = (chunk.first_index - (first_slab << bits)) * dims;
  const std::uint64_t end = begin + chunk.count * dims;
  Real* const out = request.draws.out + (chunk.first_index - request.draws.offset) * dims;
  for (std::uint64_t column = 0; column < smaller(slab_size, end); column += kPanelWidth) {
    const auto width = static_cast<unsigned>(smaller<std::uint64_t>(slab_size - column, kPanelWidth));
    Panel<Real> panel(request, bits, first_slab, column, width);
    for (std::uint64_t place = column; place < end; place += slab_size) {
      if (place >= begin && end - place >= width && width % SamplerFormulas<Real>::Real::kSize == 0) {
        // Stores alone would wait for each line of memory in turn.
        if (const std::uint64_t later = place + kSlabsAhead * slab_size; later + width <= end) {
          for (unsigned k = 0; k < width; k += 64 / sizeof(Real)) {
            __builtin_prefetch(out + (later - begin) + k, 1);
          }
        }
        panel.write_next(out + (place - begin));
        continue;
      }
      alignas(64) Real values[kPanelWidth];
      panel.write_next(values);
      const std::uint64_t from = place < begin ? begin : place;
      if (const std::uint64_t to = smaller(place + width, end); from < to) {
        __builtin_memcpy(out + (from - begin), values + (from - place), (to - from) * sizeof(Real));
      }
    }
  }
  return true;
}

}  // namespace

bool fill_chunk(const SobolRequest<float>& request, Chunk chunk) { return fill_points(request, chunk); }
bool fill_chunk(const SobolRequest<double>& request, Chunk chunk) { return fill_points(request, chunk); }

}  // namespace warpdice::random::cpu::WARPDICE_ISA
