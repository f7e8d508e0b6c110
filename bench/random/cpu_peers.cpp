#include "bench/random/cpu_peers.hpp"

#include <algorithm>
#include <fstream>
#include <memory>
#include <random>

#include "runtime/fail.hpp"

#if defined(WARPDICE_HAS_RANDOM123)
#include <Random123/philox.h>
#endif

namespace warpdice::bench {
namespace {

#if defined(WARPDICE_HAS_RANDOM123)
template <bool Scalar, class T>
void random123_fill(std::span<T> out, philox4x32_key_t key) {
  for (std::size_t block = 0; block < out.size() / 4; ++block) {
    if constexpr (Scalar) {
      asm volatile("");  // costs nothing, and no compiler vectorises a loop that holds it
    }
    const philox4x32_ctr_t counter{{static_cast<std::uint32_t>(block), static_cast<std::uint32_t>(block >> 32), 0, 0}};
    const philox4x32_ctr_t words = philox4x32_R(10, counter, key);
    for (std::size_t slot = 0; slot < 4; ++slot) {
      if constexpr (std::is_same_v<T, float>) {
        out[4 * block + slot] = static_cast<float>(words.v[slot] >> 8) * 0x1p-24F;
      } else {
        out[4 * block + slot] = words.v[slot];
      }
    }
  }
}
#endif

template <class Engine>
void write_standard_gamma(const std::string& path, std::size_t count, float shape) {
  Engine engine(std::random_device{}());
  std::gamma_distribution<float> gamma(shape);
  std::ofstream file(path, std::ios::binary);
  std::vector<float> piece(std::size_t{1} << 16);
  for (std::size_t left = count; left > 0; left -= piece.size()) {
    piece.resize(std::min(left, piece.size()));
    std::ranges::generate(piece, [&] { return gamma(engine); });
    file.write(reinterpret_cast<const char*>(piece.data()), static_cast<std::streamsize>(piece.size() * sizeof(float)));
  }
  if (!file.flush()) {
    fail<Error>("cannot write '{}'", path);
  }
}

}  // namespace

template <class T>
std::vector<Variant> random123([[maybe_unused]] std::span<T> out, [[maybe_unused]] bool scalar) {
#if defined(WARPDICE_HAS_RANDOM123)
  // A seed that the compiler cannot know, as in any real program.
  const philox4x32_key_t key{{std::random_device{}(), std::random_device{}()}};
  const auto fill = scalar ? random123_fill<true, T> : random123_fill<false, T>;
  return {{"", [=] { fill(out, key); }}};
#else
  return {};
#endif
}

std::vector<Variant> standard_twister(std::span<std::uint32_t> out) {
  return {{"", [out, engine = std::mt19937()]() mutable {
             for (std::uint32_t& word : out) {
               word = static_cast<std::uint32_t>(engine());
             }
           }}};
}

std::vector<Variant> standard_characters(std::span<char> out) {
  const auto loop = [out](auto engine) -> Work {
    return [out, engine]() mutable {
      // A local engine cannot be aliased by the characters.
      auto local = engine;
      std::uniform_int_distribution<int> printable('!', '~');
      for (char& character : out) {
        character = static_cast<char>(printable(local));
      }
      engine = local;
    };
  };
  return {{"(32 bits)", loop(std::mt19937(1))}, {"(64 bits)", loop(std::mt19937_64(1))}};
}

std::vector<Variant> standard_gamma_file(const std::string& path, std::size_t count, float shape) {
  return {{"(mt19937)", [=] { write_standard_gamma<std::mt19937>(path, count, shape); }},
          {"(mt19937_64)", [=] { write_standard_gamma<std::mt19937_64>(path, count, shape); }}};
}

template std::vector<Variant> random123(std::span<std::uint32_t>, bool);
template std::vector<Variant> random123(std::span<float>, bool);

}  // namespace warpdice::bench
