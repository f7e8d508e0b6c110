// The list of subcommands, and the exit status.
#include "cli/subcommands.hpp"

#include <algorithm>
#include <exception>
#include <new>

#include "cli/bits/options.hpp"
#include "cli/calibrate/options.hpp"
#include "cli/census/options.hpp"
#include "cli/common/files/file_checks.hpp"
#include "cli/common/modules.hpp"
#include "cli/common/ranks/rank_jobs.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/common/report.hpp"
#include "cli/devices/options.hpp"
#include "cli/engines/options.hpp"
#include "cli/life/options.hpp"
#include "cli/pack/options.hpp"
#include "cli/plan/options.hpp"
#include "cli/price/options.hpp"
#include "cli/sample/options.hpp"
#include "cli/strings/options.hpp"
#include "cli/tridiag/options.hpp"
#include "cli/view/options.hpp"
#include "io/output.hpp"
#include "mpi/ranks.hpp"
#include "runtime/fail.hpp"
#include "warpdice/version.hpp"

namespace warpdice::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

/// CLI11 would say that a subcommand is required, and not that this word is none.
void check_command_name(const Command& app, std::string_view word) {
  std::string names;
  for (const std::string& name : app.subcommand_names()) {
    if (name == word) {
      return;
    }
    names += (names.empty() ? "" : ", ") + name;
  }
  if (!word.starts_with('-')) {
    fail("the command must be one of {}, got '{}'", names, word);
  }
}

/// Gives NumPy's --n and --x our names, and joins -inf or -.5 to their options. CLI11 would take them for options.
std::vector<std::string> words_for_parser(const std::vector<std::string>& typed) {
  std::vector<std::string> words;
  for (std::string word : typed) {
    if (word == "--n" || word.starts_with("--n=")) {
      const bool is_negative_binomial =
          std::ranges::any_of(typed, [](const std::string& other) { return other.starts_with("negative"); });
      word.replace(2, 1, is_negative_binomial ? "successes" : "trials");
    }
    if (word == "--x" || word.starts_with("--x=")) {
      word.replace(2, 1, "size");
    }
    const bool is_negative = word.starts_with("-.") || word.starts_with("-inf") || word.starts_with("-Inf");
    if (is_negative && !words.empty() && words.back().starts_with("--")) {
      words.back() += "=" + word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

int run(int argument_count, char** arguments) {
  join_ranks();
  Command app("warpdice",
              "Random numbers and simulations for GPUs and CPUs: one seed gives the same bits on every device.",
              WARPDICE_VERSION);
  for (const auto add : {add_devices, add_sample, add_bits, add_strings, add_tridiag, add_plan, add_pack, add_price,
                         add_calibrate, add_life, add_census, add_view, add_engines}) {
    add(app);
  }

  if (argument_count < 2) {
    stop_other_ranks();
    return conclude(kBadUsage, app.help());
  }
  check_command_name(app, arguments[1]);
  const Invocation invocation = app.parse_arguments(words_for_parser({arguments + 1, arguments + argument_count}));
  compare_jobs(invocation);
  if (const std::string& name = invocation.subcommand;
      name != "sample" && name != "strings" && name != "price" && name != "life" && name != "census") {
    keep_ranks(1);
  }
  if (team().is_root()) {
    check_files(invocation);
  }
  invocation.run();
  return conclude(0, "");
}

int report_failure(const char* message, int status) {
  stop_other_ranks();
  // Bad usage is the same on all ranks, so its message names none.
  return conclude(status, message_line(message, status != kBadUsage));
}

}  // namespace
}  // namespace warpdice::cli

int warpdice_run_command(int argument_count, char** arguments, const char* program) {
  namespace cli = warpdice::cli;
  cli::look_for_modules_near(program);
  warpdice::io::prepare_process();
  try {
    return cli::run(argument_count, arguments);
  } catch (const cli::Idle&) {
    return cli::conclude(0, "");
  } catch (const warpdice::mpi::Alarm&) {
    return cli::conclude(0, "");
  } catch (const warpdice::InvalidArgument& error) {
    return cli::report_failure(error.what(), cli::kBadUsage);
  } catch (const std::bad_alloc&) {
    return cli::report_failure("out of memory", cli::kFailure);
  } catch (const std::exception& error) {
    return cli::report_failure(error.what(), cli::kFailure);
  }
}
