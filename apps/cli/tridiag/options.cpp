#include "cli/tridiag/options.hpp"

namespace warpdice::cli {

void add_tridiag(Command& app) {
  Command command = app.subcommand("tridiag", "Solve tridiagonal systems");
  auto& options = command.keep<TridiagOptions>();
  command
      .input_file("file", "FILE", options.file,
                  "A table of lower,diag,upper,rhs and perhaps system, or .npy of shape (4, systems, rows)")
      .required();
  command.flag("--periodic", options.periodic, "The first lower and the last upper close a ring");
  command.text("--method", "M", options.method, "auto (default), thomas, scan or pivoting");
  command.text("--dtype", "T", options.dtype, "f32 or f64 (default)");
  command.text("--decimal", "MARK", options.decimal, "The table's decimal mark, . or , (default: as its numbers show)");
  add_output_options(command, options.run);
  command.describe("--device", "auto (default), cpu, cuda[:N] or opencl[:N]");
  command.describe("--json", "Print JSON: the method and the residual, with x unless it goes elsewhere");
  command.footer("Example:\n  warpdice tridiag examples/spline.csv");
  command.on_run([&options] { run_tridiag(options); });
}

}  // namespace warpdice::cli
