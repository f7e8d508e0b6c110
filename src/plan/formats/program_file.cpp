#include "plan/formats/program_file.hpp"

#include <unordered_map>
#include <utility>

#include "io/input.hpp"
#include "io/json.hpp"
#include "io/parse_file.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

constexpr std::uint64_t kVersion = 1;

class ProgramReader {
 public:
  plan::Program read(const Json& file) {
    file.allow_only({"arrays", "inputs", "outputs", "statements", "alignment", "version"});
    file.require_version(kVersion);
    alignment_ = count_or(file, "alignment", alignment_);
    std::vector<Json> arrays = file.at("arrays").members();
    std::erase_if(arrays, [](const Json& array) { return array.key() == "comment" && !array.is_object(); });
    entries_.reserve(arrays.size());
    for (const Json& array : arrays) {
      entries_.emplace(array.key(), Entry{array});
    }
    for (const Json& array : arrays) {
      declare_with_bases(entries_.at(array.key()));
    }
    for (const plan::AnyArray array : arrays_in(file, "inputs")) {
      program_.input(array);
    }
    for (const plan::AnyArray array : arrays_in(file, "outputs")) {
      program_.output(array);
    }
    add_all(file.at("statements"));
    return std::move(program_);
  }

 private:
  struct Entry {
    Json json;
    bool is_visited = false;
    bool is_declared = false;
    plan::Array<std::byte> array = {};
    std::uint64_t bytes = 0;
  };

  static std::uint64_t count_or(const Json& object, std::string_view key, std::uint64_t otherwise) {
    const std::optional<Json> value = object.find(key);
    return value ? value->count() : otherwise;
  }

  Entry& entry_of(const Json& name) {
    const auto entry = entries_.find(name.text());
    if (entry == entries_.end()) {
      name.refuse(fmt::format("is '{}', which is not among the arrays", excerpt(name.text())));
    }
    return entry->second;
  }

  std::vector<plan::AnyArray> arrays_in(const Json& object, std::string_view key) {
    std::vector<plan::AnyArray> arrays;
    const std::optional<Json> names = object.find(key);
    for (const Json& name : names ? names->items() : std::vector<Json>()) {
      arrays.push_back(entry_of(name).array);
    }
    return arrays;
  }

  /// A view may come before its base.
  void declare_with_bases(Entry& wanted) {
    std::vector<Entry*> chain;
    for (Entry* entry = &wanted; entry != nullptr && !entry->is_declared;) {
      if (std::exchange(entry->is_visited, true)) {
        entry->json.refuse("is in a cycle of views");
      }
      chain.push_back(entry);
      const std::optional<Json> base = entry->json.find("view_of");
      entry = base ? &entry_of(*base) : nullptr;
    }
    for (; !chain.empty(); chain.pop_back()) {
      declare(*chain.back());
    }
  }

  void declare(Entry& entry) {
    const Json& json = entry.json;
    const std::string name(json.key());
    if (const std::optional<Json> base_name = json.find("view_of")) {
      json.allow_only({"view_of", "offset", "bytes"});
      const Entry& base = entry_of(*base_name);
      const std::uint64_t offset = count_or(json, "offset", 0);
      entry.bytes = count_or(json, "bytes", base.bytes - std::min(offset, base.bytes));
      entry.array = program_.slice(name, base.array, offset, entry.bytes);
    } else {
      json.allow_only({"bytes", "block", "alignment", "view_of"});
      const std::optional<Json> block = json.find("block");
      entry.bytes = json.at("bytes").count();
      entry.array = program_.array(name, entry.bytes,
                                   {count_or(json, "alignment", alignment_), std::string(block ? block->text() : "")});
    }
    entry.is_declared = true;
  }

  void add_all(const Json& statements) {
    for (const Json& statement : statements.items()) {
      if (statement.find("body")) {
        add_loop(statement);
      } else {
        add_plain(statement);
      }
    }
  }

  void add_plain(const Json& json) {
    json.allow_only({"name", "reads", "writes", "copy", "body", "pure", "may_overwrite", "cost"});
    plan::Statement statement{std::string(json.at("name").text()), arrays_in(json, "reads"), arrays_in(json, "writes")};
    statement.may_overwrite = arrays_in(json, "may_overwrite");
    if (const std::optional<Json> cost = json.find("cost")) {
      statement.cost = cost->real();
    }
    if (const std::optional<Json> pure = json.find("pure")) {
      statement.is_pure = pure->flag();
    }
    if (const std::optional<Json> mark = json.find("copy"); !mark || !mark->flag()) {
      program_.add(std::move(statement));
    } else if (statement.reads.size() == 1 && statement.writes.size() == 1 && statement.is_pure != false) {
      program_.copy(statement.name, statement.reads[0], statement.writes[0], statement.cost);
    } else {
      json.refuse("is a copy, and must read one array and write one, and do nothing else");
    }
  }

  void add_loop(const Json& json) {
    json.allow_only({"name", "body", "trips", "reads", "swaps"});
    plan::Loop loop{.name = std::string(json.at("name").text()), .reads = arrays_in(json, "reads")};
    if (const std::optional<Json> trips = json.find("trips")) {
      loop.trips = trips->count();
    }
    const std::optional<Json> swaps = json.find("swaps");
    for (const Json& pair : swaps ? swaps->items() : std::vector<Json>()) {
      const std::vector<Json> names = pair.is_list() ? pair.items() : std::vector<Json>();
      if (names.size() != 2) {
        pair.refuse(R"(must be a pair of names, as in "swaps": [["u", "next"]])");
      }
      loop.swaps.emplace_back(entry_of(names[0]).array, entry_of(names[1]).array);
    }
    program_.loop(std::move(loop), [&] { add_all(json.at("body")); });
  }

  plan::Program program_;
  std::uint64_t alignment_ = plan::ArrayOptions().alignment;
  std::unordered_map<std::string_view, Entry> entries_;
};

}  // namespace

plan::Program parse_program(std::string_view text) { return ProgramReader().read(JsonDocument(text).root()); }

plan::Program read_program(const std::string& path) { return parse_text_file(path, parse_program); }

}  // namespace warpdice::io
