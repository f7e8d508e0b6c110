#include "cli/devices/options.hpp"

namespace warpdice::cli {

void add_devices(Command& app) {
  Command command = app.subcommand("devices", "List what can run here, and why a back end cannot");
  auto& json = command.keep<bool>();
  command.flag("--json", json, "Print JSON");
  command.footer("Example:\n  warpdice devices");
  command.on_run([&json] { run_devices(json); });
}

}  // namespace warpdice::cli
