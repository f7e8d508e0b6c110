#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "bench/jobs.hpp"

namespace warpdice::bench {
namespace {

using SectionFunction = Section (*)(const Settings&);

int run(int argument_count, char** arguments) {
  const std::vector<std::pair<std::string, SectionFunction>> known{{"cpu", cpu_jobs},
                                                                   {"distributions", distribution_jobs},
                                                                   {"mkl", mkl_jobs},
                                                                   {"threads", thread_jobs},
                                                                   {"command", command_jobs},
                                                                   {"cuda", cuda_jobs},
                                                                   {"tensors", tensor_jobs},
                                                                   {"shuffle", shuffle_jobs},
                                                                   {"engines", engine_jobs},
                                                                   {"opencl", opencl_jobs},
                                                                   {"strings", string_jobs},
                                                                   {"life", life_jobs},
                                                                   {"census", census_jobs},
                                                                   {"scenarios", life_scenarios},
                                                                   {"viewer", viewer_jobs},
                                                                   {"tridiagonal", tridiagonal_jobs},
                                                                   {"tridiagonal-cuda", tridiagonal_cuda_jobs},
                                                                   {"plan", plan_jobs},
                                                                   {"pricing", pricing_jobs},
                                                                   {"pricing-cuda", pricing_cuda_jobs},
                                                                   {"python", python_jobs},
                                                                   {"numpy", numpy_jobs},
                                                                   {"frameworks", framework_jobs},
                                                                   {"python-distributions", python_distribution_jobs},
                                                                   {"ranks", rank_jobs}};
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), [](const auto& section) { return section.first; });

  CLI::App app("Runs each job beside its peers and the memory ceiling, and prints the ratios.", "warpdice-bench");
  std::vector<std::string> wanted;
  Settings settings;
  bool json = false;
  app.add_option("sections", wanted, "Which to run (default: all)")->check(CLI::IsMember(names));
  app.add_flag("--json", json, "Print JSON");
  app.add_flag("--quick", settings.quick, "Tiny sizes, only to see that everything runs");
  app.add_option("--plots", settings.plots, "A folder for the pictures of the scenarios")
      ->check(CLI::ExistingDirectory);
  app.add_option("--data", settings.data, "A folder with the published problems, in minimalloc/ and finpar/")
      ->check(CLI::ExistingDirectory);
  app.add_flag("!--no-recording", settings.records, "Time only the stepping of the scenarios");
  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::vector<Section> sections;
  for (const auto& [name, measure] : known) {
    if (wanted.empty() || std::ranges::find(wanted, name) != wanted.end()) {
      sections.push_back(measure(settings));
      std::fputs(json ? "" : to_table(sections.back()).c_str(), stdout);
      std::fflush(stdout);
    }
  }
  std::fputs(json ? to_json(sections).c_str() : "", stdout);
  return 0;
}

}  // namespace
}  // namespace warpdice::bench

int main(int argument_count, char** arguments) {
  try {
    return warpdice::bench::run(argument_count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpdice-bench: %s\n", error.what());
    return 1;
  }
}
