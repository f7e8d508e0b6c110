#include "io/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {

/// Takes the parser's events. Numbers stay text until their use is known.
class JsonDocument::Builder : public nlohmann::json::json_sax_t {
 public:
  explicit Builder(JsonDocument& document) : document_(document) {}

  bool null() override { return add(Kind::null, "null"); }
  bool boolean(bool value) override { return add(Kind::flag, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(Kind::number, fmt::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(Kind::number, fmt::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(Kind::number, text); }
  bool string(string_t& text) override { return add(Kind::text, text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) override { return open(Kind::list); }
  bool end_array() override { return close(); }

  bool key(string_t& text) override {
    key_ = text;
    return true;
  }

  bool end_object() override {
    const Json object(document_, open_.back());
    close();
    std::vector<Json> members = object.members();
    std::ranges::sort(members, {}, &Json::key);
    if (const auto twin = std::ranges::adjacent_find(members, {}, &Json::key); twin != members.end()) {
      twin->refuse("is there twice");
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& token,
                   const nlohmann::detail::exception& error) override {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    message = message.substr(0, std::min(message.find("; last read"), message.find(" parsing '")));
    fail("it is not valid JSON: {}{}{}", message, token.empty() ? "" : fmt::format(", near '{}'", excerpt(token)),
         whereabouts());
  }

 private:
  /// The value that the parser was reading, or else the one that it read last.
  [[nodiscard]] std::string whereabouts() const {
    if (open_.empty()) {
      return "";
    }
    if (!key_.empty()) {
      return fmt::format(", in {}{}{}", Json(document_, open_.back()).place(), open_.size() > 1 ? "." : "",
                         excerpt(key_));
    }
    auto last = static_cast<std::uint32_t>(document_.nodes_.size() - 1);
    while (last != open_.back() && document_.nodes_[last].parent != open_.back()) {
      last = document_.nodes_[last].parent;
    }
    return last == 0 ? ""
                     : fmt::format(", {} {}", last == open_.back() ? "in" : "after", Json(document_, last).place());
  }

  bool add(Kind kind, std::string_view text) {
    const auto size = [](const auto& range) { return static_cast<std::uint32_t>(range.size()); };
    document_.nodes_.push_back({kind, open_.empty() ? 0 : open_.back(), size(document_.nodes_) + 1,
                                size(document_.letters_), size(key_), size(text)});
    document_.letters_.append(key_).append(text);
    key_.clear();
    return true;
  }

  bool open(Kind kind) {
    add(kind, "");
    open_.push_back(static_cast<std::uint32_t>(document_.nodes_.size() - 1));
    if (open_.size() > kMaxDepth) {
      Json(document_, open_[3]).refuse(fmt::format("is nested more than {} deep", kMaxDepth));
    }
    return true;
  }

  bool close() {
    document_.nodes_[open_.back()].end = static_cast<std::uint32_t>(document_.nodes_.size());
    open_.pop_back();
    return true;
  }

  JsonDocument& document_;
  std::vector<std::uint32_t> open_;
  std::string key_;
};

JsonDocument::JsonDocument(std::string_view text) {
  if (text.size() > std::size_t{1} << 30) {
    fail("JSON may have at most 1 GiB, got {} bytes", text.size());
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    fail("it is empty, and should be JSON");
  }
  Builder builder(*this);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, true, true);
}

Json JsonDocument::root() const { return {*this, 0}; }

std::string_view Json::key() const {
  return std::string_view(document_->letters_).substr(node().start, node().key_size);
}

std::string_view Json::letters() const {
  return std::string_view(document_->letters_).substr(node().start + node().key_size, node().text_size);
}

std::vector<Json> Json::children() const {
  std::vector<Json> children;
  for (std::uint32_t child = number_ + 1; child < node().end; child = document_->nodes_[child].end) {
    children.push_back({*document_, child, root_});
  }
  return children;
}

std::string Json::place() const {
  if (number_ == root_) {
    return "";
  }
  const Json parent(*document_, node().parent, root_);
  if (parent.is_object()) {
    return fmt::format("{}{}{}", parent.place(), parent.number_ == root_ ? "" : ".", excerpt(key()));
  }
  std::size_t index = 0;
  for (std::uint32_t sibling = parent.number_ + 1; sibling != number_; sibling = document_->nodes_[sibling].end) {
    ++index;
  }
  return fmt::format("{}[{}]", parent.place(), index);
}

void Json::refuse(std::string_view complaint) const {
  const std::string_view whole = root_ == 0 ? "the file" : "the entry";
  fail("{} {}", number_ == root_ ? std::string(whole) : place(), complaint);
}

void Json::require(Kind kind, std::string_view expected) const {
  if (node().kind != kind) {
    const std::string plain = is_text() ? fmt::format("\"{}\"", excerpt(letters())) : excerpt(letters());
    refuse(fmt::format("must be {}, got {}", expected, is_list() ? "a list" : (is_object() ? "an object" : plain)));
  }
}

bool Json::flag() const {
  require(Kind::flag, "true or false");
  return letters() == "true";
}

std::uint64_t Json::count() const {
  require(Kind::number, "an integer");
  try {
    // Python writes a whole float as 4096.0.
    return parse_unsigned(letters().substr(0, letters().size() - (letters().ends_with(".0") ? 2 : 0)), "");
  } catch (const InvalidArgument&) {
    refuse(fmt::format("must be an integer from 0 to 2^64 - 1, got {}", excerpt(letters())));
  }
}

double Json::real() const {
  require(Kind::number, "a number");
  try {
    return parse_real(letters(), "");
  } catch (const InvalidArgument&) {
    refuse(fmt::format("must be a number that f64 can hold, got {}", excerpt(letters())));
  }
}

std::string_view Json::text() const {
  require(Kind::text, "text in quotes");
  return letters();
}

std::vector<Json> Json::items() const {
  require(Kind::list, "a list");
  return children();
}

std::vector<Json> Json::members() const {
  require(Kind::object, "an object");
  return children();
}

void Json::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const Json& member : members()) {
    if (member.key() != "comment" && std::ranges::find(keys, member.key()) == keys.end()) {
      member.refuse(fmt::format("is not known; the keys here are {}", fmt::join(keys.begin(), keys.end(), ", ")));
    }
  }
}

void Json::require_version(std::uint64_t known) const {
  if (const auto version = find("version"); version && version->count() != known) {
    version->refuse(fmt::format("is {}, and this release reads version {}", version->count(), known));
  }
}

std::optional<Json> Json::find(std::string_view key) const {
  require(Kind::object, "an object");
  for (std::uint32_t child = number_ + 1; child < node().end; child = document_->nodes_[child].end) {
    if (const Json member(*document_, child, root_); member.key() == key && member.node().kind != Kind::null) {
      return member;
    }
  }
  return std::nullopt;
}

Json Json::at(std::string_view key) const {
  const std::optional<Json> member = find(key);
  if (!member) {
    refuse(fmt::format("needs \"{}\"", key));
  }
  return *member;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace warpdice::io
