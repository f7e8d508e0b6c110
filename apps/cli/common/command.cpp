#include "cli/common/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <sstream>

#include "runtime/fail.hpp"

namespace warpdice::cli {

Option Option::required() { return Option(option_->required()); }
Option Option::group(const std::string& heading) { return Option(option_->group(heading)); }
Option Option::repeats_in_order() { return Option(option_->trigger_on_parse()); }
Option Option::value_is_optional() { return Option(option_->expected(0, 1)); }

Command::Command(const std::string& name, const std::string& description, const std::string& version)
    : kept_(std::make_shared<Kept>()) {
  const auto app = std::make_shared<CLI::App>(description, name);
  kept_->push_back(app);
  app_ = app.get();
  app_->set_version_flag("--version", name + " " + version);
  app_->require_subcommand(1);
}

Command Command::subcommand(const std::string& name, const std::string& description) {
  return {app_->add_subcommand(name, description), kept_};
}

Command Command::group(const std::string& heading) { return {app_->add_option_group(heading), kept_}; }

Option Command::option(const std::string& names, const std::string& placeholder, const Parser& parse,
                       const std::string& help) {
  return Option(app_->add_option_function<std::string>(names, parse, help)->type_name(placeholder));
}

Option Command::flag(const std::string& names, bool& is_set, const std::string& help) {
  return Option(app_->add_flag(names, is_set, help));
}

Option Command::flag(const std::string& names, const std::function<void()>& set, const std::string& help) {
  return Option(app_->add_flag_callback(names, set, help));
}

void Command::remove(const std::string& name) { app_->remove_option(app_->get_option(name)); }
void Command::describe(const std::string& name, const std::string& help) { app_->get_option(name)->description(help); }
void Command::footer(const std::string& text) { app_->footer(text); }
void Command::on_run(const std::function<void()>& run) { app_->callback(run); }

std::string Command::help() const { return app_->help(); }

std::vector<std::string> Command::subcommand_names() const {
  std::vector<std::string> names;
  for (const CLI::App* const command : app_->get_subcommands({})) {
    names.push_back(command->get_name());
  }
  return names;
}

std::string Command::run(const std::vector<std::string>& arguments) {
  std::ostringstream text;
  try {
    app_->parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    app_->exit(request, text);
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  return text.str();
}

}  // namespace warpdice::cli
