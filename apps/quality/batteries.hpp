// TestU01, by Pierre L'Ecuyer and Richard Simard, one test at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "words.hpp"

namespace warpdice::quality {

struct Statistic {
  unsigned test;
  std::string name;
  double p_value;
};

struct Battery {
  std::string_view name;
  /// They are numbered from 1, as in TestU01's guide.
  unsigned tests;
  /// TestU01 keeps global state and ends the process on an error, so call this in a process of its own.
  std::vector<Statistic> (*run)(const Subject& subject, unsigned test);
};

const Battery& battery_named(std::string_view name);

}  // namespace warpdice::quality
