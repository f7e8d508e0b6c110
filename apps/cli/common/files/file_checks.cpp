#include "cli/common/files/file_checks.hpp"

#include <fcntl.h>

#include "io/paths.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using std::filesystem::file_type;

/// An output option without a value, as --stats may be, means standard output.
std::string path_of(const GivenOption& output) { return output.value.empty() ? "-" : output.value; }

std::string shown(const GivenOption& file) {
  const std::string name = file.name.starts_with('-') ? file.name : "the input";
  return file.value.empty() ? name : fmt::format("{} '{}'", name, file.value);
}

/// A descriptor that the shell did not pass on may belong to a library by now.
void check_descriptor(const GivenOption& output) {
  if (const std::optional<int> descriptor = io::output_descriptor(path_of(output))) {
    if (const int flags = fcntl(*descriptor, F_GETFD); flags < 0 || (flags & FD_CLOEXEC) != 0) {
      fail("{} names descriptor {}, which is not open", shown(output), *descriptor);
    }
  }
}

bool collide(const std::string& first, const std::string& second) {
  if (io::output_descriptor(first) && io::output_descriptor(first) == io::output_descriptor(second)) {
    return true;
  }
  // Any number of outputs may go to /dev/null.
  const std::optional<io::FileIdentity> file = io::identity_of_output(first);
  return file && file->type != file_type::character && file == io::identity_of_output(second);
}

/// Every subcommand may print there, whatever its options say.
void check_standard_output(const GivenOption& file) {
  const bool is_at_risk = file.role == OptionRole::input_file || !io::is_standard_output(path_of(file));
  if (is_at_risk && io::overwrites("-", file.value)) {
    fail("standard output goes to the same file as {}; send it elsewhere", shown(file));
  }
}

void check_pair(const GivenOption& output, const GivenOption& other) {
  const std::string path = path_of(output);
  if (other.role == OptionRole::output_file && collide(path, path_of(other))) {
    fail("the outputs must differ, and {} is the same file as {}", shown(output), shown(other));
  }
  // A descriptor cannot update a file: it would add to it, or write over its start.
  const bool may_update = output.updates == other.name && path != "-" && !io::names_descriptor(path);
  if (other.role == OptionRole::input_file && !may_update && io::overwrites(path, other.value)) {
    fail("{} would replace {}; write to another file", shown(output), shown(other));
  }
}

}  // namespace

void check_files(const Invocation& invocation) {
  for (const GivenOption& file : invocation.options) {
    if (file.is_file()) {
      check_standard_output(file);
    }
    if (file.role != OptionRole::output_file) {
      continue;
    }
    check_descriptor(file);
    for (const GivenOption& other : invocation.options) {
      if (&other != &file) {
        check_pair(file, other);
      }
    }
  }
}

}  // namespace warpdice::cli
