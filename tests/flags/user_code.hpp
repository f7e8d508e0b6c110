// A user's program that has only the kernel headers. It is built under several sets of compiler flags,
// and must give the known answers under all of them.
#pragma once

#include <cstdio>
#include <exception>

#include "../support/known_answers.hpp"
#include "../support/maths_probe.hpp"

namespace warpdice::testing {

/// Each job writes the elements of one batch.
inline constexpr unsigned kBatch = 8;

template <class T>
struct DrawJob {
  using Value = T;
  KernelCase<T> what;
  Position position;

  /// Drawing together is mostly the same code again, so one sampler of each sort is enough for it.
  WARPDICE_FUNCTION void operator()(unsigned batch, T* out) const {
    kernel::Generator generator(Seed{position.seed}, Stream{position.stream}, position.offset);
    generator.discard(std::uint64_t{batch} * kBatch);
    T values[kBatch] = {};
    what.visit([&]<class Distribution>(const Distribution& distribution) {
      if constexpr (std::is_same_v<Distribution, kernel::Normal<float>> ||
                    std::is_same_v<Distribution, kernel::LogGamma<double>> ||
                    std::is_same_v<Distribution, kernel::Geometric<>>) {
        if (batch % 2 == 1) {
          generator.fill(values, distribution);
          return;
        }
      }
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
      for (T& value : values) {
        value = generator.draw(distribution);
      }
    });
    for (unsigned k = 0; k < kBatch; ++k) {
      out[k] = values[k];
    }
  }
};

template <class Real>
struct MathsJob {
  using Value = Real;

  WARPDICE_FUNCTION void operator()(unsigned batch, Real* out) const {
    for (unsigned k = 0; k < kBatch; ++k) {
      out[k] = maths_probe<Real>(batch * kBatch + k);
    }
  }
};

/// run(job, count) gives the first `count` elements. Returns the exit status.
template <class Run>
int check_known_answers(const Run& run) {
  int wrong = 0;
  const auto expect = [&](const std::string& line, std::uint64_t actual, std::uint64_t expected) {
    if (actual != expected) {
      std::printf("digest %016llx for: %s\n", static_cast<unsigned long long>(actual), line.c_str());
      ++wrong;
    }
  };
  try {
    for (const KnownDraws& row : known_draws()) {
      const auto digest_as = [&]<class T>(T) {
        return digest(run(DrawJob<T>{KernelCase<T>(row.what), row.position}, row.count));
      };
      expect(row.line,
             row.is_i64   ? digest_as(std::int64_t{})
             : row.is_f32 ? digest_as(float{})
                          : digest_as(double{}),
             row.digest);
    }
    for (const std::string& line : known_answer_lines("maths.txt")) {
      expect(line,
             line.starts_with("f32") ? digest(run(MathsJob<float>{}, kMathsProbes))
                                     : digest(run(MathsJob<double>{}, kMathsProbes)),
             std::stoull(line.substr(3), nullptr, 16));
    }
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
  return wrong == 0 ? 0 : 1;
}

}  // namespace warpdice::testing
