// From random words to strings, for C++, CUDA and OpenCL C. docs/reference/bits.md defines the bits.

/// A word picks one of `count` choices, by the upper half of word * count. It is fair unless the lower half is below
/// `least_rest`: Lemire, "Fast random integer generation in an interval" (2019).
struct Choices {
  uint32_t count, least_rest;
};

struct StringShape {
  /// Of a row, in bytes.
  uint64_t width;
  /// letters ^ letters_in_word.
  struct Choices of_word;
  struct Choices lengths;
  uint32_t letters, letters_in_word;
  uint32_t shortest, longest;
  /// Whether every letter is one byte. If they also follow each other, `first_letter` is the first, or else 0.
  uint32_t is_ascii, first_letter;
  uint32_t terminator;
  uint32_t by_park_miller;
};

struct StringSource {
  uint64_t seed, stream;
  /// Of attempt 0.
  struct PhiloxKey key;
};

/// A piece is the letters of one Philox block. For the length there is a piece of its own.
WARPDICE_CONSTANT uint32_t kLengthPiece = 0xffffffffU;
WARPDICE_CONSTANT uint32_t kAsciiPiece = 16;

WARPDICE_INLINE uint32_t ascii_pieces(struct StringShape shape) {
  return (shape.longest + kAsciiPiece - 1) / kAsciiPiece;
}

WARPDICE_INLINE bool is_fair(uint32_t word, struct Choices choices) {
  return word * choices.count >= choices.least_rest;
}

WARPDICE_INLINE struct PhiloxKey string_key(uint64_t seed, uint32_t attempt) {
  return derived_key(seed, kAlgorithmVersion, kStringsKind, 8, 0, attempt);
}

WARPDICE_INLINE struct PhiloxBlock piece_block(struct PhiloxKey key, uint64_t stream, uint64_t index, uint32_t piece) {
  key.k0 += piece;
  return philox_block(key, stream, index);
}

/// Each word of a piece is that of its first attempt that is fair.
WARPDICE_INLINE struct PhiloxBlock fair_block(struct StringSource source, uint64_t index, uint32_t piece,
                                              struct Choices choices) {
  struct PhiloxBlock block = piece_block(source.key, source.stream, index, piece);
  for (uint32_t attempt = 1; !(is_fair(block.c0, choices) && is_fair(block.c1, choices) && is_fair(block.c2, choices) &&
                               is_fair(block.c3, choices));
       ++attempt) {
    const struct PhiloxBlock next = piece_block(string_key(source.seed, attempt), source.stream, index, piece);
    block.c0 = is_fair(block.c0, choices) ? block.c0 : next.c0;
    block.c1 = is_fair(block.c1, choices) ? block.c1 : next.c1;
    block.c2 = is_fair(block.c2, choices) ? block.c2 : next.c2;
    block.c3 = is_fair(block.c3, choices) ? block.c3 : next.c3;
  }
  return block;
}

WARPDICE_INLINE uint32_t length_of_word(struct StringShape shape, uint32_t word) {
  return shape.shortest + high_half(wide_product(word, shape.lengths.count));
}

WARPDICE_INLINE uint32_t string_length(struct StringShape shape, struct StringSource source, uint64_t index) {
  return shape.lengths.count == 1 ? shape.longest
                                  : length_of_word(shape, fair_block(source, index, kLengthPiece, shape.lengths).c0);
}

/// A letter holds its UTF-8 bytes, the first lowest. Returns where they end.
WARPDICE_INLINE WARPDICE_GLOBAL char* put_letter(WARPDICE_GLOBAL char* end, uint32_t letter) {
  do {
    *end++ = (char)letter;
    letter >>= 8;
  } while (letter != 0);
  return end;
}

/// A word's letters are the digits of its choice, the leading one first. Writes at most `wanted` of them.
WARPDICE_INLINE WARPDICE_GLOBAL char* put_word(struct StringShape shape, const WARPDICE_GLOBAL uint32_t* letters,
                                               uint32_t word, uint32_t wanted, WARPDICE_GLOBAL char* end) {
  for (uint32_t k = 0; k < shape.letters_in_word && k < wanted; ++k) {
    const uint64_t product = wide_product(word, shape.letters);
    end = put_letter(end, letters[high_half(product)]);
    word = low_half(product);
  }
  return end;
}

WARPDICE_INLINE void finish_row(struct StringShape shape, WARPDICE_GLOBAL char* row, WARPDICE_GLOBAL char* end) {
  for (uint32_t next = shape.terminator; end < row + shape.width; next = 0) {
    *end++ = (char)next;
  }
}

/// The words of Park and Miller's sequence that each string has to itself.
WARPDICE_INLINE uint32_t minimal_words(struct StringShape shape) {
  return shape.longest + (shape.lengths.count > 1 ? 1 : 0);
}

WARPDICE_INLINE uint32_t minimal_choice(uint32_t x, uint32_t count) {
  // An unfair word gives way to one from elsewhere in the sequence, so that no later string has to move.
  const uint32_t elsewhere = 48271;
  while (x > (kMinimalModulus - 1) / count * count) {
    x = minimal_product(x, elsewhere);
  }
  return (x - 1) % count;
}

WARPDICE_INLINE WARPDICE_GLOBAL char* put_minimal_letters(struct StringShape shape,
                                                          const WARPDICE_GLOBAL uint32_t* letters, uint64_t seed,
                                                          uint64_t index, WARPDICE_GLOBAL char* end) {
  uint32_t x =
      minimal_skipped(minimal_start(seed), kMinimalMultiplier, index % (kMinimalModulus - 1) * minimal_words(shape));
  uint32_t length = shape.shortest;
  if (shape.lengths.count > 1) {
    x = minimal_product(x, kMinimalMultiplier);
    length += minimal_choice(x, shape.lengths.count);
  }
  for (uint32_t k = 0; k < length; ++k) {
    x = minimal_product(x, kMinimalMultiplier);
    end = put_letter(end, letters[minimal_choice(x, shape.letters)]);
  }
  return end;
}

WARPDICE_INLINE WARPDICE_GLOBAL char* put_philox_letters(struct StringShape shape,
                                                         const WARPDICE_GLOBAL uint32_t* letters,
                                                         struct StringSource source, uint64_t index,
                                                         WARPDICE_GLOBAL char* end) {
  const uint32_t length = string_length(shape, source, index);
  for (uint32_t piece = 0, made = 0; made < length; ++piece) {
    const struct PhiloxBlock block = fair_block(source, index, piece, shape.of_word);
    for (uint32_t slot = 0; slot < 4 && made < length; ++slot, made += shape.letters_in_word) {
      end = put_word(shape, letters, word_of(block, slot), length - made, end);
    }
  }
  return end;
}

/// The definition of string `index`.
WARPDICE_INLINE void write_string(struct StringShape shape, const WARPDICE_GLOBAL uint32_t* letters,
                                  struct StringSource source, uint64_t index, WARPDICE_GLOBAL char* row) {
  finish_row(shape, row,
             shape.by_park_miller != 0 ? put_minimal_letters(shape, letters, source.seed, index, row)
                                       : put_philox_letters(shape, letters, source, index, row));
}

/// A GPU's work-item makes this many pieces, in groups of at most so many work-items.
WARPDICE_CONSTANT uint32_t kPieceSteps = 8;
enum { kMaxPieceItems = 256 };
