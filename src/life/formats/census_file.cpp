#include "life/formats/census_file.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "io/output.hpp"
#include "life/census/state.hpp"
#include "life/names.hpp"
#include "life/objects/code.hpp"
#include "runtime/fail.hpp"

namespace warpdice {

namespace io {
namespace {

constexpr std::string_view kCensusMagic = "warpdice-census ";
constexpr std::string_view kCensusVersion = "1";

/// Reads the words of a text in turn.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  std::string_view word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \n"));
    rest_.remove_prefix(std::min(rest_.size(), word.size() + 1));
    return word;
  }

  /// Passes the key that must come next.
  WordReader& after(std::string_view key) {
    if (const std::string_view found = word(); found != key) {
      fail("the key '{}' must come next, got '{}'", key, excerpt(found));
    }
    return *this;
  }

  std::uint64_t count() { return parse_unsigned(word(), "a count"); }

  life::Point point() {
    const auto next = [&] {
      const long double value = parse_integer(word(), "a coordinate");
      return static_cast<std::int64_t>(std::clamp<long double>(value, -2 * life::kReach, 2 * life::kReach));
    };
    return {next(), next(), next()};
  }

  life::Sightings sightings() {
    life::Sightings found{count()};
    const Stream first{count()};
    found.first = found.count > 0 ? std::optional(first) : std::nullopt;
    return found;
  }

 private:
  std::string_view rest_;
};

std::string text_of(const life::Sightings& sightings) {
  return fmt::format("{} {}", sightings.count, sightings.first.value_or(Stream{}).value);
}

std::string text_of(life::Point point) { return fmt::format("{} {} {}", point.x, point.y, point.z); }

std::string last_line_for(std::string_view lines) {
  boost::crc_32_type crc;
  crc.process_bytes(lines.data(), lines.size());
  return fmt::format("end {:08x}", crc.checksum());
}

/// The lines between the first and the last, as they were written.
std::string checked_body(std::string_view text) {
  std::vector<std::string_view> lines;
  for (Lines each(text); each.next();) {
    if (!trimmed(each.line()).empty()) {
      lines.push_back(trimmed(each.line()));
    }
  }
  if (lines.empty() || !lines.front().starts_with(kCensusMagic)) {
    fail("it is no saved census, whose first line is '{}{}'", kCensusMagic, kCensusVersion);
  }
  if (const std::string_view version = lines.front().substr(kCensusMagic.size()); version != kCensusVersion) {
    fail("this release reads version {} of a saved census, got '{}'", kCensusVersion, excerpt(version));
  }
  std::string body;
  for (std::size_t k = 1; k + 1 < lines.size(); ++k) {
    body.append(lines[k]) += '\n';
  }
  if (lines.back() != last_line_for(body)) {
    fail("the census is cut short, damaged or edited: its last line is not the checksum of the others");
  }
  return body;
}

}  // namespace

std::string options_text(const life::CensusOptions& options) {
  const life::Soup& soup = options.soup;
  return fmt::format(
      "rule {}\ndensity {}\nsize {}\nsymmetry {}\nseed {}\nstream {}\nmax_generations {}\nmax_population {}\n",
      options.rule.to_string(), soup.density, text_of(soup.size.value_or(life::Point{})), to_string(soup.symmetry),
      soup.seed.value, soup.stream.value, options.max_generations, options.max_population.value_or(0));
}

life::CensusOptions read_options(std::string_view text) {
  WordReader words(text);
  life::CensusOptions options{.rule = life::Rule::parse(words.after("rule").word())};
  options.soup.density = parse_real(words.after("density").word(), "the density");
  options.soup.size = words.after("size").point();
  options.soup.symmetry = life::symmetry_named(words.after("symmetry").word(), "the symmetry");
  options.soup.seed = {words.after("seed").count()};
  options.soup.stream = {words.after("stream").count()};
  options.max_generations = words.after("max_generations").count();
  options.max_population = words.after("max_population").count();
  return options;
}

std::string counts_text(const life::Counts& counts) {
  std::vector<std::string> lines;
  for (const auto& [code, counted] : counts.objects) {
    const life::Object& object = counted.object;
    lines.push_back(fmt::format("{} {} {} {} {}\n", code, object.period, text_of(object.displacement),
                                object.population, text_of(counted.sightings)));
  }
  std::ranges::sort(lines);
  std::string text = fmt::format("soups {}\nextinct {}\ngrowing {}\nunsettled {}\nobjects {}\n", counts.soups,
                                 counts.extinct, text_of(counts.growing), text_of(counts.unsettled), lines.size());
  std::ranges::for_each(lines, [&](const std::string& line) { text += line; });
  return text;
}

life::Counts read_counts(std::string_view text) {
  life::Counts counts;
  for (WordReader words(text); !words.is_at_end();) {
    counts.soups += words.after("soups").count();
    counts.extinct += words.after("extinct").count();
    add_to(counts.growing, words.after("growing").sightings());
    add_to(counts.unsettled, words.after("unsettled").sightings());
    for (std::uint64_t left = words.after("objects").count(); left > 0; --left) {
      life::Object object{.code = std::string(words.word()),
                          .period = words.count(),
                          .displacement = words.point(),
                          .population = words.count()};
      // Codes become the names of files, and go into pages.
      if (object.code.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz_-") != std::string::npos) {
        fail("'{}' is not the code of an object", excerpt(object.code));
      }
      object.kind = life::kind_of(object.period, object.displacement);
      counts.add(object, words.sightings());
    }
  }
  return counts;
}

}  // namespace io

namespace life {

void Census::save(const std::string& path) const {
  const std::string body = io::options_text(options()) + io::counts_text(state().counts);
  io::Output output(path);
  output.write(fmt::format("{}{}\n{}{}\n", io::kCensusMagic, io::kCensusVersion, body, io::last_line_for(body)));
  output.commit();
}

Census Census::load(const std::string& path) {
  io::Input input(path);
  try {
    const std::string body = io::checked_body(input.text());
    Census census(io::read_options(body));
    Counts& counts = census.state().counts = io::read_counts(std::string_view(body).substr(body.find("\nsoups ") + 1));
    if (counts.soups > ~census.options().soup.stream.value) {
      fail("its streams must stay below 2^64");
    }
    return census;
  } catch (const InvalidArgument& error) {
    fail("'{}': {}", path, error.what());
  }
}

}  // namespace life
}  // namespace warpdice
