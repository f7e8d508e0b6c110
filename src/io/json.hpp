// JSON as people write it: comments are allowed, and each error names its place, such as statements[3].reads.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpdice::io {

class Json;

class JsonDocument {
 public:
  static constexpr std::size_t kMaxDepth = 100;

  /// Throws for bad syntax, a repeated key, or nesting past the limit.
  explicit JsonDocument(std::string_view text);

  [[nodiscard]] Json root() const;

 private:
  friend class Json;
  class Builder;

  enum class Kind : std::uint8_t { null, flag, number, text, list, object };

  struct Node {
    Kind kind;
    std::uint32_t parent;
    /// The node after all that it holds.
    std::uint32_t end;
    /// Its key and then its text lie in `letters_`.
    std::uint32_t start, key_size, text_size;
  };

  std::vector<Node> nodes_;
  std::string letters_;
};

/// A value in a document, which must outlive it. Asking for another type than it has throws.
class Json {
 public:
  [[nodiscard]] bool is_list() const { return node().kind == Kind::list; }
  [[nodiscard]] bool is_object() const { return node().kind == Kind::object; }
  [[nodiscard]] bool is_text() const { return node().kind == Kind::text; }
  [[nodiscard]] bool is_number() const { return node().kind == Kind::number; }
  [[nodiscard]] bool is_null() const { return node().kind == Kind::null; }
  [[nodiscard]] bool is_flag() const { return node().kind == Kind::flag; }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::vector<Json> members() const;
  [[nodiscard]] std::string_view key() const;
  /// Text without its quotes, or any other plain value as it is written.
  [[nodiscard]] std::string_view letters() const;

  /// The same value, but errors name their places from here. Finding a place in a long list takes long.
  [[nodiscard]] Json as_root() const { return {*document_, number_, number_}; }

  /// Throws for any other key but "comment".
  void allow_only(std::initializer_list<std::string_view> keys) const;

  /// Throws if it has another "version".
  void require_version(std::uint64_t known) const;

  /// A null counts as absent.
  [[nodiscard]] std::optional<Json> find(std::string_view key) const;
  [[nodiscard]] Json at(std::string_view key) const;

  /// Throws InvalidArgument with the place, and then the complaint.
  [[noreturn]] void refuse(std::string_view complaint) const;

 private:
  friend class JsonDocument;
  using Kind = JsonDocument::Kind;

  Json(const JsonDocument& document, std::uint32_t number, std::uint32_t root = 0)
      : document_(&document), number_(number), root_(root) {}

  [[nodiscard]] const JsonDocument::Node& node() const { return document_->nodes_[number_]; }
  [[nodiscard]] std::vector<Json> children() const;
  [[nodiscard]] std::string place() const;
  void require(Kind kind, std::string_view expected) const;

  const JsonDocument* document_;
  std::uint32_t number_, root_;
};

/// The text as a JSON string, with its quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view text);

}  // namespace warpdice::io
