#include "targets.hpp"

#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <warpdice/warpdice.hpp>

#include "life/formats/formats.hpp"
#include "life/formats/recording_format.hpp"
#include "plan/formats/buffer_table.hpp"
#include "plan/formats/program_file.hpp"
#include "pricing/formats/calibrated_market.hpp"
#include "pricing/formats/finpar.hpp"
#include "pricing/formats/market_file.hpp"
#include "pricing/formats/pricing_file.hpp"
#include "pricing/formats/quote_file.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/script/syntax.hpp"
#include "tridiagonal/formats/systems.hpp"

namespace warpdice::fuzz {
namespace {

using std::string_view;

/// Work past this many cells or steps is sound, but would only slow the search.
constexpr std::uint64_t kMaxWork = 20'000;
constexpr std::chrono::milliseconds kSearchTime{2};

class File {
 public:
  explicit File(string_view bytes, string_view extension = "")
      : path(std::filesystem::temp_directory_path() /
             ("warpdice-fuzz-" + std::to_string(getpid()) + std::string(extension))) {
    std::ofstream(path, std::ios::binary) << bytes;
  }
  ~File() { unlink(path.c_str()); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  std::string path;
};

template <class Work>
bool accepts(const Work& work) {
  try {
    work();
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

void require(bool holds, const char* what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}

Device one_core() { return Device::cpu({.threads = 1}); }

/// What was read can be saved and read again.
void use(const life::World& world) {
  const life::Summary summary = world.pattern.summary();
  if (summary.population + summary.decaying > kMaxWork) {
    return;
  }
  const File saved("", ".rle3");
  require(accepts([&] {
            life::save(saved.path, world);
            require(life::load(saved.path).pattern == world.pattern, "RLE3 changed the pattern");
          }),
          "a pattern that was read cannot be saved and read");
}

bool as_pattern(const File& file) {
  return accepts([&] { use(io::read_pattern_file(file.path, {}).world); });
}

/// The solver reads as many elements of each array as the systems have rows.
void check_sizes(const io::Systems& file) {
  std::size_t rows = 0;
  for (const io::Systems::System& system : file.systems) {
    rows += system.rows;
  }
  const auto have_all_rows = [rows](const auto& arrays) {
    const auto& [lower, diag, upper, rhs, lower2, upper2] = arrays;
    return lower.size() == rows && diag.size() == rows && upper.size() == rows && rhs.size() == rows &&
           lower2.size() == upper2.size() && (lower2.empty() || lower2.size() == rows);
  };
  require(std::visit(have_all_rows, file.arrays), "an array lacks rows of its systems");
}

/// Also for .npy files, which the same readers take.
bool table(string_view bytes) {
  const File file(bytes);
  const bool are_systems =
      accepts([&] { check_sizes(io::read_systems(file.path, {.periodic = bytes.size() % 2 == 0})); });
  const bool are_buffers = accepts([&] {
    const io::BufferTable buffers = io::read_buffer_table(file.path);
    require(!buffers.with_offsets(plan::pack(buffers.requests, {.time_limit = kSearchTime}).offsets).empty(),
            "the table lost its header");
  });
  return as_pattern(file) || are_systems || are_buffers;
}

bool rle3(string_view bytes) { return as_pattern(File(bytes)); }

bool rule(string_view bytes) {
  return accepts([&] {
    const life::Rule read = life::Rule::parse(bytes);
    require(accepts([&] { require(life::Rule::parse(read.to_string()) == read, "the rule changed in writing"); }),
            "a rule that was written cannot be read");
  });
}

template <class Head>
void mend_checksum(std::string& bytes, std::size_t offset, const auto& change) {
  if (Head head{}; offset + sizeof head <= bytes.size()) {
    std::memcpy(&head, &bytes[offset], sizeof head);
    change(head);
    head.checksum = checksum_of(head);
    std::memcpy(&bytes[offset], &head, sizeof head);
  }
}

bool as_recording(string_view bytes) {
  const File file(bytes);
  as_pattern(file);
  return accepts([&] {
    const life::Recording frames(file.path);
    for (std::size_t number = 0; number < frames.size(); ++number) {
      static_cast<void>(frames.world(number).pattern.summary());
    }
  });
}

/// Checksums would stop nearly every mutation at the door. So the input is also tried with true ones, and then with
/// what follows the heads as the plain keys and words of a frame.
bool recording(string_view bytes) {
  constexpr std::size_t kHeads = sizeof(io::RecordingHead) + sizeof(io::FrameHead);
  std::string mended(bytes);
  mend_checksum<io::RecordingHead>(mended, 0, [](auto&) {});
  mend_checksum<io::FrameHead>(mended, sizeof(io::RecordingHead), [](auto&) {});
  as_recording(mended);
  if (bytes.size() > kHeads) {
    mend_checksum<io::FrameHead>(mended, sizeof(io::RecordingHead), [&](io::FrameHead& head) {
      head.bricks %= 4;
      std::string plain(bytes.substr(kHeads));
      plain.resize(head.bricks * (sizeof(std::uint64_t) + head.planes % 16 * 1024));
      std::string packed(ZSTD_compressBound(plain.size()), '\0');
      const auto size =
          static_cast<std::uint32_t>(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
      mended.resize(kHeads);
      mended.append(reinterpret_cast<const char*>(&size), sizeof size).append(packed, 0, size);
      head.bytes = sizeof size + size;
    });
    as_recording(mended);
  }
  return as_recording(bytes);
}

bool is_small(const pricing::Grid& grid) {
  return static_cast<double>(grid.x) * static_cast<double>(grid.y) * static_cast<double>(grid.times) <= kMaxWork;
}

pricing::Precision precision_for(string_view bytes) {
  return bytes.size() % 2 == 0 ? pricing::Precision::f32 : pricing::Precision::f64;
}

bool finpar(string_view bytes) {
  pricing::Workspace workspace(one_core(), precision_for(bytes));
  return accepts([&] {
           auto input = io::parse_option_pricing(bytes);
           input.paths = std::min<std::uint64_t>(input.paths, 100);
           price(workspace, input);
         }) ||
         accepts([&] {
           if (const auto input = io::parse_locvol_calib(bytes); is_small(input.grid) && input.strikes <= kMaxWork) {
             price(workspace, input);
           }
         });
}

/// A thin sample would go on drawing for seconds.
void stop_after(pricing::Pricer& pricer, std::uint64_t paths) {
  pricer.on_progress([paths, drawn = std::uint64_t{0}](std::uint64_t more) mutable {
    drawn += more;
    if (drawn > paths) {
      throw Error("enough");
    }
  });
}

void price_briefly(pricing::Pricer& pricer, pricing::Trade trade) {
  trade.sampling.paths = trade.sampling.replicas = std::min(trade.sampling.replicas, 2U);
  trade.sampling.steps = 4;
  stop_after(pricer, 1000);
  if (trade.dates.size() <= 64) {
    pricer.price(trade.market, trade.dates, trade.contract, trade.sampling);
  }
}

bool pricing_input(string_view bytes) try {
  pricing::Pricer pricer(one_core(), precision_for(bytes));
  // Every file that the input names holds this, so that the fuzzer opens none.
  const auto read = [](const std::string& /*path*/) {
    return R"({"surface": {"times": [1], "levels": [90, 110], "volatilities": [[0.3, 0.2]]}})";
  };
  return accepts([&] {
    const io::PricingInput input = io::parse_pricing_input({.text = bytes, .read = read});
    if (const auto* pde = std::get_if<io::GridJob>(&input); pde != nullptr && (!pde->grid || is_small(*pde->grid))) {
      pde->grid ? pricer.price(pde->model, pde->strikes, pde->right, *pde->grid)
                : pricer.price(pde->model, pde->strikes, pde->right);
    } else if (const auto* keys = std::get_if<io::JobKeys>(&input)) {
      price_briefly(pricer, keys->trade({}));
    } else if (const auto* book = std::get_if<io::Book>(&input)) {
      const auto price = [&](std::span<const pricing::Trade> batch) {
        price_briefly(pricer, batch.back());
        return std::vector<pricing::Outcome>(batch.size(), {.valuation = pricing::Valuation()});
      };
      if (io::price_in_batches(*book->trades, book->shared, {}, {}, price).failures > 0) {
        throw InvalidArgument("a trade cannot be read");
      }
    }
  });
} catch (const Error&) {
  // A valid job may have no price that can be trusted.
  return true;
}

/// What a fit writes is a market that the pricer takes.
/// With Greeks, so that all forms of its program are compiled and run.
bool script(string_view bytes) try {
  pricing::Pricer pricer(one_core());
  const pricing::Script script{std::string(bytes), pricing::Calendar{"2027-01-04"}};
  const pricing::Market market{.spots = {100, 90}, .volatilities = {0.2, 0.3}};
  return accepts([&] {
    std::size_t times = 0;
    for (const auto& event : pricing::script::parse(script, 2).events) {
      times += event.times.size();
    }
    if (times * bytes.size() <= kMaxWork) {
      stop_after(pricer, 40'000);
      pricer.price(market, script, {.paths = 128, .replicas = 2, .greeks = true});
    }
  });
} catch (const Error&) {
  return true;
}

bool quotes(string_view bytes) try {
  return accepts([&] {
    io::QuotedMarket given = io::read_quoted_market({}, R"({"spots": 100, "rate": 0.03, "today": "2027-01-04"})");
    std::vector<pricing::OptionQuote> read = io::parse_quotes(bytes, given);
    read.resize(std::min<std::size_t>(read.size(), 12));
    const auto model = bytes.size() % 8 == 0 ? pricing::SmileModel::heston : pricing::SmileModel::local_volatility;
    const std::string text = io::market_text(calibrate(given.market, read, model).market, given.times.calendar());
    require(accepts([&] { check_market(io::market_of(io::JsonDocument(text).root())); }), "a fit wrote a bad market");
  });
} catch (const Error&) {
  // Valid quotes may be beyond the model.
  return true;
}

bool program(string_view bytes) {
  return accepts([&] { plan::Plan(io::parse_program(bytes), {.time_limit = kSearchTime}); });
}

bool state(string_view bytes) {
  return accepts([&] { Generator::restore(bytes); }) ||
         accepts([&] { WarpGenerators::restore(one_core(), kWarp, bytes); });
}

}  // namespace

bool feed(string_view target, string_view bytes) {
  static const std::map<string_view, bool (*)(string_view)> kTargets{{"table", table},
                                                                     {"npy", table},
                                                                     {"rle3", rle3},
                                                                     {"rule", rule},
                                                                     {"recording", recording},
                                                                     {"finpar", finpar},
                                                                     {"pricing", pricing_input},
                                                                     {"quotes", quotes},
                                                                     {"script", script},
                                                                     {"program", program},
                                                                     {"state", state}};
  return kTargets.at(target)(bytes);
}

}  // namespace warpdice::fuzz
