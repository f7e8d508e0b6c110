// Draws noise and smooths it with tridiagonal systems, from C, on the best device that the machine has.
//   cc from_c.c $(pkg-config --cflags --libs warpdice_c)
#include <stdio.h>
#include <stdlib.h>
#include <warpdice/warpdice.h>

enum { kRows = 200, kSystems = 50, kSize = kRows * kSystems };

static void check(warpdice_status status) {
  if (status != WARPDICE_OK) {
    fprintf(stderr, "%s\n", warpdice_last_error());
    exit(1);
  }
}

int main(void) {
  static double on_cpu[kSize], lower[kSize], diag[kSize], smooth[kSize];
  const double gamma[] = {2.0, 1.25};  // These are the shape and the scale.

  // A null device is the CPU.
  warpdice_generator rng = {.seed = 42};
  check(warpdice_fill(&rng, "gamma", gamma, 2, NULL, WARPDICE_F64, on_cpu, kSize));

  // One buffer holds the off-diagonals, the diagonal and the noise.
  warpdice_device* device = NULL;
  warpdice_buffer* buffer = NULL;
  check(warpdice_device_open("auto", &device));
  check(warpdice_buffer_create(device, 3 * sizeof on_cpu, &buffer));
  double* const beside = warpdice_buffer_data(buffer);
  double* const middle = beside + kSize;
  double* const noise = middle + kSize;

  // The same seed and offset give the same values there.
  rng.offset = 0;
  check(warpdice_fill(&rng, "gamma", gamma, 2, device, WARPDICE_F64, noise, kSize));

  for (int i = 0; i < kSize; ++i) {
    lower[i] = -1;
    diag[i] = 3;
  }
  check(warpdice_copy(device, beside, NULL, lower, sizeof lower));
  check(warpdice_copy(device, middle, NULL, diag, sizeof diag));

  // The solution replaces the noise.
  warpdice_solver* solver = NULL;
  const warpdice_systems rings = {
      .rows = kRows, .count = kSystems, .row_stride = 1, .system_stride = kRows, .periodic = 1};
  check(warpdice_solver_create(device, &solver));
  check(warpdice_solve_tridiagonal(solver, &rings, WARPDICE_F64, beside, middle, beside, noise, noise, NULL));
  check(warpdice_copy(NULL, smooth, device, noise, sizeof smooth));

  int wrong = 0;
  for (int i = 0; i < kSize; ++i) {
    const double* const x = smooth + (i - i % kRows);
    const double residual = 3 * smooth[i] - x[(i + kRows - 1) % kRows] - x[(i + 1) % kRows] - on_cpu[i];
    wrong += !(residual * residual < 1e-24);
  }
  printf("%d of %d rows on %s miss the CPU's noise, which starts with %.17g\n", wrong, kSize,
         warpdice_device_name(device), on_cpu[0]);

  warpdice_solver_destroy(solver);
  warpdice_buffer_destroy(buffer);
  warpdice_device_close(device);
  return wrong != 0;
}
