// Fills on one core with AVX-512, beside oneMKL.
#include <fmt/format.h>

#include <cstring>
#include <ctime>

#include "bench/jobs.hpp"
#include "bench/random/fill_work.hpp"
#include "bench/random/mkl_peers.hpp"

namespace warpdice::bench {
namespace {

/// The time that other programs take from this core does not count.
double thread_seconds(const Work& work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  work();
  return now() - start;
}

}  // namespace

Section mkl_jobs(const Settings& settings) {
  const Device cpu = Device::cpu({.threads = 1});
  if (cpu.isa() != Isa::avx512) {
    return {.name = "mkl", .conditions = fmt::format("skipped: no AVX-512 on {}", cpu.description()), .results = {}};
  }
  const Race race{.values = job_size(settings, 20), .rounds = rounds(settings), .stopwatch = thread_seconds};
  Buffer<double> memory(cpu, race.values);
  Section section{.name = "mkl",
                  .conditions = fmt::format("{}; {} values, by the thread's CPU time; {}", cpu.description(),
                                            race.values, mkl_description()),
                  .results = {}};

  const auto add = [&]<class T>(const std::string& job, std::span<T> out, const auto& what, Rival mkl) {
    const Variant fill_bytes{"", [out] { std::memset(out.data(), 0x5a, out.size_bytes()); }};
    const Variant narrower{"", fill_work(Span(avx2_cpu(1), out.data(), out.size()), what)};
    section.results.push_back(
        race.run(job, fill_work(Span(cpu, out.data(), out.size()), what),
                 {std::move(mkl), {"store ceiling", {fill_bytes}}, {"warpdice with avx2", {narrower}}}));
  };
  const std::span u32(view_as<std::uint32_t>(cpu, memory, race.values).data(), race.values);
  const std::span i32(view_as<std::int32_t>(cpu, memory, race.values).data(), race.values);
  const std::span f32(view_as<float>(cpu, memory, race.values).data(), race.values);
  add("u32", u32, Bits{}, {"oneMKL", mkl_words(u32)});
  add("u32, like for like", u32, Bits{}, {"oneMKL", mkl_words(u32, "Philox")});
  add("u32 by mwc", u32, MwcWords{}, {"oneMKL", mkl_words(u32, "ARS5"), 1});
  add("uniform f32", f32, Uniform{}, {"oneMKL", mkl_reals("uniform", f32)});
  add("normal f32", f32, Normal{}, {"oneMKL", mkl_reals("normal", f32), 1});
  add("exponential f32", f32, Exponential{}, {"oneMKL", mkl_reals("exponential", f32), 0.8});
  add("beta(2, 3) f32", f32, Beta{.a = 2, .b = 3}, {"oneMKL", mkl_reals("beta", f32, 2, 3), 1});
  add("gamma(2) f32", f32, Gamma{.shape = 2}, {"oneMKL", mkl_reals("gamma", f32, 2)});
  add("poisson(10) i32", i32, Poisson{.lam = 10}, {"oneMKL", mkl_poisson(i32, 10)});
  add("binomial(50, 0.3) i32", i32, Binomial{.trials = 50, .p = 0.3}, {"oneMKL", mkl_binomial(i32, 50, 0.3)});
  return section;
}

}  // namespace warpdice::bench
