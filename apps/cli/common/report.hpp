// What the commands say of their work, as JSON or as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "statistics/fit.hpp"

namespace warpdice::cli {

struct Field;

/// A JSON object, with its keys in order and none twice. Only report.cpp pays for compiling the JSON library.
using Record = std::vector<Field>;

struct Field {
  std::string key;
  std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string, std::vector<double>,
               std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<std::string>, Record,
               std::vector<Record>>
      value;
};

/// The text has several lines, and no final line break. NaN becomes null.
std::string to_json(const Record& record);

/// Prints a line on standard error. Only the root rank does.
void say(std::string_view message);

/// Prints a line on standard error from any rank, with that rank's number.
void say_of_rank(std::string_view message);

std::string message_line(std::string_view message, bool names_rank);

Record to_record(const statistics::FitReport& report);
std::string to_text(const statistics::FitReport& report);

}  // namespace warpdice::cli
