// How kernels report bad values to the host, which throws them at the next synchronisation.

/// As runtime/fault.hpp has it.
struct Fault {
  ulong raise, context;
  uint flags;
  ulong index;
  ulong values[4];
};

struct FaultSlot {
  uint taken, is_f32;
  struct Fault fault;
};

/// Keeps the first report. The plain read spares the atomic when a whole array is bad.
WARPDICE_INLINE void report(__global struct FaultSlot* slot, struct Fault fault, bool is_f32) {
  if (*(volatile __global uint*)&slot->taken == 0 && atomic_xchg(&slot->taken, 1) == 0) {
    slot->is_f32 = is_f32;
    slot->fault = fault;
  }
}
