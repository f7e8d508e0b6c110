#include "cli/subcommands.hpp"

int main(int argument_count, char** arguments) {
  return warpdice_run_command(argument_count, arguments, "/proc/self/exe");
}
