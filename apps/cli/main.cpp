// The command line's grammar, and the exit status.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include "commands.hpp"
#include "distributions.hpp"
#include "io/output.hpp"
#include "mpi/ranks.hpp"
#include "ranks.hpp"
#include "report.hpp"
#include "runtime/fail.hpp"
#include "warpdice/version.hpp"

namespace warpdice::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

/// Values stay text here. The commands parse them, so that all errors read alike.
template <class Text>
CLI::Option* add_text(CLI::App& command, const std::string& names, const std::string& placeholder, Text& text,
                      const std::string& help) {
  return command.add_option_function<std::string>(
                    names, [&text](const std::string& typed) { text = typed; }, help)
      ->type_name(placeholder);
}

void add_device_options(CLI::App& command, RunOptions& run, const std::string& device_help) {
  add_text(command, "--device", "D", run.device, device_help);
  add_text(command, "--threads", "T", run.threads, "CPU threads (default: all cores)");
  command.add_flag("--verbose", run.verbose, "Trace allocations, peak memory and launches on standard error");
}

void add_output_options(CLI::App& command, RunOptions& run) {
  add_text(command, "-o,--output", "FILE", run.output, "A .csv, .npy, .bin or .json file, or - for standard output");
  add_text(command, "--format", "F", run.format, "csv, npy, bin or json, whatever the output is called");
  command.add_flag("--json", run.json, "Print JSON: a summary of the run, with the values unless they go elsewhere");
  add_device_options(command, run, "auto, cpu, cuda[:N] or opencl[:N]. All give the same bits (default auto)");
}

void add_seed_options(CLI::App& command, RunOptions& run) {
  add_text(command, "--seed", "S", run.seed, "Any 64-bit number. Without it, one is drawn and reported");
  add_text(command, "--stream", "K", run.stream, "Which of the seed's independent sequences (default 0)");
}

void add_run_options(CLI::App& command, RunOptions& run) {
  add_seed_options(command, run);
  add_text(command, "--offset", "I", run.offset, "The index of the first draw (default 0)");
  add_text(command, "--cols", "C", run.columns, "Fold the values into rows of C");
  add_output_options(command, run);
}

void add_devices(CLI::App& app, bool& json) {
  CLI::App& command = *app.add_subcommand("devices", "List what can run here, and why a back end cannot");
  command.add_flag("--json", json, "Print JSON");
  command.footer("Example:\n  warpdice devices");
  command.callback([&json] { run_devices(json); });
}

void add_sample(CLI::App& app, SampleOptions& options) {
  CLI::App& command = *app.add_subcommand("sample", "Draw values from a distribution");
  add_text(command, "distribution", "DIST", options.distribution, "One of those below")->required();
  add_text(command, "-n,--count", "N", options.run.count, "How many draws, such as 1000 or 1e9")->required();
  for (const ParameterHelp& parameter : parameter_help()) {
    const std::string name(parameter.name);
    const std::string meaning(parameter.meaning);
    const auto keep = [&options, name](const std::string& typed) { options.parameters[name] = typed; };
    CLI::Option* const option =
        parameter.is_flag ? command.add_flag_callback(
                                "--" + name, [keep] { keep("1"); }, meaning)
                          : command.add_option_function<std::string>("--" + name, keep, meaning)->type_name("V");
    option->group("Parameters (for a number, a list such as 1,2,3 gives the draws one each, in turn)");
  }
  add_text(command, "--dtype", "T", options.dtype,
           "f32 or f64 (default); for whole numbers i64 (default), i32, u8 and so on");
  add_text(command, "--component", "K", options.component,
           "The part of a vector that --check and --plot look at (default 0)");
  command.add_flag("--check", options.check, "Print moments and a goodness-of-fit p-value in place of the values");
  add_text(command, "--plot", "F.svg", options.plot,
           "Draw the histogram over the exact density in place of the values");
  add_text(command, "--algorithm-version", "V", options.algorithm_version, "The samplers' version (default 1)");
  add_run_options(command, options.run);
  command.footer(fmt::format(
      "Distributions:\n{}\nExample:\n  warpdice sample gamma --shape 2 --scale 1.25 -n 1e9 --seed 1 -o gamma.npy",
      distribution_help()));
  command.callback([&options] { run_sample(options); });
}

void add_bits(CLI::App& app, BitsOptions& options) {
  CLI::App& command = *app.add_subcommand("bits", "Write an engine's raw little-endian 32-bit words");
  add_text(command, "--engine", "NAME", options.engine, "One of those below (default philox)");
  add_text(command, "-n,--count", "WORDS", options.run.count, "How many words. Without it, there is no end");
  add_text(command, "--state", "FILE", options.state, "Start from raw little-endian state words, or a saved state");
  add_text(command, "--save-state", "FILE", options.save_state, "Save the state after the last word");
  add_text(command, "--skip", "STEPS", options.skip,
           "Skip ahead: decimal of any size, or 2^K. A warp engine's step is 32 words");
  add_text(command, "--lane", "L", options.lane, "One lane of a warp engine, in place of lanes 0 to 31 in turn");
  add_run_options(command, options.run);
  command.footer(fmt::format("Engines:\n{}\nExample:\n  warpdice bits --engine warp --seed 1 | dieharder -a -g 200",
                             engine_help()));
  command.callback([&options] { run_bits(options); });
}

void add_strings(CLI::App& app, StringsOptions& options) {
  CLI::App& command = *app.add_subcommand("strings", "Write random strings, one a line");
  add_text(command, "-n,--count", "N", options.run.count, "How many strings, such as 1000 or 1e7")->required();
  add_text(command, "--length", "L", options.length, "In characters, or a range such as 8-16")->required();
  const auto add_part = [&](const std::string& name, const std::string& placeholder, const std::string& help) {
    const auto keep = [&options, name](const std::string& typed) { options.alphabet.emplace_back(name, typed); };
    command.add_option_function<std::string>("--" + name, keep, help)
        ->type_name(placeholder)
        ->trigger_on_parse()
        ->group("The alphabet (default ! to ~; give several to join them)");
  };
  add_part("alphabet", "CHARS", "These characters, in UTF-8. A preset's name means that preset");
  add_part("range", "A-B", "Characters A to B, such as a-z, or code points, such as 33-126 or U+4E00-U+9FFF");
  add_part("preset", "NAME", "alnum, hex, digits, base58 or printable");
  add_text(command, "--engine", "NAME", options.engine, "philox (default), or park-miller, which is weak");
  add_run_options(command, options.run);
  command.remove_option(command.get_option("--cols"));
  command.get_option("--seed")->description("Any 64-bit number. Seeded strings are predictable");
  command.get_option("--output")->description("A .csv, .npy, .bin or .json file; any other has one string a line");
  command.get_option("--format")->description("txt, csv, npy, bin or json, whatever the output is called");
  command.footer(
      "Without --seed, strings come from the operating system's secure source, and are fit for passwords.\n"
      "With --seed they are predictable: use those for test data only.\n\n"
      "Example:\n  warpdice strings -n 5 --length 20 --preset base58");
  command.callback([&options] { run_strings(options); });
}

void add_tridiag(CLI::App& app, TridiagOptions& options) {
  CLI::App& command = *app.add_subcommand("tridiag", "Solve tridiagonal systems");
  add_text(command, "file", "FILE", options.file,
           "A table of lower,diag,upper,rhs and perhaps system, or .npy of shape (4, systems, rows)")
      ->required();
  command.add_flag("--periodic", options.periodic, "The first lower and the last upper close a ring");
  add_text(command, "--method", "M", options.method, "auto (default), thomas, scan or pivoting");
  add_text(command, "--dtype", "T", options.dtype, "f32 or f64 (default)");
  add_text(command, "--decimal", "MARK", options.decimal,
           "The table's decimal mark, . or , (default: as its numbers show)");
  add_output_options(command, options.run);
  command.get_option("--device")->description("auto (default), cpu, cuda[:N] or opencl[:N]");
  command.get_option("--json")->description("Print JSON: the method and the residual, with x unless it goes elsewhere");
  command.footer("Example:\n  warpdice tridiag examples/spline.csv");
  command.callback([&options] { run_tridiag(options); });
}

void add_memory_options(CLI::App& command, MemoryOptions& options, const std::string& output_help) {
  add_text(command, "--time-limit", "SECONDS", options.time_limit,
           "For the search, in place of its fixed number of steps");
  add_text(command, "--plot", "F.svg", options.plot, "Draw the buffers over time and address");
  add_text(command, "-o,--output", "FILE", options.output, output_help);
  command.add_flag("--json", options.json, "Print JSON: a summary, with the offsets unless they go elsewhere");
}

void add_plan(CLI::App& app, PlanOptions& options) {
  CLI::App& command =
      *app.add_subcommand("plan", "Order an array program's statements, and fit its arrays in one arena");
  add_text(command, "file", "PROGRAM.json", options.common.file, "Its arrays, inputs, outputs and statements")
      ->required();
  command.add_flag("--keep-order", options.keeps_order, "Leave the statements as they are written");
  command.add_flag("--keep-copies", options.keeps_copies, "Remove no copy");
  add_memory_options(command, options.common, "A .txt or .json file");
  command.footer("Example:\n  warpdice plan examples/smoothing.json --plot arena.svg");
  command.callback([&options] { run_plan(options); });
}

void add_pack(CLI::App& app, PackOptions& options) {
  CLI::App& command = *app.add_subcommand("pack", "Give offsets to buffers whose lifetimes are known");
  add_text(command, "file", "BUFFERS.csv", options.common.file,
           "A table of id,lower,upper,size and perhaps alignment, gaps, hint and offset")
      ->required();
  add_text(command, "--capacity", "C", options.capacity,
           "Find a fit, or prove that there is none. Without it, minimise");
  add_memory_options(command, options.common, "A .csv or .json file");
  command.get_option("--time-limit")
      ->description("For the search (default: 60 with --capacity, else a fixed number of steps)");
  command.footer("Example:\n  warpdice pack examples/buffers.csv --capacity 4096");
  command.callback([&options] { run_pack(options); });
}

void add_price(CLI::App& app, PriceOptions& options) {
  CLI::App& command = *app.add_subcommand("price", "Price options, by Monte Carlo or by a local-volatility PDE");
  add_text(command, "file", "FILE", options.files.file, "The market and the contract, or the PDE's model and strikes")
      ->required();
  add_text(command, "--format", "F", options.format, "Of FILE: json (default), finpar-option or finpar-locvol");
  add_text(command, "--dtype", "T", options.dtype, "Of the paths or the grid: f32 or f64 (default)");
  add_text(command, "-n,--paths", "N", options.paths, "How many paths (default 2^20), or with --tolerance the most");
  add_text(command, "--tolerance", "E", options.tolerance, "Double the paths until the standard error is at most E");
  add_text(command, "--replicas", "R", options.replicas, "Independent estimates, for the standard error (default 32)");
  add_text(command, "--points", "P", options.points, "sobol (default) or pseudo-random");
  command.add_flag("--greeks", options.greeks, "Add each asset's delta and vega");
  add_text(command, "--plot", "F.svg", options.files.plot, "Draw the convergence, or the PDE's implied volatilities");
  command.add_flag("--explain", options.explains, "Show the plan of the memory on standard error");
  add_seed_options(command, options.run);
  add_text(command, "-o,--output", "FILE", options.files.output,
           "A .csv or .json file, or the prices alone as .npy or .bin");
  command.add_flag("--json", options.files.json, "Print JSON");
  add_device_options(command, options.run, "auto (default), cpu or cuda[:N]");
  command.footer("Example:\n  warpdice price examples/pricing/asian.json --greeks --seed 1");
  command.callback([&options] { run_price(options); });
}

void add_life_options(CLI::App& command, LifeOptions& options) {
  add_text(command, "pattern", "PATTERN", options.pattern, "RLE3, .npy, a list of x,y,z, or a recording to go on from");
  add_text(command, "--frame", "G", options.frame, "The generation of a recording to start from (default: its last)");
  add_text(command, "--rule", "R", options.rule, "Such as 3D4,5/5, 4555, 4/4/5/M, B5/S45 or 'Clouds 1' (default 5766)");
  command.add_flag("--rules", options.lists_rules, "List the rules that have names");
  add_text(command, "--size", "N|XxYxZ", options.size, "Of the grid (default: the file's, or 64)");
  add_text(command, "--boundary", "B", options.boundary, "torus (default), dead or unbounded");
  add_text(command, "--soup", "DENSITY", options.soup, "Start from random cells, in place of a file");
  add_text(command, "--soup-size", "N|XxYxZ", options.soup_size, "Only in a box in the middle");
  add_text(command, "--steps", "N", options.steps, "How many generations");
  command.add_flag("--until-stable", options.until_stable,
                   "Stop at extinction or a period, within --steps (default 1e5)");
  add_text(command, "--engine", "E", options.engine,
           "auto (default), reference, dense or sparse. All give the same cells");
  add_text(command, "--compile", "WHEN", options.compile,
           "Compile the rule into CUDA's kernel: auto (long jobs), always or never");
  command
      .add_option_function<std::string>(
          "--stats", [&options](const std::string& typed) { options.stats = typed.empty() ? "-" : typed; },
          "Write the population by generation, to standard output if no file is named")
      ->type_name("[F.csv]")
      ->expected(0, 1);
  add_text(command, "--plot", "F.svg", options.plot, "Draw the population by generation");
  add_text(command, "--record", "F", options.record,
           "Record the frames. If F is also the PATTERN, they are added to it");
  add_text(command, "--record-every", "K", options.record_every, "Only every Kth generation, and the last");
  add_run_options(command, options.run);
  command.remove_option(command.get_option("--cols"));
  command.remove_option(command.get_option("--offset"));
  command.get_option("--output")->description("Save the last generation as .rle3, .npy, .csv, .vox or .vti");
  command.get_option("--format")->description("rle3, npy, csv, vox or vti, whatever the output is called");
  command.get_option("--device")->description("auto, cpu or cuda[:N] (default auto)");
  command.get_option("--json")->description("Print the summary as JSON");
}

void add_life(CLI::App& app, LifeOptions& options) {
  CLI::App& command = *app.add_subcommand("life", "Run a 3D cellular automaton");
  add_life_options(command, options);
  command.footer(
      "Example:\n  warpdice life --rule 'Clouds 1' --size 256 --soup 0.5 --steps 100 --seed 1 -o clouds.vox");
  command.callback([&options] { run_life(options); });
}

void add_view(CLI::App& app, ViewOptions& options) {
  CLI::App& command = *app.add_subcommand("view", "Watch a 3D cellular automaton, or draw pictures of it");
  add_life_options(command, options.life);
  command.get_option("pattern")->description("RLE3, .npy, a list of x,y,z, or a recording to replay");
  command.get_option("--frame")->description("The generation of a recording to start at, or to draw");
  command.get_option("--steps")->description("Where the timeline ends, and what --png draws");
  CLI::App& view = *command.add_option_group("The view");
  add_text(view, "--png", "F", options.png, "Draw one picture, with no display needed");
  add_text(view, "--frames", "DIR", options.frames, "Draw a picture of each frame, likewise");
  view.add_flag("--benchmark", options.benchmarks, "Time the playing and seeking, likewise");
  add_text(view, "--resolution", "WxH", options.resolution, "In pixels (default 1280x800; 1920x1080 for --benchmark)");
  add_text(view, "--samples", "N", options.samples, "Rays for each pixel of a picture (default 4; 1 for --benchmark)");
  add_text(view, "--camera", "YAW,PITCH[,ZOOM]", options.camera, "In degrees (default 35,25,1)");
  add_text(view, "--cut", "AXIS=SHARE", options.cut, "Cut the volume open, such as z=0.5 or x=0.5,y=0.8");
  add_text(view, "--colour,--color", "BY", options.colour, "state or position (default: state for rules with decay)");
  add_text(view, "--speed", "N", options.speed, "Frames a second in the window (default 15)");
  add_text(view, "--cache", "MIB", options.cache, "Memory for the frames around the one on show (default 512)");
  view.add_flag("--still", options.is_still, "Keep the camera from orbiting");
  view.add_flag("--paused", options.is_paused, "Open the window without playing");
  command.footer("Example:\n  warpdice view --rule 'Clouds 1' --size 256 --soup 0.5");
  command.callback([&options] { run_view(options); });
}

void add_engines(CLI::App& app, EnginesOptions& options) {
  CLI::App& command = *app.add_subcommand("engines", "List the engines, or search for a new warp engine");
  command.add_flag("--search", options.search, "Find parameters with a proved full period, and print them as C++");
  add_text(command, "--lanes", "L", options.lanes, "8, 16, 32 or 64 (default 32)");
  add_text(command, "--seed", "S", options.seed, "Of the search. Without it, one is drawn and reported");
  command.add_flag("--json", options.json, "Print JSON");
  command.footer(fmt::format("Engines:\n{}\nExample:\n  warpdice engines --search --lanes 16 --seed 1", engine_help()));
  command.callback([&options] { run_engines(options); });
}

/// CLI11 would say that a subcommand is required, and not that this word is none.
void check_command_name(const CLI::App& app, std::string_view word) {
  std::string names;
  for (const CLI::App* const command : app.get_subcommands({})) {
    if (command->get_name() == word) {
      return;
    }
    names += (names.empty() ? "" : ", ") + command->get_name();
  }
  if (!word.starts_with('-')) {
    fail("the command must be one of {}, got '{}'", names, word);
  }
}

/// In CLI11's reverse order, with our names for NumPy's --n and --x. CLI11 would take -inf or -.5 for options.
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
  return {words.rbegin(), words.rend()};
}

int run(int argument_count, char** arguments) {
  join_ranks();
  if (const std::string_view name = argument_count < 2 ? "" : arguments[1];
      name != "sample" && name != "strings" && name != "price" && name != "life") {
    keep_ranks(1);
  }
  CLI::App app("Random numbers and simulations for GPUs and CPUs: one seed gives the same bits on every device.",
               "warpdice");
  app.set_version_flag("--version", "warpdice " WARPDICE_VERSION);
  app.require_subcommand(1);
  bool devices_as_json = false;
  SampleOptions sample;
  BitsOptions bits;
  StringsOptions strings;
  TridiagOptions tridiag;
  PlanOptions plan;
  PackOptions pack;
  PriceOptions price;
  LifeOptions life;
  ViewOptions view;
  EnginesOptions engines;
  add_devices(app, devices_as_json);
  add_sample(app, sample);
  add_bits(app, bits);
  add_strings(app, strings);
  add_tridiag(app, tridiag);
  add_plan(app, plan);
  add_pack(app, pack);
  add_price(app, price);
  add_life(app, life);
  add_view(app, view);
  add_engines(app, engines);

  if (argument_count < 2) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }
  check_command_name(app, arguments[1]);
  try {
    app.parse(words_for_parser({arguments + 1, arguments + argument_count}));
  } catch (const CLI::Success& help) {
    keep_ranks(1);
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  return 0;
}

int complain(const char* message, int status) {
  stop_other_ranks();
  // All ranks meet bad usage alike, and any may be the first.
  return conclude(status, message_line(message, status != kBadUsage));
}

}  // namespace
}  // namespace warpdice::cli

int main(int argument_count, char** arguments) {
  namespace cli = warpdice::cli;
  warpdice::io::handle_signals();
  try {
    return cli::conclude(cli::run(argument_count, arguments), "");
  } catch (const cli::Idle&) {
    return cli::conclude(0, "");
  } catch (const warpdice::mpi::Alarm&) {
    return cli::conclude(0, "");
  } catch (const warpdice::io::ClosedPipe&) {
    cli::stop_other_ranks();
    return cli::conclude(0, "");
  } catch (const warpdice::InvalidArgument& error) {
    return cli::complain(error.what(), cli::kBadUsage);
  } catch (const std::bad_alloc&) {
    return cli::complain("out of memory", cli::kFailure);
  } catch (const std::exception& error) {
    return cli::complain(error.what(), cli::kFailure);
  }
}
