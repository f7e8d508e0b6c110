// The body of the GPU kernels for strings whose letters may have several bytes. It builds on pieces.inc.
//
// In each step a group takes as many whole rows as it can, or a part of one long row, and a work-item makes one piece.
// A prefix sum of their sizes says where the pieces go. They are packed into the group's memory, and then stored as
// whole words.

/// A piece has at most 16 letters of 4 bytes and a terminator. The stage starts up to 3 bytes early, to be aligned.
enum { kPieceLetters = 16, kStageWords = kMaxPieceItems * (4 * kPieceLetters + 1) / 4 + 1 };

struct Packing {
  /// All zeros between steps.
  uint32_t stage[kStageWords + kStageWords / 32];
  uint32_t sums[2][kMaxPieceItems];
  /// The size of the step's part of its first row.
  uint32_t total;
};

/// A gap after every 32 words keeps pieces of equal size in different banks.
WARPDICE_STEP WARPDICE_LOCAL uint32_t* staged_word(WARPDICE_LOCAL struct Packing* packing, uint32_t word) {
  return packing->stage + word + word / 32;
}

struct Piece {
  /// Those of each word of the Philox block. 0 stands for none.
  uint32_t letters[4][4];
  uint32_t bytes;
};

WARPDICE_STEP uint32_t bits_of_letter(uint32_t letter) { return ((31 - leading_zeros(letter)) | 7) + 1; }

/// Has no letters if the string ends before it.
WARPDICE_STEP struct Piece make_piece(struct PieceJob job, const WARPDICE_GLOBAL uint32_t* letters, uint32_t in_word,
                                      uint64_t row, uint32_t number) {
  struct Piece piece = {{{0}}, 0};
  const uint64_t index = job.first_index + row;
  const int wanted = (int)(string_length(job.shape, job.source, index) - number * 4 * in_word);
  const struct PhiloxBlock block = fair_block(job.source, index, number, job.shape.of_word);
  uint32_t bits = 0;
  uint32_t words[4] = {block.c0, block.c1, block.c2, block.c3};
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 4; ++k) {
    if (k < in_word) {
      WARPDICE_UNROLL
      for (uint32_t slot = 0; slot < 4; ++slot) {
        const uint32_t letter = letters[upper_product(words[slot], job.shape.letters)];
        words[slot] *= job.shape.letters;
        piece.letters[slot][k] = (int)(slot * in_word + k) < wanted ? letter : 0;
        bits += bits_of_letter(piece.letters[slot][k]);
      }
    }
  }
  piece.bytes = bits / 8;
  return piece;
}

/// The sum of `bytes` over this work-item and the `rank` before it. Every rank is below `span`.
WARPDICE_STEP uint32_t sum_up_to(WARPDICE_LOCAL struct Packing* packing, uint32_t bytes, uint32_t rank, uint32_t span) {
  for (uint32_t distance = 1, side = 0; distance < span; distance *= 2, side ^= 1) {
    packing->sums[side][item_number()] = bytes;
    group_barrier();
    bytes += rank >= distance ? packing->sums[side][item_number() - distance] : 0;
  }
  return bytes;
}

/// Puts the letters and then `last`, which may be 0, from byte `first` of the stage on.
WARPDICE_STEP void pack_piece(WARPDICE_LOCAL struct Packing* packing, struct Piece piece, uint32_t in_word,
                              uint32_t last, uint32_t first) {
  uint32_t bit = 8 * first;
  // What a letter leaves over belongs to the word in which the next one starts.
  uint32_t left_over = 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPieceLetters; ++k) {
    if (k % 4 < in_word) {
      const uint32_t letter = piece.letters[k / 4][k % 4];
      const uint64_t shifted = (uint64_t)letter << (bit % 32);
      set_bits(staged_word(packing, bit / 32), left_over | low_half(shifted));
      left_over = high_half(shifted);
      bit += bits_of_letter(letter);
    }
  }
  set_bits(staged_word(packing, bit / 32), left_over | last << (bit % 32));
}

WARPDICE_STEP uint32_t take_staged(WARPDICE_LOCAL struct Packing* packing, uint32_t word) {
  const uint32_t bytes = *staged_word(packing, word);
  *staged_word(packing, word) = 0;
  return bytes;
}

/// Stores the bytes of one word that lie from `first` to `end`.
WARPDICE_STEP void store_edge(uint32_t bytes, uint32_t word, uint32_t first, uint32_t end,
                              WARPDICE_GLOBAL char* aligned) {
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 4; ++k) {
    if (4 * word + k >= first && 4 * word + k < end) {
      aligned[4 * word + k] = (char)(bytes >> (8 * k));
    }
  }
}

/// Moves bytes `first` to `end` of the stage to the same places from `aligned`. `first` is below 4.
WARPDICE_STEP void store_stage(WARPDICE_LOCAL struct Packing* packing, uint32_t first, uint32_t end,
                               WARPDICE_GLOBAL char* aligned) {
  const uint32_t inner_first = first != 0 ? 1 : 0;
  _Pragma("unroll 1") for (uint32_t word = inner_first + item_number(); word < end / 4; word += group_size()) {
    ((WARPDICE_GLOBAL uint32_t*)aligned)[word] = take_staged(packing, word);
  }
  if (item_number() == 0 && first != 0) {
    store_edge(take_staged(packing, 0), 0, first, end, aligned);
  }
  if (item_number() == group_size() - 1 && end % 4 != 0 && end / 4 >= inner_first) {
    store_edge(take_staged(packing, end / 4), end / 4, first, end, aligned);
  }
}

/// `in_word` is the shape's letters_in_word. A kernel may give it as a constant.
WARPDICE_STEP void write_packed(struct PieceJob job, const WARPDICE_GLOBAL uint32_t* letters, uint32_t in_word,
                                WARPDICE_LOCAL struct Packing* packing) {
  const uint32_t pieces = (job.shape.longest - 1) / (4 * in_word) + 1;
  const uint32_t span = min(pieces, group_size());
  const uint32_t step_rows = group_size() / span;
  const uint32_t own_row = item_number() / span;
  const uint32_t rank = item_number() % span;
  _Pragma("unroll 1") for (uint32_t word = item_number(); word < kStageWords; word += group_size()) {
    *staged_word(packing, word) = 0;
  }
  // The step starts at this piece and byte of this row.
  uint64_t row = group_number() * step_rows;
  uint32_t first_piece = 0;
  uint64_t done = 0;
  while (row < job.rows) {
    group_barrier();
    const uint32_t rows = (uint32_t)min((uint64_t)step_rows, job.rows - row);
    const uint32_t number = first_piece + rank;
    const bool has_piece = own_row < rows && number < pieces;
    struct Piece piece = {{{0}}, 0};
    if (has_piece) {
      piece = make_piece(job, letters, in_word, row + own_row, number);
    }
    const uint32_t sum = sum_up_to(packing, piece.bytes, rank, span);
    WARPDICE_GLOBAL char* const start = job.out + row * job.shape.width + done;
    const uint32_t lead = (uint32_t)(size_t)start % 4;
    if (has_piece) {
      pack_piece(packing, piece, in_word, number + 1 == pieces ? job.shape.terminator : 0,
                 lead + own_row * (uint32_t)job.shape.width + sum - piece.bytes);
    }
    if (item_number() == span - 1) {
      packing->total = sum;
    }
    group_barrier();
    const bool ends_rows = first_piece + span >= pieces;
    const uint64_t bytes = ends_rows ? rows * job.shape.width - done : packing->total;
    const uint32_t staged = (uint32_t)min(bytes, (uint64_t)(4 * kStageWords - lead));
    store_stage(packing, lead, lead + staged, start - lead);
    // The padding of a long row may be more than the stage holds.
    for (uint64_t place = staged + item_number(); place < bytes; place += group_size()) {
      start[place] = 0;
    }
    row += ends_rows ? group_count() * step_rows : 0;
    first_piece = ends_rows ? 0 : first_piece + span;
    done = ends_rows ? 0 : done + bytes;
  }
}
