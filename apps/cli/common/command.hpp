// What a subcommand declares its options with. It hides CLI11, which takes long to compile, in one source file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace warpdice::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  /// Lists it under a heading of its own in the help.
  Option group(const std::string& heading);
  /// It may be given several times, and its parser sees each value in the order of the command line.
  Option repeats_in_order();
  /// It may be given without a value, and its parser then sees an empty string.
  Option value_is_optional();

 private:
  CLI::Option* option_;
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
    kept_->push_back(value);
    return *value;
  }

  /// `names` is a list such as "-o,--output". A name without dashes is a positional argument.
  Option option(const std::string& names, const std::string& placeholder, const Parser& parse, const std::string& help);
  template <class Text>
  Option text(const std::string& names, const std::string& placeholder, Text& text, const std::string& help) {
    return option(names, placeholder, [&text](const std::string& typed) { text = typed; }, help);
  }
  Option flag(const std::string& names, bool& is_set, const std::string& help);
  Option flag(const std::string& names, const std::function<void()>& set, const std::string& help);

  void remove(const std::string& name);
  void describe(const std::string& name, const std::string& help);
  void footer(const std::string& text);
  void on_run(const std::function<void()>& run);

  [[nodiscard]] std::string help() const;
  [[nodiscard]] std::vector<std::string> subcommand_names() const;
  /// Parses the arguments and runs their subcommand. For --help and --version, it returns the text to print instead.
  [[nodiscard]] std::string run(const std::vector<std::string>& arguments);

 private:
  using Kept = std::vector<std::shared_ptr<void>>;

  Command(CLI::App* app, std::shared_ptr<Kept> kept) : app_(app), kept_(std::move(kept)) {}

  CLI::App* app_ = nullptr;
  std::shared_ptr<Kept> kept_;
};

}  // namespace warpdice::cli
