// The benchmark rows that the files of the distributions list.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "random/catalogue.hpp"

namespace warpdice::bench {

struct ListedJob {
  const random::DistributionInfo* info;
  std::vector<double> given;

  /// Such as "weibull(2)". Defaults at the end are left out.
  [[nodiscard]] std::string name() const {
    std::size_t count = given.size();
    while (count > 0 && info->parameters[count - 1].fallback == given[count - 1]) {
      --count;
    }
    return count == 0 ? std::string(info->name)
                      : fmt::format("{}({})", info->name, fmt::join(std::span(given).first(count), ", "));
  }

  [[nodiscard]] Distribution distribution() const {
    return {info->id, std::vector<Parameter>(given.begin(), given.end())};
  }
};

inline std::vector<ListedJob> listed_jobs() {
  std::vector<ListedJob> jobs;
  for (const random::DistributionInfo& info : random::catalogue()) {
    for (const std::vector<double>& given : info.benchmark) {
      jobs.push_back({&info, given});
    }
  }
  return jobs;
}

}  // namespace warpdice::bench
