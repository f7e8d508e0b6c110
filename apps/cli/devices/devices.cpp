#include <fmt/format.h>

#include "cli/common/report.hpp"
#include "cli/devices/options.hpp"
#include "io/output.hpp"
#include "warpdice/device.hpp"

namespace warpdice::cli {

void run_devices(bool json) {
  std::vector<Record> records;
  std::string table;
  for (const DeviceInfo& device : list_devices()) {
    records.push_back({{"name", device.name},
                       {"available", device.available},
                       {device.available ? "description" : "reason", device.description}});
    table += fmt::format("{:<10}{}{}\n", device.name, device.available ? "" : "not available: ", device.description);
  }
  io::Output("-").write(json ? to_json({{"devices", records}}) + "\n" : table);
}

}  // namespace warpdice::cli
