// Fills of host memory: on one core beside the peers, and on two cores beside one.
#include <fmt/format.h>

#include <cstring>

#include "bench/jobs.hpp"
#include "bench/random/cpu_peers.hpp"
#include "bench/random/fill_work.hpp"
#include "bench/random/gsl_peers.hpp"

namespace warpdice::bench {
namespace {

template <class T>
std::vector<Rival> philox_rivals(std::span<T> out) {
  return {{"Random123, scalar", random123(out, true), 3},
          {"Random123, vectorised -march=native", random123(out, false)}};
}

}  // namespace

Section cpu_jobs(const Settings& settings) {
  const Device cpu = avx2_cpu(1);
  const Device widest = Device::cpu({.threads = 1});
  const Race race{.values = job_size(settings, 22), .rounds = rounds(settings)};
  Buffer<double> memory(cpu, race.values);
  Section section{
      .name = "cpu", .conditions = fmt::format("{}; {} values", cpu.description(), race.values), .results = {}};

  const auto add = [&]<class T>(const std::string& job, std::span<T> out, const auto& distribution,
                                std::vector<Rival> rivals) {
    rivals.push_back({"store ceiling", {{"", [out] { std::memset(out.data(), 0x5a, out.size_bytes()); }}}});
    if (widest.isa() != cpu.isa()) {
      rivals.push_back({fmt::format("warpdice with {}", to_string(widest.isa())),
                        {{"", fill_work(Span(widest, out.data(), out.size()), distribution)}}});
    }
    section.results.push_back(race.run(job, fill_work(Span(cpu, out.data(), out.size()), distribution), rivals));
  };
  const std::span u32(view_as<std::uint32_t>(cpu, memory, race.values).data(), race.values);
  const std::span f32(view_as<float>(cpu, memory, race.values).data(), race.values);
  const std::span f64(memory.data(), race.values);
  add("u32", u32, Bits{}, philox_rivals(u32));
  add("uniform f32", f32, Uniform{}, philox_rivals(f32));
  add("normal f32", f32, Normal{}, {{"GSL ziggurat", gsl_reals("normal", f32), 4}});
  add("normal f64", f64, Normal{}, {{"GSL ziggurat", gsl_reals("normal", f64), 1.5}});
  add("gamma(2) f32", f32, Gamma{.shape = 2}, {{"GSL", gsl_reals("gamma", f32, {2}), 5}});
  add("gamma(2) f64", f64, Gamma{.shape = 2}, {{"GSL", gsl_reals("gamma", f64, {2}), 2.5}});
  add("gamma(0.3) f32", f32, Gamma{.shape = 0.3}, {{"GSL", gsl_reals("gamma", f32, {0.3}), 5}});
  add("gamma(0.3) f64", f64, Gamma{.shape = 0.3}, {{"GSL", gsl_reals("gamma", f64, {0.3})}});
  add("u32 by mwc", u32, MwcWords{}, {{"std::mt19937", standard_twister(u32)}});
  add("u32 by warp", u32, kWarp, {{"std::mt19937", standard_twister(u32), 3}});
  add("u32 by warp-buffered", u32, kWarpBuffered, {{"std::mt19937", standard_twister(u32)}});
  return section;
}

Section thread_jobs(const Settings& settings) {
  const Race race{.values = job_size(settings, 26), .rounds = rounds(settings)};
  Buffer<double> memory(Device::cpu(), race.values);
  Section section{.name = "threads",
                  .conditions = fmt::format("{}; {} values", avx2_cpu(2).description(), race.values),
                  .results = {}};

  const auto add = [&]<class T>(const std::string& job, T /*type*/, const auto& distribution) {
    const auto work = [&](int threads) {
      return fill_work(view_as<T>(avx2_cpu(threads), memory, race.values), distribution);
    };
    const Variant one_core{.name = "", .work = work(1)};
    section.results.push_back(race.run(job, work(2), {{"one core", {one_core}, 1.8}}));
  };  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  add("u32", std::uint32_t{}, Bits{});
  add("normal f32", float{}, Normal{});
  add("gamma(2) f32", float{}, Gamma{.shape = 2});
  add("gamma(2) f64", double{}, Gamma{.shape = 2});
  return section;
}

}  // namespace warpdice::bench
