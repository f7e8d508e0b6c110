// The bodies of the GPU kernels for ASCII strings. A work-item makes a piece at a time, and its group consecutive
// pieces.

enum { kAsciiTable = 128, kStageQuads = kMaxPieceItems * 17 / 16 + 2 };

struct PieceJob {
  struct StringShape shape;
  struct StringSource source;
  uint64_t first_index, rows;
  WARPDICE_GLOBAL char* out;
};

struct Cursor {
  uint64_t row;
  uint32_t piece;
};

WARPDICE_STEP struct Cursor cursor_at(struct StringShape shape, uint64_t piece) {
  const struct Cursor cursor = {piece / ascii_pieces(shape), (uint32_t)(piece % ascii_pieces(shape))};
  return cursor;
}

/// The sum, without a division.
WARPDICE_STEP struct Cursor moved_by(struct StringShape shape, struct Cursor cursor, struct Cursor distance) {
  const bool carries = cursor.piece + distance.piece >= ascii_pieces(shape);
  cursor.row += distance.row + (carries ? 1 : 0);
  cursor.piece += distance.piece - (carries ? ascii_pieces(shape) : 0);
  return cursor;
}

WARPDICE_STEP uint64_t first_piece_of_group() { return group_number() * group_size() * kPieceSteps; }

WARPDICE_STEP void share_letters(struct StringShape shape, const WARPDICE_GLOBAL uint32_t* letters,
                                 WARPDICE_LOCAL unsigned char* table) {
  for (uint32_t k = item_number(); k < shape.letters && shape.first_letter == 0; k += group_size()) {
    table[k] = (unsigned char)letters[k];
  }
  group_barrier();
}

/// The first is lowest.
WARPDICE_STEP uint32_t four_letters(struct StringShape shape, const WARPDICE_LOCAL unsigned char* table, bool is_run,
                                    uint32_t word) {
  uint32_t four = is_run ? shape.first_letter * 0x01010101U : 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 4; ++k) {
    const uint64_t product = wide_product(word, shape.letters);
    four += (is_run ? high_half(product) : table[high_half(product)]) << (8 * k);
    word = low_half(product);
  }
  return four;
}

WARPDICE_STEP uint4 letters_of_block(struct StringShape shape, const WARPDICE_LOCAL unsigned char* table, bool is_run,
                                     struct PhiloxBlock block) {
  return four_words(four_letters(shape, table, is_run, block.c0), four_letters(shape, table, is_run, block.c1),
                    four_letters(shape, table, is_run, block.c2), four_letters(shape, table, is_run, block.c3));
}

WARPDICE_STEP uint4 piece_letters(struct PieceJob job, const WARPDICE_LOCAL unsigned char* table, struct Cursor at) {
  const struct PhiloxBlock block = fair_block(job.source, job.first_index + at.row, at.piece, job.shape.of_word);
  // One branch, with a constant on either side.
  return job.shape.first_letter != 0 ? letters_of_block(job.shape, table, true, block)
                                     : letters_of_block(job.shape, table, false, block);
}

/// For aligned rows that are whole pieces and nothing else.
WARPDICE_STEP void write_dense(struct PieceJob job, const WARPDICE_LOCAL unsigned char* table) {
  const struct Cursor stride = cursor_at(job.shape, group_size());
  uint64_t piece = first_piece_of_group() + item_number();
  struct Cursor own = cursor_at(job.shape, piece);
  for (uint32_t step = 0; step < kPieceSteps && own.row < job.rows; ++step, piece += group_size()) {
    ((WARPDICE_GLOBAL uint4*)job.out)[piece] = piece_letters(job, table, own);
    own = moved_by(job.shape, own, stride);
  }
}

/// In the output, or its end.
WARPDICE_STEP uint64_t byte_at(struct PieceJob job, struct Cursor at) {
  return at.row < job.rows ? at.row * job.shape.width + at.piece * kAsciiPiece : job.rows * job.shape.width;
}

/// A row's last piece has the rest of the row, which may be a byte more than the others have.
WARPDICE_STEP void stage_piece(struct PieceJob job, const WARPDICE_LOCAL unsigned char* table, struct Cursor at,
                               WARPDICE_LOCAL char* to) {
  const uint4 letters = piece_letters(job, table, at);
  const uint32_t words[4] = {letters.x, letters.y, letters.z, letters.w};
  const uint32_t start = at.piece * kAsciiPiece;
  const uint32_t bytes = at.piece + 1 < ascii_pieces(job.shape) ? kAsciiPiece : (uint32_t)job.shape.width - start;
  const int used = (int)(string_length(job.shape, job.source, job.first_index + at.row) - start);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k <= kAsciiPiece; ++k) {
    if (k < bytes) {
      to[k] = (char)((int)k < used ? words[k / 4 % 4] >> (k % 4 * 8) : 0);
    }
  }
  if ((uint32_t)used < bytes) {
    to[used] = (char)job.shape.terminator;
  }
}

/// Copies bytes `first` to `end` of the stage to the same places from `aligned`, 16 at a time but for both edges.
WARPDICE_STEP void unstage(const WARPDICE_LOCAL uint4* stage, uint32_t first, uint32_t end,
                           WARPDICE_GLOBAL char* aligned) {
  const uint32_t inner_first = min((first + 15) / 16 * 16, end);
  const uint32_t inner_end = max(end / 16 * 16, inner_first);
  for (uint32_t quad = inner_first / 16 + item_number(); quad < inner_end / 16; quad += group_size()) {
    ((WARPDICE_GLOBAL uint4*)aligned)[quad] = stage[quad];
  }
  for (uint32_t edge = item_number(); edge < 32; edge += group_size()) {
    const uint32_t place = edge < 16 ? first + edge : inner_end + edge - 16;
    if (place < (edge < 16 ? inner_first : end)) {
      aligned[place] = ((const WARPDICE_LOCAL char*)stage)[place];
    }
  }
}

/// For any rows. The bytes go through the group's memory, so that the stores are still wide.
WARPDICE_STEP void write_staged(struct PieceJob job, const WARPDICE_LOCAL unsigned char* table,
                                WARPDICE_LOCAL uint4* stage) {
  const struct Cursor stride = cursor_at(job.shape, group_size());
  struct Cursor group = cursor_at(job.shape, first_piece_of_group());
  struct Cursor own = moved_by(job.shape, group, cursor_at(job.shape, item_number()));
  for (uint32_t step = 0; step < kPieceSteps; ++step) {
    const uint64_t begin = byte_at(job, group);
    const uint32_t lead = (uint32_t)((size_t)job.out + begin) % 16;
    if (own.row < job.rows) {
      stage_piece(job, table, own, (WARPDICE_LOCAL char*)stage + lead + (uint32_t)(byte_at(job, own) - begin));
    }
    group = moved_by(job.shape, group, stride);
    own = moved_by(job.shape, own, stride);
    group_barrier();
    unstage(stage, lead, lead + (uint32_t)(byte_at(job, group) - begin), job.out + begin - lead);
    group_barrier();
  }
}
