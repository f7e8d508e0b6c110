// What the GoogleTest files share.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "cases.hpp"
#include "warpdice/warpdice.hpp"

namespace warpdice::testing {

bool is_integer(Id id);

std::size_t parameter_count(Id id);

/// Parameters past the distribution's own are left out.
Distribution distribution_of(Id id, const std::vector<Parameter>& given);
Distribution distribution_of(const Case& what);

/// The test cases that the files of the distributions list.
std::vector<Case> real_cases();
std::vector<Case> integer_cases();

inline Generator generator_at(Position position) {
  return Generator(Seed{position.seed}, Stream{position.stream}, position.offset);
}

/// Draw position.offset + element, from the kernel headers.
template <class T>
T reference_draw(const Case& what, Position position, std::uint64_t element);

/// Integers of every type are those of i64.
template <class T>
std::vector<T> reference(const Case& what, Position position, std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t k = 0; k < count; ++k) {
    values[k] =
        static_cast<T>(reference_draw<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>>(what, position, k));
  }
  return values;
}

template <class T>
std::vector<T> filled(const Device& device, const Distribution& distribution, Position position, std::size_t count) {
  Buffer<T> buffer(device, count);
  generator_at(position).fill(buffer, distribution);
  return buffer.to_vector();
}

template <class T>
::testing::AssertionResult same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure() << actual.size() << " values in place of " << expected.size();
  }
  using Bytes = std::array<char, sizeof(T)>;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (__builtin_bit_cast(Bytes, actual[k]) != __builtin_bit_cast(Bytes, expected[k])) {
      return ::testing::AssertionFailure()
             << "element " << k << " of " << actual.size() << " is " << +actual[k] << ", not " << +expected[k];
    }
  }
  return ::testing::AssertionSuccess();
}

/// Whether `work` throws InvalidArgument with `words` in its message.
::testing::AssertionResult refuses(const std::function<void()>& work, const std::string& words);

/// Why the back end has no device, or nothing if it has one.
std::string why_no_gpu(const std::string& backend = "cuda");

/// Runs on each instruction set, CUDA and OpenCL, and skips those that this machine lacks.
class OnEveryDevice : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  [[nodiscard]] const Device& device() const { return device_; }

 private:
  Device device_ = Device::cpu();
};

#define WARPDICE_RUN_ON_EVERY_DEVICE(Suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("baseline", "avx2", "avx512", "cuda", "opencl"), \
                           [](const auto& test) { return test.param; })

/// Calls test(float{}) and test(double{}).
template <class Test>
void in_both_precisions(const Test& test) {
  {
    SCOPED_TRACE("f32");
    test(float{});
  }
  SCOPED_TRACE("f64");
  test(double{});
}

}  // namespace warpdice::testing
