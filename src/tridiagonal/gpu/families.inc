// The portable sources as C++ structs, one for each family of kernels. CUDA compiles their code, and the planner reads
// the sizes of their types.

// NOLINTBEGIN(readability-duplicate-include)
template <class T, Family Kind>
struct Scan {
  static constexpr bool kIsFallback = is_fallback(Kind);
  using Scalar = ComponentOf<T>;
  enum { kPartRows = part_rows(Kind, kTypeOf<T>) };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 1, sides_in_item(Kind))
#include "tridiagonal/portable/scan.inc"
#include "tridiagonal/portable/tree.inc"
};

template <class T>
struct Thomas {
  using Scalar = ComponentOf<T>;
  enum { kPartRows = part_rows(Family::thomas, kTypeOf<T>) };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 1, 1)
#include "tridiagonal/portable/thomas_sweep.inc"
};

template <class T>
struct PivotingTree {
  static constexpr bool kIsFallback = is_fallback(Family::pivoting_tree);
  using Scalar = double;
  enum { kPartRows = part_rows(Family::pivoting_tree, kTypeOf<T>) };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 1, 1)
#include "tridiagonal/portable/pivoted.inc"
#include "tridiagonal/portable/tree.inc"
};

template <class T, Family Kind>
struct BandScan {
  static constexpr bool kIsFallback = is_fallback(Kind);
  using Scalar = std::conditional_t<Kind == Family::band_scan, ComponentOf<T>, double>;
  enum { kPartRows = part_rows(Kind, kTypeOf<T>), kIsLight = 1 };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 2, 1)
#include "tridiagonal/portable/band.inc"
#include "tridiagonal/portable/tree.inc"
};

template <class T, unsigned Reach>
struct CompensatedScan {
  static constexpr bool kIsFallback = is_fallback(Family::compensated_scan);
  using Scalar = double;
  enum { kPartRows = part_rows(Family::compensated_scan, kTypeOf<T>), kIsLight = Reach == 1 && std::floating_point<T> };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, Reach, 1)
#include "tridiagonal/portable/corrected.inc"
#include "tridiagonal/portable/tree.inc"
};

template <class T, unsigned Reach, bool IsRing>
struct CompensatedSweep {
  using Scalar = double;
  static constexpr bool kIsRing = IsRing, kKeepsPivots = false;
  enum {
    kPartRows = part_rows(Family::compensated_sweep, kTypeOf<T>, IsRing ? 2 * Reach : Reach),
    kIsLight = Reach == 1 && std::floating_point<T>
  };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, Reach, 1)
#include "tridiagonal/portable/compensated.inc"
};
// NOLINTEND(readability-duplicate-include)

/// Returns visit.template operator()<the family's struct, the family>(), or an empty result if the type has no such
/// family.
template <class T, class Result, class Visit>
Result with_family(Family family, const Jobs& jobs, const Visit& visit) {
  using enum Family;
  const bool is_wide = jobs.reach == 2;
  switch (family) {
    case scan:
      return visit.template operator()<Scan<T, scan>, scan>();
    case scan_of_sides:
      return visit.template operator()<Scan<T, scan_of_sides>, scan_of_sides>();
    case thomas:
      return visit.template operator()<Thomas<T>, thomas>();
    case pivoting_tree:
      return visit.template operator()<PivotingTree<T>, pivoting_tree>();
    case band_scan:
      return visit.template operator()<BandScan<T, band_scan>, band_scan>();
    case band_scan_in_f64:
      if constexpr (!kTypeOf<T>.is_double) {
        return visit.template operator()<BandScan<T, band_scan_in_f64>, band_scan_in_f64>();
      }
      break;
    case compensated_scan:
      return is_wide ? visit.template operator()<CompensatedScan<T, 2>, compensated_scan>()
                     : visit.template operator()<CompensatedScan<T, 1>, compensated_scan>();
    case compensated_sweep:
      if (jobs.periodic != 0) {
        return is_wide ? visit.template operator()<CompensatedSweep<T, 2, true>, compensated_sweep>()
                       : visit.template operator()<CompensatedSweep<T, 1, true>, compensated_sweep>();
      }
      return is_wide ? visit.template operator()<CompensatedSweep<T, 2, false>, compensated_sweep>()
                     : visit.template operator()<CompensatedSweep<T, 1, false>, compensated_sweep>();
  }
  return {};
}
