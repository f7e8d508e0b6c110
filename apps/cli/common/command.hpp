// What a subcommand declares its options with. It hides CLI11, which takes long to compile, in one source file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cli/common/invocation.hpp"
#include "io/numbers.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace warpdice::cli {

class Option {
 public:
  Option(CLI::Option* option, GivenOption* description) : option_(option), description_(description) {}

  Option required();
  /// Lists it under a heading of its own in the help.
  Option group(const std::string& heading);
  /// It may be given several times, and its parser sees each value in the order of the command line.
  Option repeats_in_order();
  /// It may be given without a value, and its parser then sees an empty string.
  Option value_is_optional();
  Option role(OptionRole role);
  /// This output may be the file of that input option. The subcommand checks that the format stays the same.
  Option may_update(const std::string& input);

 private:
  CLI::Option* option_;
  GivenOption* description_;
};

/// A handle to the program, to one of its subcommands, or to a group of options.
class Command {
 public:
  using Parser = std::function<void(const std::string&)>;

  Command(const std::string& name, const std::string& description, const std::string& version);

  Command subcommand(const std::string& name, const std::string& description);
  Command group(const std::string& heading);

  /// A value that lives as long as the program's command does, for the options to be stored in.
  template <class Value>
  Value& keep() {
    const auto value = std::make_shared<Value>();
    program_->kept.push_back(value);
    return *value;
  }

  /// `names` is a list such as "-o,--output". A name without dashes is a positional argument.
  Option option(const std::string& names, const std::string& placeholder, const Parser& parse, const std::string& help);
  template <class Text>
  Option text(const std::string& names, const std::string& placeholder, Text& text, const std::string& help) {
    return option(names, placeholder, [&text](const std::string& typed) { text = typed; }, help);
  }
  /// Stores `parse(text, name)`, where the name is the option's first one, for errors.
  template <class Value, class Parse>
  Option value(const std::string& names, const std::string& placeholder, Value& value, const Parse& parse,
               const std::string& help) {
    const auto store = [&value, parse = std::decay_t<Parse>(parse),
                        name = first_name(names)](const std::string& typed) { value = parse(typed, name); };
    return option(names, placeholder, store, help);
  }
  /// An unsigned 64-bit integer, such as 1000, 1e9 or 2^20.
  template <class Value>
  Option count(const std::string& names, const std::string& placeholder, Value& count, const std::string& help) {
    return value(names, placeholder, count, io::parse_unsigned, help);
  }
  /// Files are declared as such, so that no output can replace an input or another output.
  template <class Path>
  Option input_file(const std::string& names, const std::string& placeholder, Path& path, const std::string& help) {
    return text(names, placeholder, path, help).role(OptionRole::input_file);
  }
  template <class Path>
  Option output_file(const std::string& names, const std::string& placeholder, Path& path, const std::string& help) {
    return text(names, placeholder, path, help).role(OptionRole::output_file);
  }
  Option flag(const std::string& names, bool& is_set, const std::string& help);
  Option flag(const std::string& names, const std::function<void()>& set, const std::string& help);

  void remove(const std::string& name);
  void describe(const std::string& name, const std::string& help);
  void footer(const std::string& text);
  void on_run(const std::function<void()>& run);

  [[nodiscard]] std::string help() const;
  [[nodiscard]] std::vector<std::string> subcommand_names() const;
  /// For --help and --version, running the result prints their text.
  [[nodiscard]] Invocation parse_arguments(const std::vector<std::string>& arguments);

 private:
  struct Program {
    std::vector<std::shared_ptr<void>> kept;
    Invocation invocation;
  };

  Command(CLI::App* app, std::shared_ptr<Program> program) : app_(app), program_(std::move(program)) {}

  static std::string first_name(const std::string& names) { return names.substr(0, names.find(',')); }

  CLI::App* app_ = nullptr;
  std::shared_ptr<Program> program_;
};

}  // namespace warpdice::cli
