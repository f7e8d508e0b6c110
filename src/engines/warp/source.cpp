// Generator 0 of a warp engine: all its lanes in turn, or one.
#include "engines/source.hpp"

#include <algorithm>

#include "runtime/fail.hpp"
#include "warpdice/warp_generators.hpp"

namespace warpdice::engines {
namespace {

class WarpSource : public Source {
 public:
  WarpSource(const EngineInfo& engine, const SourceOptions& options)
      : generator_(options.state
                       ? WarpGenerators::from_words(options.device, *engine.warp, words_of_file(engine, *options.state))
                       : WarpGenerators(options.device, *engine.warp, 1, options.seed, options.stream)),
        lanes_(engine.warp->lanes),
        lane_(options.lane),
        // A CPU's steps stay in its first-level cache. A GPU's must repay a launch.
        steps_(options.device, lanes_ * (options.device.backend() == Backend::cpu ? 128 : 65536)) {
    if (lane_ >= lanes_) {
      fail("the lane must be from 0 to {}, got {}", lanes_ - 1, lane_.value_or(0));
    }
    generator_.discard(options.skip);
    generator_.discard(lane_ ? options.offset : options.offset / lanes_);
    if (!lane_ && options.offset % lanes_ != 0) {
      make_steps(1);
      given_ = options.offset % lanes_;
    }
    options.device.synchronize();
  }

  void fill(Span<std::uint32_t> out) override {
    while (!out.empty()) {
      const std::size_t count = give_some(out);
      out = out.subspan(count, out.size() - count);
    }
    // The next call may come in another stream.
    out.device().synchronize();
  }

  void check_can_save_after(std::uint64_t words) const override {
    if (!lane_ && words % lanes_ != ready_.size() - given_) {
      fail("save: a warp engine's state lies between steps, so the offset and count must add up to a multiple of {}",
           lanes_);
    }
  }

  [[nodiscard]] std::string save() const override {
    check_can_save_after(0);
    return generator_.save();
  }

 private:
  std::size_t give_some(Span<std::uint32_t> out) {
    if (given_ == ready_.size()) {
      if (const std::size_t whole_steps = out.size() - out.size() % lanes_; !lane_ && whole_steps > 0) {
        generator_.fill(out.subspan(0, whole_steps));
        out.device().synchronize();
        return whole_steps;
      }
      make_steps(lane_ ? std::min(out.size(), steps_.size() / lanes_) : 1);
    }
    const std::size_t count = std::min(out.size(), ready_.size() - given_);
    copy(Span<const std::uint32_t>(ready_).subspan(given_, count), out.subspan(0, count));
    given_ += count;
    return count;
  }

  /// Brings their words, or the one lane's, to the host.
  void make_steps(std::size_t count) {
    const Span<std::uint32_t> made = steps_.span().subspan(0, count * lanes_);
    generator_.fill(made);
    const std::uint32_t* words = made.data();
    if (made.device().backend() != Backend::cpu) {
      downloaded_.resize(made.size());
      copy(made, Span<std::uint32_t>(downloaded_));
      words = downloaded_.data();
    }
    const std::size_t stride = lane_ ? lanes_ : 1;
    ready_.resize(made.size() / stride);
    for (std::size_t k = 0; k < ready_.size(); ++k) {
      ready_[k] = words[k * stride + lane_.value_or(0)];
    }
    given_ = 0;
  }

  WarpGenerators generator_;
  std::size_t lanes_;
  std::optional<std::uint64_t> lane_;
  Buffer<std::uint32_t> steps_;
  std::vector<std::uint32_t> downloaded_;
  std::vector<std::uint32_t> ready_;
  std::size_t given_ = 0;
};

}  // namespace

std::unique_ptr<Source> warp_source(const EngineInfo& engine, const SourceOptions& options) {
  return std::make_unique<WarpSource>(engine, options);
}

}  // namespace warpdice::engines
