#include "life/symmetry.hpp"

#include <array>
#include <cstdlib>

#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

constexpr Transform kIdentity{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/// The smallest group that has these maps.
std::vector<Transform> generated_by(std::initializer_list<Transform> generators) {
  std::vector<Transform> group{kIdentity};
  for (std::size_t k = 0; k < group.size(); ++k) {
    for (const Transform& generator : generators) {
      const Transform product{generator(group[k].x), generator(group[k].y), generator(group[k].z)};
      if (std::ranges::find(group, product) == group.end()) {
        group.push_back(product);
      }
    }
  }
  return group;
}

constexpr Transform kMirrorX{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
constexpr Transform kInversion{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
constexpr Transform kHalfTurn{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
constexpr Transform kQuarterTurn{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}};
constexpr Transform kThirdTurn{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};

}  // namespace

std::vector<Point> offsets_of(Neighbourhood neighbourhood) {
  std::vector<Point> offsets;
  for (const int z : {-1, 0, 1}) {
    for (const int y : {-1, 0, 1}) {
      for (const int x : {-1, 0, 1}) {
        const int axes = std::abs(x) + std::abs(y) + std::abs(z);
        const bool is_hexahedral = axes == 1 || (axes == 2 && x + y + z == 0);
        const bool belongs[] = {axes > 0, axes == 1, axes == 2, axes == 3, is_hexahedral, axes > 0 && z == 0};
        if (belongs[static_cast<unsigned>(neighbourhood)]) {
          offsets.push_back({x, y, z});
        }
      }
    }
  }
  return offsets;
}

bool preserves(const Transform& transform, Neighbourhood neighbourhood) {
  const std::vector<Point> offsets = offsets_of(neighbourhood);
  std::vector<Point> images(offsets.size());
  std::ranges::transform(offsets, images.begin(), transform);
  return std::ranges::is_permutation(offsets, images);
}

std::span<const Transform> symmetries_of(Neighbourhood neighbourhood) {
  // The hexahedral offsets are the edges of a tetrahedron with corners at the origin and the unit vectors. The third
  // map takes each corner to the next.
  static const std::array kGroups{group_of(Symmetry::oh), group_of(Symmetry::c4v),
                                  generated_by({kInversion, kThirdTurn, {{-1, 1, 0}, {-1, 0, 1}, {-1, 0, 0}}})};
  return kGroups[neighbourhood == Neighbourhood::planar ? 1 : neighbourhood == Neighbourhood::hexahedral ? 2 : 0];
}

std::vector<Transform> group_of(Symmetry symmetry) {
  switch (symmetry) {
    case Symmetry::c1:
      return {kIdentity};
    case Symmetry::cs:
      return generated_by({kMirrorX});
    case Symmetry::ci:
      return generated_by({kInversion});
    case Symmetry::c2:
      return generated_by({kHalfTurn});
    case Symmetry::c2v:
      return generated_by({kHalfTurn, kMirrorX});
    case Symmetry::c4:
      return generated_by({kQuarterTurn});
    case Symmetry::c4v:
      return generated_by({kQuarterTurn, kMirrorX});
    case Symmetry::d2h:
      return generated_by({kHalfTurn, kMirrorX, kInversion});
    case Symmetry::d4h:
      return generated_by({kQuarterTurn, kMirrorX, kInversion});
    case Symmetry::c3:
      return generated_by({kThirdTurn});
    case Symmetry::t:
      return generated_by({kThirdTurn, kHalfTurn});
    case Symmetry::o:
      return generated_by({kThirdTurn, kQuarterTurn});
    case Symmetry::oh:
      return generated_by({kThirdTurn, kQuarterTurn, kInversion});
  }
  fail("life: there is no symmetry number {}", static_cast<unsigned>(symmetry));
}

}  // namespace warpdice::life
