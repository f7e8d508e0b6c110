// The work that generators of `mwc` give a back end, in the subset that C++, CUDA and OpenCL C share.

struct MwcSeeding {
  uint64_t generators;
  uint64_t seed, stream, first;
};

struct MwcJump {
  uint64_t generators;
  struct MwcState jump;
};

// NOLINTNEXTLINE(performance-enum-size): OpenCL C cannot give it a type
enum { kMwcRunQuads = 4, kMwcRunWords = 4 * kMwcRunQuads, kMwcGroupSize = 256 };

/// A GPU's fill. A team of threads shares a generator: each makes a run of words, and then jumps over the others' runs.
struct MwcTeamFill {
  uint64_t generators;
  uint64_t words_each;
  /// The jump over a run for each thread of a team.
  struct MwcState stride;
  uint32_t team_bits;
  /// Whether every share starts at a multiple of 16 bytes.
  uint32_t is_aligned;
};
