// The bodies of the GPU kernels, for CUDA and OpenCL.

WARPDICE_STEP void mwc_seed_one(struct MwcSeeding job, WARPDICE_GLOBAL uint32_t* states) {
  const uint64_t number = number_in_launch();
  if (number < job.generators) {
    mwc_store(mwc_seeded(job.seed, job.stream, job.first + number), states, number);
  }
}

WARPDICE_STEP void mwc_jump_one(struct MwcJump job, WARPDICE_GLOBAL uint32_t* states) {
  const uint64_t number = number_in_launch();
  if (number < job.generators) {
    mwc_store(mwc_jumped(mwc_loaded(states, number), job.jump), states, number);
  }
}

/// Where the run of a thread starts in its generator's share, in the first round.
WARPDICE_STEP uint64_t mwc_first_place(struct MwcTeamFill job, uint64_t thread) {
  return (thread & (((uint64_t)1 << job.team_bits) - 1)) * kMwcRunWords;
}

/// Stores those of four words that lie in the share.
WARPDICE_STEP void mwc_store_quad(struct MwcTeamFill job, uint4 quad, uint64_t number, uint64_t place,
                                  WARPDICE_GLOBAL uint32_t* out) {
  if (number >= job.generators) {
    return;
  }
  out += number * job.words_each + place;
  if (job.is_aligned != 0 && place + 4 <= job.words_each) {
    *(WARPDICE_GLOBAL uint4*)out = quad;
    return;
  }
  const uint32_t words[4] = {quad.x, quad.y, quad.z, quad.w};
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 4; ++k) {
    if (place + k < job.words_each) {
      out[k] = words[k];
    }
  }
}

/// The runs pass through `staged`, so that neighbouring threads store neighbouring quads. It has a quad to spare for
/// each thread, which keeps them apart in its banks.
WARPDICE_STEP void mwc_fill_in_team(struct MwcTeamFill job, const WARPDICE_GLOBAL uint32_t* states,
                                    WARPDICE_GLOBAL uint32_t* out, WARPDICE_LOCAL uint4* staged) {
  const uint64_t number = number_in_launch() >> job.team_bits;
  struct MwcState start =
      mwc_skipped(mwc_loaded(states, number < job.generators ? number : 0), mwc_first_place(job, number_in_launch()));
  for (uint64_t done = 0; done < job.words_each; done += (uint64_t)kMwcRunWords << job.team_bits) {
    struct MwcState state = start;
    WARPDICE_UNROLL
    for (uint32_t quad = 0; quad < kMwcRunQuads; ++quad) {
      const uint32_t first = mwc_next(&state);
      const uint32_t second = mwc_next(&state);
      const uint32_t third = mwc_next(&state);
      staged[item_number() * (kMwcRunQuads + 1) + quad] = four_words(first, second, third, mwc_next(&state));
    }
    start = mwc_jumped(start, job.stride);
    group_barrier();
    WARPDICE_UNROLL
    for (uint32_t pass = 0; pass < kMwcRunQuads; ++pass) {
      const uint32_t quad = pass * group_size() + item_number();
      const uint64_t maker = group_number() * group_size() + quad / kMwcRunQuads;
      mwc_store_quad(job, staged[quad + quad / kMwcRunQuads], maker >> job.team_bits,
                     done + mwc_first_place(job, maker) + quad % kMwcRunQuads * 4, out);
    }
    group_barrier();
  }
}
