#include "cli/price/sources.hpp"

#include "cli/common/ranks/ranks.hpp"
#include "io/paths.hpp"

namespace warpdice::cli {

io::PricingSource PriceSources::open(const std::string& path) {
  std::string_view text;
  if (team().is_root()) {
    io::Input& input = inputs_.emplace_back(path);
    try {
      text = input.text();
    } catch (const InvalidArgument& error) {
      fail("'{}': {}", path, error.what());
    }
  }
  if (team().size() > 1) {
    text = received_.emplace_back(team().broadcast(std::string(text)));
  }
  return {text, path, [this](const std::string& named) { return read_named(named); }};
}

std::string PriceSources::read_named(const std::string& path) {
  // A missing file spoils only the trades that name it, so all ranks must learn of it and go on.
  std::string text;
  std::string failure;
  if (team().is_root()) {
    named_.push_back(path);
    try {
      text = io::NamedFiles::read_text(path);
    } catch (const Error& error) {
      failure = error.what();
    }
  }
  failure = team().broadcast(std::move(failure));
  if (!failure.empty()) {
    fail("{}", failure);
  }
  return team().broadcast(std::move(text));
}

void PriceSources::check_output(const std::string& output) const {
  for (const std::string& path : named_) {
    if (io::overwrites(output, path)) {
      fail("the output would replace '{}', which the job reads; write to another file", path);
    }
  }
}

}  // namespace warpdice::cli
