// Strings from the operating system's secure source.
#include <cstring>

#include "random/output.hpp"
#include "random/strings/tables.hpp"
#include "runtime/entropy.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice {
namespace {

class SecureWords {
 public:
  SecureWords() = default;
  ~SecureWords() { explicit_bzero(words_, sizeof words_); }
  SecureWords(const SecureWords&) = delete;
  SecureWords& operator=(const SecureWords&) = delete;

  std::uint32_t next_fair(detail::Choices choices) {
    for (;;) {
      if (left_ == 0) {
        runtime::allow_interrupt();
        runtime::system_random_bytes(words_, sizeof words_);
        left_ = std::size(words_);
      }
      if (const std::uint32_t word = words_[--left_]; is_fair(word, choices)) {
        return word;
      }
    }
  }

 private:
  std::uint32_t words_[1024]{};
  std::size_t left_ = 0;
};

}  // namespace

void Strings::fill_securely(std::span<char> out) const {
  random::rows_of("strings", out.size(), width());
  const detail::StringShape shape = tables_->shape;
  SecureWords words;
  for (char* row = out.data(); row != out.data() + out.size(); row += width()) {
    const std::uint32_t length =
        shape.lengths.count == 1 ? shape.longest : length_of_word(shape, words.next_fair(shape.lengths));
    char* end = row;
    for (std::uint32_t made = 0; made < length; made += shape.letters_in_word) {
      end = put_word(shape, tables_->letters.data(), words.next_fair(shape.of_word), length - made, end);
    }
    finish_row(shape, row, end);
  }
}

}  // namespace warpdice
