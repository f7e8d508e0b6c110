// The parts of the standard library that the kernel headers use.
#pragma once

#if !defined(__CUDACC_RTC__)

#include <cstddef>
#include <cstdint>
#include <type_traits>

#else

// NVRTC has no standard library, and its callers do not all put libcu++ on the path.
namespace warpdice::detail::standard {

using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using size_t = decltype(sizeof 0);

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class T>
inline constexpr bool is_same_v<T, T> = true;

template <class T, class... Types>
inline constexpr bool kIsAmong = (is_same_v<T, Types> || ...);

template <class T>
inline constexpr bool is_integral_v = kIsAmong<T, bool, char, signed char, short, int, long, long long, unsigned char,
                                               unsigned short, unsigned, unsigned long, unsigned long long>;

template <class T>
inline constexpr bool is_signed_v = static_cast<T>(-1) < static_cast<T>(0);

template <bool Condition, class IfTrue, class IfFalse>
struct Conditional {
  using Type = IfTrue;
  using Enabled = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Conditional<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};

template <bool Condition, class IfTrue, class IfFalse>
using conditional_t = typename Conditional<Condition, IfTrue, IfFalse>::Type;

template <bool Condition, class T = void>
using enable_if_t = typename Conditional<Condition, T, void>::Enabled;

}  // namespace warpdice::detail::standard

// A name that the caller declares in std, as CuPy does, hides ours and so cannot clash with it.
namespace std {
using namespace ::warpdice::detail::standard;
}

#if !defined(HUGE_VAL)
#define HUGE_VAL __longlong_as_double(0x7ff0000000000000LL)
#endif

#endif
