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

WARPDICE_STEP void mwc_fill_in_team(struct MwcTeamFill job, const WARPDICE_GLOBAL uint32_t* states,
                                    WARPDICE_GLOBAL uint32_t* out) {
  const uint64_t number = number_in_launch() >> job.team_bits;
  const uint64_t stride = (uint64_t)4 << job.team_bits;
  uint64_t place = 4 * number_in_launch() & (stride - 1);
  if (number >= job.generators || place >= job.words_each) {
    return;
  }
  out += number * job.words_each;
  struct MwcState start = mwc_skipped(mwc_loaded(states, number), place);
  for (; place < job.words_each; place += stride, start = mwc_jumped(start, job.stride)) {
    struct MwcState state = start;
    uint32_t words[4];
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < 4; ++k) {
      words[k] = mwc_next(&state);
    }
    if (job.is_aligned != 0 && place + 4 <= job.words_each) {
      *(WARPDICE_GLOBAL uint4*)(out + place) = four_words(words[0], words[1], words[2], words[3]);
    } else {
      WARPDICE_UNROLL
      for (uint32_t k = 0; k < 4; ++k) {
        if (place + k < job.words_each) {
          out[place + k] = words[k];
        }
      }
    }
  }
}
