#include "bench/random/mkl_peers.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <array>
#include <memory>
#include <utility>

#include "runtime/fail.hpp"

/// oneMKL gives other makers' processors its generic kernels. Where it asks this function for the maker, as 2024.2
/// does, the program's own definition wins, and oneMKL then goes by the instructions that the processor has.
extern "C" int mkl_serv_intel_cpu_true() { return 1; }

namespace warpdice::bench {
namespace {

/// A name and its number in mkl_vsl_defines.h.
using MklChoice = std::pair<std::string_view, int>;

/// The engines of a quality like ours. MCG31, MCG59 and R250 fail simple statistical tests.
constexpr std::array<MklChoice, 6> kMklEngines{{{"MRG32k3a", 3 << 20},
                                                {"MT19937", 8 << 20},
                                                {"MT2203", 9 << 20},
                                                {"SFMT19937", 13 << 20},
                                                {"ARS5", 15 << 20},
                                                {"Philox", 16 << 20}}};

const std::vector<MklChoice> kOnlyMethod{{"", 0}};

void* mkl_library() {
  static void* const library = [] {
    void* found = dlopen("libmkl_rt.so.2", RTLD_NOW);
    found = found != nullptr ? found : dlopen("libmkl_rt.so.3", RTLD_NOW);
    if (found != nullptr) {
      constexpr int kSequential = 1;
      reinterpret_cast<int (*)(int)>(dlsym(found, "MKL_Set_Threading_Layer"))(kSequential);
    }
    return found;
  }();
  return library;
}

template <class... Arguments>
auto mkl_function(const char* name) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(mkl_library(), name));
}

/// Null if the processor cannot run the engine.
std::shared_ptr<void> mkl_stream(int engine) {
  void* stream = nullptr;
  if (mkl_function<void**, int, unsigned>("vslNewStream")(&stream, engine, 1) != 0) {
    return nullptr;
  }
  return {stream, [](void* old) { mkl_function<void**>("vslDeleteStream")(&old); }};
}

template <class T, class... Parameters>
std::vector<Variant> mkl_variants(const char* function, const std::vector<MklChoice>& methods, std::span<T> out,
                                  Parameters... parameters) {
  std::vector<Variant> variants;
  if (mkl_library() == nullptr) {
    return variants;
  }
  const auto generate = mkl_function<int, void*, int, T*, Parameters...>(function);
  for (const MklChoice& engine : kMklEngines) {
    const std::shared_ptr<void> stream = mkl_stream(engine.second);
    for (const MklChoice& method : methods) {
      const auto run = [=] {
        return generate(method.second, stream.get(), static_cast<int>(out.size()), out.data(), parameters...);
      };
      // Not every engine gives 32 uniform bits.
      if (stream != nullptr && run() == 0) {
        variants.push_back({fmt::format("{}{}", engine.first, method.first), run});
      }
    }
  }
  return variants;
}

/// Such as "avx512" or "def", from the name of the library that oneMKL has loaded for its generators.
std::string mkl_kernels() {
  std::string kernels = "unknown";
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* found) {
        constexpr std::string_view kPrefix = "libmkl_vml_";
        std::string_view name = library->dlpi_name;
        if (const std::size_t place = name.rfind(kPrefix); place != std::string_view::npos) {
          name.remove_prefix(place + kPrefix.size());
          *static_cast<std::string*>(found) = name.substr(0, name.find('.'));
        }
        return 0;
      },
      &kernels);
  return kernels;
}

}  // namespace

std::string mkl_description() {
  if (mkl_library() == nullptr) {
    return "no oneMKL (pip install mkl==2024.2.2, and put its lib folder in LD_LIBRARY_PATH)";
  }
  std::array<std::uint32_t, 1> word{};
  mkl_words(word);
  std::array<char, 256> text{};
  mkl_function<char*, int>("MKL_Get_Version_String")(text.data(), text.size() - 1);
  constexpr std::string_view kBefore = "Version ";
  std::string_view version = text.data();
  version.remove_prefix(version.find(kBefore) + kBefore.size());
  const std::string kernels = mkl_kernels();
  const bool is_best = kernels == "avx512" || kernels == "avx10";
  return fmt::format("oneMKL {} on its {} kernels{}", version.substr(0, version.find_first_of("- ")), kernels,
                     is_best ? "" : ", NOT its best (2024.2 takes its AVX-512 kernels on any processor that has it)");
}

std::vector<Variant> mkl_words(std::span<std::uint32_t> out, std::string_view only_engine) {
  std::vector<Variant> variants = mkl_variants("viRngUniformBits32", kOnlyMethod, out);
  std::erase_if(variants, [&](const Variant& variant) { return !only_engine.empty() && variant.name != only_engine; });
  return variants;
}

std::vector<Variant> mkl_reals(std::string_view name, std::span<float> out, float first, float second) {
  if (name == "uniform") {
    return mkl_variants("vsRngUniform", kOnlyMethod, out, 0.0F, 1.0F);
  }
  if (name == "normal") {
    return mkl_variants("vsRngGaussian", {{", Box-Muller", 0}, {", Box-Muller pairs", 1}, {", inversion", 2}}, out,
                        0.0F, 1.0F);
  }
  if (name == "exponential") {
    return mkl_variants("vsRngExponential", kOnlyMethod, out, 0.0F, 1.0F);
  }
  if (name == "gamma") {
    return mkl_variants("vsRngGamma", kOnlyMethod, out, first, 0.0F, 1.0F);
  }
  if (name == "beta") {
    return mkl_variants("vsRngBeta", kOnlyMethod, out, first, second, 0.0F, 1.0F);
  }
  fail("oneMKL has no peer for {}", name);
}

std::vector<Variant> mkl_poisson(std::span<std::int32_t> out, double mean) {
  return mkl_variants("viRngPoisson", {{", PTPE", 0}, {", POISNORM", 1}}, out, mean);
}

std::vector<Variant> mkl_binomial(std::span<std::int32_t> out, int trials, double p) {
  return mkl_variants("viRngBinomial", kOnlyMethod, out, trials, p);
}

}  // namespace warpdice::bench
