// Generator 0 of `mwc`.
#include "engines/source.hpp"

#include "warpdice/mwc_generators.hpp"

namespace warpdice::engines {
namespace {

class MwcSource : public Source {
 public:
  MwcSource(const EngineInfo& engine, const SourceOptions& options)
      : generator_(options.state ? MwcGenerators::from_words(options.device, words_of_file(engine, *options.state))
                                 : MwcGenerators(options.device, 1, options.seed, options.stream)) {
    generator_.discard(options.skip);
    generator_.discard(options.offset);
    options.device.synchronize();
  }

  void fill(Span<std::uint32_t> out) override {
    generator_.fill(out);
    // The next call may come in another stream.
    out.device().synchronize();
  }

  [[nodiscard]] std::string save() const override { return generator_.save(); }

 private:
  MwcGenerators generator_;
};

}  // namespace

std::unique_ptr<Source> mwc_source(const EngineInfo& engine, const SourceOptions& options) {
  return std::make_unique<MwcSource>(engine, options);
}

}  // namespace warpdice::engines
