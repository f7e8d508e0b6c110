// Strings, by the row or in pieces of ASCII.
#include "string_job.cl"

__kernel void each_string(STRING_PARAMETERS) {
  const struct Draws draws = DRAWS;
  const ulong row = number_in_launch();
  if (row < draws.count) {
    write_string(shape, POINTER(uint, letters), source, draws.offset + row,
                 (__global char*)draws.out + row * shape.width);
  }
}

__kernel void dense_pieces(STRING_PARAMETERS) {
  __local uchar table[kAsciiTable];
  share_letters(shape, POINTER(uint, letters), table);
  write_dense(job_of(DRAWS, shape, source), table);
}

__kernel void staged_pieces(STRING_PARAMETERS) {
  __local uchar table[kAsciiTable];
  __local uint4 stage[kStageQuads];
  share_letters(shape, POINTER(uint, letters), table);
  write_staged(job_of(DRAWS, shape, source), table, stage);
}
