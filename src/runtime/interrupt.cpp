#include "runtime/interrupt.hpp"

namespace warpdice::runtime {

InterruptCheck::Check& InterruptCheck::current() {
  thread_local Check check = nullptr;
  return check;
}

void allow_interrupt() {
  if (const auto check = InterruptCheck::current()) {
    check();
  }
}

}  // namespace warpdice::runtime
