#include "runtime/fault.hpp"

namespace warpdice::runtime {
namespace {

thread_local int quiet_scopes = 0;

}  // namespace

QuietFaults::QuietFaults() { ++quiet_scopes; }
QuietFaults::~QuietFaults() { --quiet_scopes; }
bool QuietFaults::are_on() { return quiet_scopes > 0; }

void report(const Fault& fault) {
  if (!QuietFaults::are_on()) {
    fault.raise(fault);
  }
}

}  // namespace warpdice::runtime
