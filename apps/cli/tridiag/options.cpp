#include "cli/tridiag/options.hpp"

#include "runtime/fail.hpp"
#include "runtime/messages.hpp"
#include "tridiagonal/names.hpp"

namespace warpdice::cli {
namespace {

DType parse_real_dtype(std::string_view text, std::string_view name) {
  const std::optional<DType> dtype = dtype_named(text);
  if (dtype != DType::f32 && dtype != DType::f64) {
    fail("{} must be f32 or f64, got '{}'", name, runtime::excerpt(text));
  }
  return *dtype;
}

}  // namespace

void add_tridiag(Command& app) {
  Command command = app.subcommand("tridiag", "Solve tridiagonal and pentadiagonal systems, real or complex");
  auto& options = command.keep<TridiagOptions>();
  command
      .input_file("file", "FILE", options.file,
                  "A table of lower,diag,upper,rhs and perhaps system, or .npy of shape (4, systems, rows)")
      .required();
  command.flag("--periodic", options.periodic, "The entries that would lie outside the matrix wrap around");
  command.value("--method", "M", options.method, tridiagonal::method_named, "auto (default), thomas, scan or pivoting");
  command.value("--dtype", "T", options.dtype, parse_real_dtype,
                "The precision, also of complex numbers: f32 or f64 (default)");
  command.value("--decimal", "MARK", options.decimal, parse_decimal_mark,
                "The table's decimal mark, . or , (default: as its numbers show)");
  add_output_options(command, options.run);
  command.describe("--device", "auto (default), cpu, cuda[:N] or opencl[:N]");
  command.describe("--json", "Print JSON: the method and the residual, with x unless it goes elsewhere");
  command.footer(
      "Pentadiagonal systems have the further columns lower2 and upper2. In a .npy file, the first\n"
      "axis is then lower2, lower, diag, upper, upper2, rhs. A complex cell reads 1+2j or 1+2i.\n\n"
      "Example:\n  warpdice tridiag examples/spline.csv");
  command.on_run([&options] { run_tridiag(options); });
}

}  // namespace warpdice::cli
