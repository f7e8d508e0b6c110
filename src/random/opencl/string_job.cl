// What the kernels of strings share.
#include "draws.cl"

enum { kStringsKind = wd_kind_strings };

#include "random/strings/letters.inc"
#include "random/strings/pieces.inc"

#define STRING_PARAMETERS DRAW_PARAMETERS, struct StringShape shape, struct StringSource source, ARRAY(letters)

WARPDICE_INLINE struct PieceJob job_of(struct Draws draws, struct StringShape shape, struct StringSource source) {
  const struct PieceJob job = {shape, source, draws.offset, draws.count, (__global char*)draws.out};
  return job;
}
