#include "cli/common/modules.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

const char* program_file = "";

}  // namespace

void look_for_modules_near(const char* program) { program_file = program; }

void* load_function(const Module& module, const char* name) {
  namespace fs = std::filesystem;
  const fs::path beside = fs::canonical(program_file).parent_path();
  const fs::path path = (fs::exists(beside / module.file) ? beside : beside / WARPDICE_INSTALLED_MODULES) / module.file;
  if (!fs::exists(path)) {
    fail<Error>("this build has no {}; install {} ({}), and build warpdice from source", module.file, module.needs,
                module.packages);
  }
  // MPI's own plug-ins look for its symbols.
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) {
    fail<Error>("{} cannot start ({}); install {}", module.title, dlerror(), module.needs);
  }
  return function;
}

}  // namespace warpdice::cli
