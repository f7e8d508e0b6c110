// The scans in SIMD registers. This file is compiled once for each instruction set.
#include "pricing/one_asset/host.hpp"
#include "pricing/one_asset/scan.hpp"
#include "runtime/cpu/registers.hpp"

namespace warpdice::pricing::one_asset::WARPDICE_ISA {
namespace {

namespace simd = runtime::WARPDICE_ISA;

struct Registers {
  using Real = simd::Vector<double>;

  static WARPDICE_FUNCTION Real load(const double* from) { return simd::load_vector<double>(from); }
  static WARPDICE_FUNCTION void store(double* to, Real value) { simd::store_vector(to, value); }

  template <class Work>
  static WARPDICE_FUNCTION void each(const Work& work) {
    for (int lane = 0; lane < int{kLanes}; lane += int{simd::kLanes<double>}) {
      work(lane);
    }
  }
};

__attribute__((flatten)) void factor(const Sweep& sweep) { Scan<Registers>(sweep).factor(); }

__attribute__((flatten)) void solve(const Sweep& sweep, const Complementarity& task) {
  Scan<Registers>(sweep).solve(task);
}

}  // namespace

Kernels kernels() { return {factor, solve}; }

}  // namespace warpdice::pricing::one_asset::WARPDICE_ISA
