#include "runtime/entropy.hpp"

#include <sys/random.h>

#include <cerrno>
#include <cstring>

#include "runtime/fail.hpp"

namespace warpdice::runtime {

void system_random_bytes(void* out, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t given = getrandom(static_cast<char*>(out) + done, bytes - done, 0);
    if (given >= 0) {
      done += static_cast<std::size_t>(given);
    } else if (errno != EINTR) {
      fail<Error>("the operating system gave no random bytes: {}", std::strerror(errno));
    }
  }
}

}  // namespace warpdice::runtime
