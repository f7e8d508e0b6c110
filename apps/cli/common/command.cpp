#include "cli/common/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <CLI/Version.hpp>
#include <sstream>

#include "io/output.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {

Option Option::required() { return {option_->required(), description_}; }
Option Option::group(const std::string& heading) { return {option_->group(heading), description_}; }
Option Option::repeats_in_order() { return {option_->trigger_on_parse(), description_}; }
Option Option::value_is_optional() { return {option_->expected(0, 1), description_}; }

Option Option::role(OptionRole role) {
  description_->role = role;
  return *this;
}

Option Option::may_update(const std::string& input) {
  description_->updates = input;
  return *this;
}

Command::Command(const std::string& name, const std::string& description, const std::string& version)
    : program_(std::make_shared<Program>()) {
  const auto app = std::make_shared<CLI::App>(description, name);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  // It would run the tables below the options together as paragraphs.
  app->get_formatter()->enable_footer_formatting(false);
#endif
  program_->kept.push_back(app);
  app_ = app.get();
  app_->set_version_flag("--version", name + " " + version);
  app_->require_subcommand(1);
}

Command Command::subcommand(const std::string& name, const std::string& description) {
  return {app_->add_subcommand(name, description), program_};
}

Command Command::group(const std::string& heading) { return {app_->add_option_group(heading), program_}; }

Option Command::option(const std::string& names, const std::string& placeholder, const Parser& parse,
                       const std::string& help) {
  auto& description = keep<GivenOption>();
  description.name = first_name(names);
  const auto take = [&description, &given = program_->invocation.options, parse](const std::string& typed) {
    parse(typed);
    given.emplace_back(description).value = typed;
  };
  return {app_->add_option_function<std::string>(names, take, help)->type_name(placeholder), &description};
}

Option Command::flag(const std::string& names, bool& is_set, const std::string& help) {
  return flag(names, [&is_set] { is_set = true; }, help);
}

Option Command::flag(const std::string& names, const std::function<void()>& set, const std::string& help) {
  auto& description = keep<GivenOption>();
  description.name = first_name(names);
  const auto take = [&description, &given = program_->invocation.options, set] {
    set();
    given.push_back(description);
  };
  return {app_->add_flag_callback(names, take, help), &description};
}

void Command::remove(const std::string& name) { app_->remove_option(app_->get_option(name)); }
void Command::describe(const std::string& name, const std::string& help) { app_->get_option(name)->description(help); }
void Command::footer(const std::string& text) { app_->footer(text); }

void Command::on_run(const std::function<void()>& run) {
  app_->callback([&invocation = program_->invocation, name = app_->get_name(), run] {
    invocation.subcommand = name;
    invocation.run = run;
  });
}

std::string Command::help() const { return app_->help(); }

std::vector<std::string> Command::subcommand_names() const {
  std::vector<std::string> names;
  for (const CLI::App* const command : app_->get_subcommands({})) {
    names.push_back(command->get_name());
  }
  return names;
}

Invocation Command::parse_arguments(const std::vector<std::string>& arguments) {
  try {
    app_->parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app_->exit(request, text);
    return {.subcommand = "", .options = {}, .run = [help = text.str()] { io::Output("-").write(help); }};
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  return program_->invocation;
}

}  // namespace warpdice::cli
