// The SIMD kernels of the pentadiagonal scan. This file is compiled once for each instruction set.
#include "tridiagonal/cpu/reader.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {
namespace {

constexpr unsigned kBandLanes = kLanes<double>;

template <class T>
struct Band {
  using Scalar = double;
  enum { kPartRows = kMaxTileRows, kIsCompensated = 0 };
  WARPDICE_TRIDIAGONAL_LANE_NAMES(T, 2)
#include "tridiagonal/portable/band.inc"
};

/// Leaves a link for each row but the last two, if there are `links`.
template <class T>
__attribute__((noinline)) void join_band(const Strip& strip, typename Band<T>::Run& whole,
                                         typename Band<T>::PartLinks* links) {
  using S = Band<T>;
  typename S::Real salt{};
  for (unsigned lane = 0; lane < kBandLanes; ++lane) {
    salt[lane] = S::salt_for(strip.first_row[lane]);
  }
  typename S::Incoming first[S::kReach]{};
  typename S::Run run{};
  const auto extend = [&](uint64_t number, unsigned /*part*/, const typename S::Entries& entries) WARPDICE_VISITOR {
    const typename S::Incoming row = S::incoming(entries, S::random_side(salt, static_cast<uint32_t>(number)));
    if (number >= S::kReach) {
      typename S::Equation link;
      S::extend(&run, row, &link);
      if (links != nullptr) {
        links->of_row[number - S::kReach] = link;
      }
    } else {
      first[number] = row;
      run = S::run_of_rows(first);
    }
  };
  go_down<S, 1>(strip, extend, kGoOn);
  whole = run;
}

template <class T>
void reduce_band(const Strip& strip, typename BandScan<T>::Node* const* nodes) {
  typename Band<T>::Run run;
  join_band<T>(strip, run, nullptr);
  for (unsigned lane = 0; lane < kBandLanes; ++lane) {
    copy_from_lane<double>(run, lane, nodes[lane]->run);
  }
}

template <class T>
LaneSet expand_band(const Strip& strip, const typename BandScan<T>::Node* const* nodes, bool writes) {
  using S = Band<T>;
  typename S::Edge left{};
  typename S::Edge right{};
  LaneSet failed = 0;
  for (unsigned lane = 0; lane < kBandLanes; ++lane) {
    copy_to_lane<double>(nodes[lane]->ends.left, lane, left);
    copy_to_lane<double>(nodes[lane]->ends.right, lane, right);
    failed |= nodes[lane]->ends.statuses == kSolved ? 0 : 1U << lane;
  }
  if (failed == (1U << kBandLanes) - 1) {
    return 0;
  }
  typename S::PartLinks links;
  typename S::Run run;
  join_band<T>(strip, run, &links);

  typename S::Checks checks = S::checks_from(S::real(0));
  typename S::Value x[kMaxTileRows];
  typename S::Real probe{};
  for (uint64_t row = strip.rows; row-- > 0;) {
    const bool has_link = row >= S::kReach;
    x[row] = S::step_back(&links.of_row[has_link ? row - S::kReach : 0], has_link, &left, &right, &checks);
    probe = S::probed_value(probe, S::value_of(S::narrowed(real_part(x[row])), S::narrowed(imaginary_part(x[row]))));
  }
  const LaneSet declined = lanes_of<double>(!S::pass(checks) || probe != 0);
  if (writes) {
    go_up<S, 1>(strip, failed | declined, [&](uint64_t row, unsigned /*part*/) WARPDICE_VISITOR { return x[row]; });
  }
  return declined & ~failed;
}

}  // namespace

template <class T>
ScanKernels<BandScan<T>> band_scan_kernels() {
  return {kBandLanes, reduce_band<T>, expand_band<T>};
}

template ScanKernels<BandScan<float>> band_scan_kernels<float>();
template ScanKernels<BandScan<double>> band_scan_kernels<double>();
template ScanKernels<BandScan<std::complex<float>>> band_scan_kernels<std::complex<float>>();
template ScanKernels<BandScan<std::complex<double>>> band_scan_kernels<std::complex<double>>();

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
