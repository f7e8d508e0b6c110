// The C interface against the C++ one.
#include <cmath>
#include <complex>
#include <memory>
#include <thread>

#include "random/catalogue.hpp"
#include "tests/support/support.hpp"
#include "warpdice/warpdice.h"

namespace warpdice::testing {
namespace {

::testing::AssertionResult fails_with(warpdice_status status, const std::string& words,
                                      warpdice_status expected = WARPDICE_INVALID_ARGUMENT) {
  const std::string message = warpdice_last_error();
  if (status != expected || message.find(words) == std::string::npos) {
    return ::testing::AssertionFailure() << "status " << status << ": " << message;
  }
  return ::testing::AssertionSuccess();
}

#define ASSERT_OK(call) ASSERT_EQ(call, WARPDICE_OK) << warpdice_last_error()

/// The library has its own copy of the C++ runtime's devices, so all memory goes through the C interface.
class CInterface : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (warpdice_device_open(GetParam().c_str(), &device_) != WARPDICE_OK) {
      GTEST_SKIP() << warpdice_last_error();
    }
  }
  void TearDown() override {
    std::ranges::for_each(buffers_, warpdice_buffer_destroy);
    warpdice_device_close(device_);
  }

  template <class T>
  T* uploaded(const std::vector<T>& values) {
    EXPECT_EQ(warpdice_buffer_create(device_, values.size() * sizeof(T), &buffers_.emplace_back()), WARPDICE_OK);
    void* const data = warpdice_buffer_data(buffers_.back());
    EXPECT_EQ(warpdice_copy(device_, data, nullptr, values.data(), values.size() * sizeof(T)), WARPDICE_OK);
    return static_cast<T*>(data);
  }

  template <class T>
  std::vector<T> downloaded(const T* data, std::size_t count) {
    std::vector<T> values(count);
    EXPECT_EQ(warpdice_copy(nullptr, values.data(), device_, data, count * sizeof(T)), WARPDICE_OK)
        << warpdice_last_error();
    return values;
  }

  [[nodiscard]] const warpdice_device* device() const { return device_; }

 private:
  warpdice_device* device_ = nullptr;
  std::vector<warpdice_buffer*> buffers_;
};

// OpenCL would spend minutes on compiling. OpenclMemory checks what is particular to it.
INSTANTIATE_TEST_SUITE_P(, CInterface, ::testing::Values("cpu", "cuda"), [](const auto& test) { return test.param; });

TEST_P(CInterface, EveryDistributionHasTheBitsOfCpp) {
  const auto compare = [&]<class T>(const random::DistributionInfo& info, T* out, warpdice_dtype dtype) {
    const std::vector<double>& numbers = info.test_cases.front();
    warpdice_generator rng{5, 6, 7};
    ASSERT_OK(
        warpdice_fill(&rng, std::string(info.name).c_str(), numbers.data(), numbers.size(), device(), dtype, out, 99));
    EXPECT_EQ(rng.offset, 106);
    const Distribution same(info.id, std::vector<Parameter>(numbers.begin(), numbers.end()));
    EXPECT_TRUE(same_bits(downloaded(out, 99), filled<T>(Device::cpu(), same, {5, 6, 7}, 99))) << info.name;
  };
  for (const random::DistributionInfo& info : random::catalogue()) {
    info.sampler.is_integer ? compare(info, uploaded(std::vector<std::int64_t>(99)), WARPDICE_I64)
                            : compare(info, uploaded(std::vector<float>(99)), WARPDICE_F32);
  }
}

TEST_P(CInterface, ArraysAsParameters) {
  const std::vector<double> weights{0.2, 0.3, 0.5};
  const std::vector<double> cov{2, 1, 0, 1, 2, 0, 0, 0, 1};
  const std::vector<std::int64_t> colors{5, 6, 7};
  const std::int64_t square[] = {3, 3};
  std::int32_t three = 3;
  const warpdice_array row{uploaded(weights), WARPDICE_F64, 1, square, nullptr};
  const warpdice_array number{&three, WARPDICE_I32, 0, nullptr, nullptr};
  const auto compare = [&]<class T>(T, const char* name, const std::vector<warpdice_array>& given,
                                    const Distribution& same) {
    const std::int64_t shape[] = {4, 3};
    T* const data = uploaded(std::vector<T>(12));
    const warpdice_array out{data, std::is_integral_v<T> ? WARPDICE_I64 : WARPDICE_F64, 2, shape, nullptr};
    warpdice_generator rng{1, 0, 0};
    ASSERT_OK(warpdice_fill_array(&rng, name, given.data(), given.size(), device(), &out));
    std::vector<T> expected(12);
    Generator generator(Seed{1});
    generator.fill({Device::cpu(), expected.data(), kDTypeOf<T>, {4, 3}}, same);
    EXPECT_TRUE(same_bits(downloaded(data, 12), expected)) << name;
    EXPECT_EQ(rng.offset, generator.offset()) << name;
  };
  compare(0.0, "gamma", {row, number}, Gamma{.shape = weights, .scale = 3});
  compare(0.0, "dirichlet", {row}, Dirichlet{weights});
  compare(0.0, "multivariate_normal", {row, {uploaded(cov), WARPDICE_F64, 2, square, nullptr}},
          MultivariateNormal(Device::cpu(), weights, cov));
  compare(0L, "categorical", {row}, Categorical(Device::cpu(), weights));
  compare(0L, "multinomial", {number, row}, Multinomial{3, weights});
  compare(0L, "multivariate_hypergeometric", {{uploaded(colors), WARPDICE_I64, 1, square, nullptr}, number},
          MultivariateHypergeometric{colors, 3});
  compare(0L, "permutation", {number}, Permutation{3});
  std::int64_t high = (std::int64_t{1} << 62) + 1;
  compare(0L, "integers", {number, {&high, WARPDICE_I64, 0, nullptr, nullptr}}, Integers{3, high});
}

TEST_P(CInterface, ATransposedShardEqualsItsPartOfTheWhole) {
  const std::vector<double> whole = filled<double>(Device::cpu(), Normal{}, {3, 0, 0}, 100);
  const std::int64_t shape[] = {2, 3};
  const std::int64_t strides[] = {1, 2};
  const std::int64_t draw_strides[] = {10, 1};
  double* const data = uploaded(std::vector<double>(6));
  const warpdice_array out{data, WARPDICE_F64, 2, shape, strides};
  const warpdice_generator first{3, 0, 45};
  ASSERT_OK(warpdice_fill_shard(&first, draw_strides, 2, "normal", nullptr, 0, device(), &out));
  EXPECT_TRUE(same_bits(downloaded(data, 6), {whole[45], whole[55], whole[46], whole[56], whole[47], whole[57]}));
}

TEST_P(CInterface, InterleavedSystemsGetSolutionsOrOutcomes) {
  // The first is dominant, the second needs pivoting, and the third is singular.
  const float* const beside = uploaded(std::vector<float>(6, 1));
  const float* const diag = uploaded<float>({3, 0, 1, 3, 0, 1});
  const float* const rhs = uploaded<float>({5, 2, 1, 7, 1, 2});
  float* const x = uploaded(std::vector<float>(6));
  std::uint8_t* const outcomes = uploaded(std::vector<std::uint8_t>(3, 9));
  const warpdice_systems systems{2, 3, 3, 1, 0};
  warpdice_solver* solver = nullptr;
  ASSERT_OK(warpdice_solver_create(device(), &solver));
  const std::unique_ptr<warpdice_solver, void (*)(warpdice_solver*)> owner(solver, warpdice_solver_destroy);
  ASSERT_OK(warpdice_solve_tridiagonal(solver, &systems, WARPDICE_F32, beside, diag, beside, rhs, x, outcomes));
  EXPECT_EQ(downloaded(outcomes, 3), (std::vector<std::uint8_t>{WARPDICE_SOLVED, WARPDICE_PIVOTED, WARPDICE_SINGULAR}));
  const std::vector<float> solutions = downloaded(x, 6);
  for (const int system : {0, 1}) {
    EXPECT_NEAR(solutions[system], 1, 1e-6);
    EXPECT_NEAR(solutions[3 + system], 2, 1e-6);
  }
  EXPECT_TRUE(std::isnan(solutions[2]));

  const warpdice_status status =
      warpdice_solve_tridiagonal(solver, &systems, WARPDICE_F32, beside, diag, beside, rhs, x, nullptr);
  EXPECT_TRUE(fails_with(status != WARPDICE_OK ? status : warpdice_synchronize(device()), "singular"));
  EXPECT_TRUE(
      fails_with(warpdice_solve_tridiagonal(solver, &systems, WARPDICE_I32, x, x, x, x, x, nullptr), "f32 or f64"));
  EXPECT_TRUE(
      fails_with(warpdice_solve_tridiagonal(solver, &systems, WARPDICE_F32, nullptr, x, x, x, x, nullptr), "null"));
}

/// Interleaved systems with small integers as their entries and unknowns, so that the right-hand sides are exact.
template <class Entry, class T>
struct KnownSystems {
  static constexpr int kRows = 7;
  static constexpr int kCount = 3;
  static constexpr int kSize = kRows * kCount;

  KnownSystems(int width, bool periodic) {
    for (int k = 0; k < kSize; ++k) {
      x.push_back(number<T>(k + 1));
    }
    for (int offset = -width; offset <= width; ++offset) {
      std::vector<Entry>& diagonal = diagonals.emplace_back();
      for (int k = 0; k < kSize; ++k) {
        diagonal.push_back(number<Entry>(k + 2 * offset + 4) + Entry(offset == 0 ? 40 : 0));
        const int column = k + offset * kCount;
        if (periodic || (column >= 0 && column < kSize)) {
          rhs[k] += diagonal[k] * x[(column + kSize) % kSize];
        }
      }
    }
  }

  template <class Number>
  static Number number(int seed) {
    if constexpr (std::floating_point<Number>) {
      return static_cast<Number>(seed % 7 - 3);
    } else {
      return {number<typename Number::value_type>(seed), number<typename Number::value_type>(3 * seed + 1)};
    }
  }

  std::vector<std::vector<Entry>> diagonals;
  std::vector<T> x, rhs = std::vector<T>(kSize);
};

TEST_P(CInterface, SolvesBothWidthsInEveryType) {
  warpdice_solver* solver = nullptr;
  ASSERT_OK(warpdice_solver_create(device(), &solver));
  const std::unique_ptr<warpdice_solver, void (*)(warpdice_solver*)> owner(solver, warpdice_solver_destroy);
  const auto check = [&]<class Entry, class T>(Entry, T, warpdice_dtype dtype) {
    for (const auto& [width, periodic] : {std::pair(1, 0), std::pair(1, 1), std::pair(2, 0), std::pair(2, 1)}) {
      SCOPED_TRACE(::testing::Message() << "dtype " << dtype << ", width " << width << ", periodic " << periodic);
      using Known = KnownSystems<Entry, T>;
      const Known known(width, periodic != 0);
      const warpdice_systems systems{Known::kRows, Known::kCount, Known::kCount, 1, periodic};
      const auto band = [&](std::size_t k) { return uploaded(known.diagonals[k]); };
      T* const x = uploaded(known.rhs);
      std::uint8_t* const outcomes = uploaded(std::vector<std::uint8_t>(Known::kCount, 9));
      ASSERT_OK(width == 1
                    ? warpdice_solve_tridiagonal(solver, &systems, dtype, band(0), band(1), band(2), x, x, outcomes)
                    : warpdice_solve_pentadiagonal(solver, &systems, dtype, band(0), band(1), band(2), band(3), band(4),
                                                   x, x, outcomes));
      EXPECT_LE(std::ranges::max(downloaded(outcomes, Known::kCount)), WARPDICE_PIVOTED);
      for (std::size_t k = 0; const T unknown : downloaded(x, Known::kSize)) {
        EXPECT_LT(std::abs(unknown - known.x[k++]), 30 * std::numeric_limits<decltype(std::abs(unknown))>::epsilon());
      }
    }
  };
  check(0.0F, 0.0F, WARPDICE_F32);
  check(0.0, 0.0, WARPDICE_F64);
  check(std::complex<float>(), std::complex<float>(), WARPDICE_COMPLEX_F32);
  check(std::complex<double>(), std::complex<double>(), WARPDICE_COMPLEX_F64);
  check(0.0F, std::complex<float>(), WARPDICE_F32_COMPLEX_RHS);
  check(0.0, std::complex<double>(), WARPDICE_F64_COMPLEX_RHS);

  const warpdice_systems one{1, 1, 1, 1, 0};
  const double* const zero = uploaded<double>({0, 0});
  double* const x = uploaded<double>({1, 1});
  const auto solve = [&](warpdice_dtype dtype, const double* upper2) {
    const warpdice_status status =
        warpdice_solve_pentadiagonal(solver, &one, dtype, zero, zero, zero, zero, upper2, x, x, nullptr);
    return status != WARPDICE_OK ? status : warpdice_synchronize(device());
  };
  EXPECT_TRUE(fails_with(solve(WARPDICE_I32, zero), "pentadiagonal: the dtype must be"));
  EXPECT_TRUE(fails_with(solve(WARPDICE_F64, nullptr), "null"));
  EXPECT_TRUE(fails_with(solve(WARPDICE_COMPLEX_F64, zero), "pentadiagonal: system 0 is singular"));
}

TEST(CInterfaceOnOpencl, OpenclMemory) {
  warpdice_device* device = nullptr;
  if (warpdice_device_open("opencl", &device) != WARPDICE_OK) {
    GTEST_SKIP() << warpdice_last_error();
  }
  std::vector<std::uint32_t> words(8);
  warpdice_buffer* buffer = nullptr;
  warpdice_generator rng{1, 0, 0};
  ASSERT_OK(warpdice_buffer_create(device, 32, &buffer));
  ASSERT_OK(warpdice_fill(&rng, "bits", nullptr, 0, device, WARPDICE_U32, warpdice_buffer_data(buffer), 8));
  ASSERT_OK(warpdice_copy(nullptr, words.data(), device, warpdice_buffer_data(buffer), 32));
  EXPECT_EQ(words, filled<std::uint32_t>(Device::cpu(), Bits{}, {1, 0, 0}, 8));
  EXPECT_STREQ(warpdice_device_name(device), "opencl:0");
  warpdice_device_close(device);
  warpdice_buffer_destroy(buffer);
}

TEST(CErrors, BadArgumentsChangeNothing) {
  warpdice_generator rng{1, 0, 0};
  double out[2] = {7, 7};
  const double numbers[] = {-1, 2, 3, 4};
  const auto fill = [&](const char* name, std::size_t count, warpdice_dtype dtype = WARPDICE_F64) {
    return warpdice_fill(&rng, name, numbers, count, nullptr, dtype, out, 2);
  };
  EXPECT_TRUE(fails_with(fill("gamma", 1), "gamma: shape must be"));
  EXPECT_TRUE(fails_with(fill("gamma", 0), "shape"));
  EXPECT_TRUE(fails_with(fill("Gamma", 1), "no distribution 'Gamma'"));
  EXPECT_TRUE(fails_with(fill("normal", 3), "at most 2 parameters"));
  EXPECT_TRUE(fails_with(fill("normal", ~std::size_t{0}), "no distribution takes"));
  EXPECT_TRUE(fails_with(fill("integers", 1, WARPDICE_I64), "2 or 3 parameters, got 1"));
  EXPECT_TRUE(fails_with(fill("bits", 1, WARPDICE_U32), "0 parameters, got 1"));
  EXPECT_TRUE(fails_with(fill("permutation", 1, WARPDICE_I64), "the size must be"));
  EXPECT_TRUE(fails_with(fill("categorical", 2, WARPDICE_I64), "array of f64"));
  EXPECT_TRUE(fails_with(fill("normal", 0, WARPDICE_COMPLEX_F32), "only the solvers take complex numbers"));
  EXPECT_TRUE(fails_with(fill("normal", 0, 17), "the dtype must be one of"));
  EXPECT_TRUE(fails_with(fill("normal", 0, -1), "the dtype must be"));
  EXPECT_TRUE(fails_with(fill(nullptr, 0), "distribution must not be NULL"));
  EXPECT_TRUE(fails_with(warpdice_fill(nullptr, "normal", nullptr, 0, nullptr, WARPDICE_F64, out, 2), "generator"));
  EXPECT_TRUE(fails_with(warpdice_fill(&rng, "normal", nullptr, 1, nullptr, WARPDICE_F64, out, 2), "parameters"));
  EXPECT_TRUE(fails_with(warpdice_fill(&rng, "normal", nullptr, 0, nullptr, WARPDICE_F64, nullptr, 2), "null"));
  const warpdice_array without_shape{out, WARPDICE_F64, 1, nullptr, nullptr};
  EXPECT_TRUE(fails_with(warpdice_fill_array(&rng, "normal", nullptr, 0, nullptr, &without_shape), "shape"));
  EXPECT_EQ(rng.offset, 0);
  EXPECT_EQ(out[0], 7);
}

TEST(CErrors, DevicesAndMemoryHaveAStatusOfTheirOwn) {
  warpdice_device* device = nullptr;
  warpdice_buffer* buffer = nullptr;
  EXPECT_TRUE(fails_with(warpdice_device_open("tpu", &device), "tpu"));
  EXPECT_TRUE(fails_with(warpdice_device_open_cuda(1000, nullptr, &device), "cuda", WARPDICE_DEVICE_ERROR));
  EXPECT_TRUE(fails_with(warpdice_buffer_create(nullptr, std::size_t{1} << 60, &buffer), "cpu", WARPDICE_DEVICE_ERROR));
  EXPECT_EQ(device, nullptr);
  EXPECT_EQ(buffer, nullptr);
}

TEST(CErrors, EachThreadHasItsOwnMessage) {
  warpdice_device* device = nullptr;
  const warpdice_status status = warpdice_device_open("first", &device);
  std::thread([&] {
    EXPECT_STREQ(warpdice_last_error(), "");
    EXPECT_TRUE(fails_with(warpdice_device_open("second", &device), "second"));
  }).join();
  EXPECT_TRUE(fails_with(status, "first"));
}

}  // namespace
}  // namespace warpdice::testing
