#include "cli/common/ranks/rank_jobs.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "cli/common/ranks/ranks.hpp"
#include "io/paths.hpp"
#include "runtime/fail.hpp"
#include "warpdice/version.hpp"

namespace warpdice::cli {
namespace {

namespace fs = std::filesystem;

bool is_named_file(const GivenOption& option) {
  std::error_code ignored;
  return option.is_file() && !option.value.empty() && option.value != "-" && !io::names_descriptor(option.value) &&
         !fs::is_character_file(option.value, ignored);
}

std::string full_path(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

/// A zero byte ends each word, since no argument can contain one.
std::string words_of(const Invocation& invocation) {
  std::string words = fmt::format("{} {}{}", WARPDICE_VERSION, invocation.subcommand, '\0');
  for (const GivenOption& option : invocation.options) {
    if (option.role != OptionRole::local_setting) {
      words += option.name + '\0' + option.value + '\0';
    }
  }
  return words;
}

/// The size and the first MiB of a file, which is all of most jobs. Empty if this rank has no such file.
std::string sample_of(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) {
    return "";
  }
  std::string start(std::min<std::uintmax_t>(size, 1 << 20), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return fmt::format("{} {}", size, std::hash<std::string>{}(start));
}

/// Collective, for ranks that were given the same words. Those words may still name different files.
bool has_files_of_root(const Invocation& invocation) {
  // A launcher starts a rank elsewhere if its host lacks the root's folder. That rank needs none of the files.
  std::error_code ignored;
  const bool sees_root_folder = fs::is_directory(team().broadcast(full_path(".")), ignored);
  bool same = true;
  for (const GivenOption& file : invocation.options) {
    if (!file.is_file()) {
      continue;
    }
    const std::string path = is_named_file(file) ? full_path(file.value) : "";
    const std::string root_path = team().broadcast(path);
    const std::string sample = file.role == OptionRole::input_file ? sample_of(path) : "";
    const std::string root_sample = team().broadcast(sample);
    const bool is_elsewhere = sees_root_folder && fs::path(file.value).is_relative() && path != root_path;
    same = same && !is_elsewhere && (sample.empty() || sample == root_sample);
  }
  return same;
}

bool holds_on_all_ranks(bool holds) { return std::ranges::min(team().of_each(holds ? 1 : 0)) == 1; }

/// Collective: throws if one rank would write a file that another reads or writes.
void check_separate_files(const Invocation& invocation) {
  std::string own;
  for (const GivenOption& file : invocation.options) {
    if (is_named_file(file)) {
      own += fmt::format("{} {} {}{}", team().rank(), int{file.role == OptionRole::output_file}, full_path(file.value),
                         '\0');
    }
  }
  struct Use {
    unsigned rank = 0;
    bool writes = false;
  };
  std::multimap<std::string, Use> uses;
  std::istringstream all(team().join(own));
  Use use;
  for (std::string path; all >> use.rank >> use.writes && std::getline(all.ignore(), path, '\0');) {
    for (auto [earlier, end] = uses.equal_range(path); earlier != end; ++earlier) {
      if (earlier->second.rank != use.rank && (earlier->second.writes || use.writes)) {
        fail(
            "the ranks have different jobs, and ranks {} and {} both use '{}'; give all the same options and input, "
            "or each its own files",
            earlier->second.rank, use.rank, path);
      }
    }
    uses.emplace(path, use);
  }
}

}  // namespace

void compare_jobs(const Invocation& invocation) {
  if (team().size() == 1) {
    return;
  }
  const std::string words = words_of(invocation);
  if (holds_on_all_ranks(team().broadcast(words) == words) && holds_on_all_ranks(has_files_of_root(invocation))) {
    return;
  }
  check_separate_files(invocation);
  separate_ranks();
}

}  // namespace warpdice::cli
