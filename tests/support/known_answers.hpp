// Reads the files under known_answers/. It needs neither GoogleTest nor the library.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "cases.hpp"

namespace warpdice::testing {

/// The lines of a file that are no comments.
inline std::vector<std::string> known_answer_lines(const std::string& name) {
  std::ifstream file(std::string(WARPDICE_KNOWN_ANSWERS) + "/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && line[0] != '#') {
      lines.push_back(line);
    }
  }
  if (lines.empty()) {
    throw std::runtime_error("no known answers in " + name);
  }
  return lines;
}

/// 64-bit FNV-1a of the values' bytes.
template <class T>
std::uint64_t digest(const std::vector<T>& values) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t k = 0; k < values.size() * sizeof(T); ++k) {
    hash = (hash ^ bytes[k]) * 0x100000001b3;
  }
  return hash;
}

struct KnownDraws {
  std::string line;
  Case what;
  bool is_f32 = false;
  bool is_i64 = false;
  Position position;
  std::size_t count = 0;
  std::uint64_t digest = 0;
};

/// The header of the file describes its rows.
inline KnownDraws known_draws_in(const std::string& line) {
  constexpr std::size_t kFieldsAfterParameters = 6;
  std::istringstream text(line);
  const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  KnownDraws row;
  row.line = line;
  row.what.id = id_named(words.at(0));
  row.is_f32 = words.at(1) == "f32";
  row.is_i64 = words.at(1) == "i64";
  const std::size_t end = words.size() - kFieldsAfterParameters;
  for (std::size_t k = 2; k < end; ++k) {
    row.what.given[k - 2] = std::strtod(words.at(k).c_str(), nullptr);
  }
  const auto [first, second, third, fourth] = row.what.given;
  if (end == 4 && row.what.id == Id::exponential) {
    row.what = {Id::exponential, {second}};
  } else if (end == 4 && row.what.id == Id::truncated_normal) {
    row.what = {Id::truncated_normal, {1, 2, first, second}};
  }
  row.position = {std::stoull(words.at(end)), std::stoull(words.at(end + 1)), std::stoull(words.at(end + 2))};
  row.count = std::stoull(words.at(end + 3));
  row.digest = std::stoull(words.at(end + 4), nullptr, 16);
  return row;
}

inline std::vector<KnownDraws> known_draws() {
  std::vector<KnownDraws> rows;
  for (const std::string& line : known_answer_lines("samplers_v1.txt")) {
    rows.push_back(known_draws_in(line));
  }
  return rows;
}

}  // namespace warpdice::testing
