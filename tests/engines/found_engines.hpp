// Engines of other widths, as `warpdice engines --search` printed them.
#pragma once

#include "warpdice/kernel/warp_parameters.hpp"

namespace warpdice::testing {

// From: warpdice engines --search --lanes 8 --seed 1
inline constexpr warpdice::WarpParameters kWarp8{.lanes = 8,
                                                 .left = 2,
                                                 .a = {3, 6, 2, 4, 1, 5, 7, 0},
                                                 .b = {1, 4, 5, 2, 7, 0, 3, 6},
                                                 .right = {10, 3, 5, 7, 13, 3, 3, 4}};

// From: warpdice engines --search --lanes 16 --seed 1
inline constexpr warpdice::WarpParameters kWarp16{.lanes = 16,
                                                  .left = 2,
                                                  .a = {12, 0, 8, 6, 14, 5, 13, 7, 11, 3, 1, 9, 4, 15, 10, 2},
                                                  .b = {3, 10, 0, 12, 4, 15, 7, 9, 14, 6, 5, 2, 8, 13, 11, 1},
                                                  .right = {10, 11, 17, 7, 17, 2, 2, 1, 11, 9, 1, 4, 11, 6, 17, 2}};

// From: warpdice engines --search --lanes 64 --seed 1
inline constexpr warpdice::WarpParameters kWarp64{
    .lanes = 64,
    .left = 2,
    .a = {9,  1,  50, 61, 58, 46, 37, 45, 52, 30, 15, 59, 3,  8,  28, 32, 10, 27, 24, 19, 38, 6,
          44, 43, 26, 11, 2,  7,  33, 31, 47, 20, 14, 0,  35, 12, 54, 34, 42, 63, 41, 5,  29, 40,
          4,  60, 53, 36, 13, 25, 23, 21, 56, 49, 48, 57, 55, 17, 16, 51, 18, 39, 22, 62},
    .b = {52, 47, 11, 22, 18, 8,  20, 0,  45, 53, 27, 7,  62, 4,  42, 21, 41, 13, 39, 50, 37, 17,
          54, 2,  36, 5,  55, 44, 26, 28, 61, 59, 63, 56, 40, 49, 43, 60, 46, 9,  34, 30, 3,  38,
          35, 1,  24, 57, 10, 15, 25, 12, 16, 32, 31, 23, 6,  33, 51, 29, 48, 19, 58, 14},
    .right = {6,  1, 3, 0,  2, 1, 2, 8, 12, 2, 2,  1, 8, 1, 1, 11, 2, 2, 1, 2,  0,  0,  1, 0, 1, 1, 2, 1, 2, 2, 1, 2,
              12, 6, 2, 11, 1, 1, 1, 8, 2,  2, 12, 2, 0, 1, 3, 1,  0, 0, 1, 17, 12, 17, 2, 1, 2, 2, 8, 6, 0, 2, 2, 6}};

}  // namespace warpdice::testing
