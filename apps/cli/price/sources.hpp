// The files that `warpdice price` reads. The root reads them for all ranks, since other machines may not have them.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"
#include "pricing/formats/pricing_file.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {

class PriceSources {
 public:
  /// Collective: parse(source), with the file's name in each error. The text lives as long as this object.
  template <class Parse>
  auto parse(const std::string& path, const Parse& parse) {
    const io::PricingSource source = open(path);
    try {
      return parse(source);
    } catch (const InvalidArgument& error) {
      fail("'{}': {}", path, error.what());
    }
  }

  /// Throws if the output would replace a file that a job has named.
  void check_output(const std::string& output) const;

 private:
  io::PricingSource open(const std::string& path);
  std::string read_named(const std::string& path);

  std::deque<io::Input> inputs_;
  std::deque<std::string> received_;
  std::vector<std::string> named_;
};

}  // namespace warpdice::cli
