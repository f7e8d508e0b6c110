// A halo is the living cells of a neighbour's outermost layer. A step works out the slab's two outermost layers first,
// and sends them off, so that they travel while the slab is stepped.
#include "life/steppers/halos.hpp"

namespace warpdice::life {
namespace {

using runtime::Team;

class HaloStepper : public Stepper {
 public:
  HaloStepper(Team& team, Processor& processor, const Rule& rule, const Window& window,
              std::optional<std::uint32_t> spare_layers)
      : team_(team),
        processor_(processor),
        rule_(rule),
        window_(window),
        shape_(grid_shape(window, planes_for(rule.states()))),
        plane_size_(std::size_t{shape_.pitch} * shape_.rows),
        halos_(zeros<std::uint32_t>(processor, 2 * (kMarginWords + plane_size_))),
        edges_(processor.device(), 2 * layer_size()),
        dense_(dense_stepper(processor, rule, window, spare_layers, Beyond{halo(kBelow), halo(kAbove)})) {}

  void step(std::uint64_t generations_ahead) override {
    const std::uint32_t* const first = cells().words;
    const std::uint32_t* const last = first + (shape_.layers - 1) * layer_size();
    if (!has_halos_) {
      send_edges(first, last);
      receive_halos();
      has_halos_ = true;
    }
    const bool is_thin = shape_.layers == 1;
    step_edge(halo(kBelow), first, is_thin ? halo(kAbove) : first + layer_size(), edge(kBelow));
    step_edge(is_thin ? halo(kBelow) : last - layer_size(), last, halo(kAbove), edge(kAbove));
    send_edges(edge(kBelow), edge(kAbove));
    dense_->step(generations_ahead);
    receive_halos();
  }

  CellView cells() override { return dense_->cells(); }
  double activity() override { return dense_->activity(); }

 private:
  enum Side : std::uint8_t { kBelow, kAbove };

  [[nodiscard]] std::size_t layer_size() const { return plane_size_ * shape_.planes; }
  std::uint32_t* halo(Side side) { return halos_.data() + kMarginWords + side * plane_size_; }
  std::uint32_t* edge(Side side) { return edges_.data() + side * layer_size(); }

  /// The rank on that side. There is none at a dead boundary, whose halo stays empty.
  [[nodiscard]] std::optional<unsigned> neighbour(Side side) const {
    const bool is_at_end = team_.rank() == (side == kBelow ? 0 : team_.size() - 1);
    if (is_at_end && !window_.wraps) {
      return std::nullopt;
    }
    return (team_.rank() + (side == kBelow ? team_.size() - 1 : 1)) % team_.size();
  }

  void step_edge(const std::uint32_t* before, const std::uint32_t* from, const std::uint32_t* after,
                 std::uint32_t* to) {  // NOLINT(readability-non-const-parameter): the slab writes it
    processor_.step(rule_,
                    Slab{from, to, before, after, static_cast<unsigned>(window_.size.x), shape_.pitch, shape_.rows, 1,
                         window_.wraps},
                    0);
  }

  void send_edges(const std::uint32_t* first, const std::uint32_t* last) {
    for (const Side side : {kBelow, kAbove}) {
      if (const auto rank = neighbour(side)) {
        Team::Message plane(plane_size_ * sizeof *first, 0);
        copy<char>({processor_.device(), reinterpret_cast<const char*>(side == kBelow ? first : last), plane.size()},
                   plane);
        team_.expect(*rank, plane.size());
        team_.send(*rank, std::move(plane));
      }
    }
  }

  /// It receives in the reverse order of sending, since both neighbours may be the same rank.
  void receive_halos() {
    for (const Side side : {kAbove, kBelow}) {
      if (const auto rank = neighbour(side)) {
        const Team::Message plane = team_.receive(*rank);
        copy<char>(plane, {processor_.device(), reinterpret_cast<char*>(halo(side)), plane.size()});
      }
    }
  }

  Team& team_;
  Processor& processor_;
  KernelRule rule_;
  Window window_;
  CellView shape_;
  std::size_t plane_size_;
  Buffer<std::uint32_t> halos_, edges_;
  std::unique_ptr<Stepper> dense_;
  bool has_halos_ = false;
};

}  // namespace

std::unique_ptr<Stepper> halo_stepper(Team& team, Processor& processor, const Rule& rule, const Window& window,
                                      std::optional<std::uint32_t> spare_layers) {
  require_dense_room(processor, window, planes_for(rule.states()));
  return std::make_unique<HaloStepper>(team, processor, rule, window, spare_layers);
}

}  // namespace warpdice::life
