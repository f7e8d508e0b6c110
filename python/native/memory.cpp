#include "memory.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>

#include "calls.hpp"
#include "cuda.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::python {
namespace {

using Shape = std::vector<std::size_t>;

nb::dlpack::dtype dlpack_type(io::Dtype type) {
  return io::with_type(type, [](auto value) { return nb::dtype<decltype(value)>(); });
}

/// A truth value counts as a byte.
io::Dtype type_from(nb::dlpack::dtype given) {
  for (std::uint8_t code = 0; code <= static_cast<std::uint8_t>(io::Dtype::u64); ++code) {
    if (dlpack_type(io::Dtype{code}) == given) {
      return io::Dtype{code};
    }
  }
  if (given != nb::dtype<bool>()) {
    fail("arrays must be of float32, float64, integers or bool, got another type of {} bits", given.bits);
  }
  return io::Dtype::u8;
}

/// On a GPU: our own, or another library's.
class Memory {
 public:
  Memory(const Device& device, std::size_t size, io::Dtype type) : device_(device), size_(size), type_(type) {
    // Some libraries take a null pointer for an error, even with no elements.
    const std::size_t bytes = std::max<std::size_t>(1, size * io::size_of(type));
    work_on(device, [&] {
      if (device.backend() == Backend::cuda) {
        data_ = cuda::allocate(device, bytes);
      } else {
        buffer_ = std::make_unique<Buffer<std::byte>>(device, bytes);
        data_ = buffer_->data();
      }
    });
  }

  Memory(const Device& device, nb::ndarray<nb::ro> borrowed)
      : device_(device),
        size_(borrowed.size()),
        type_(type_from(borrowed.dtype())),
        data_(const_cast<void*>(borrowed.data())),
        borrowed_(std::move(borrowed)) {}

  ~Memory() {
    if (!borrowed_.is_valid() && !buffer_) {
      const GilRelease release;
      cuda::release(device_, data_, was_shared_);
    }
  }

  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] io::Dtype type() const { return type_; }
  [[nodiscard]] void* data() const { return data_; }

  /// Of borrowed memory: the shape, the strides in elements, and whether it holds truth values.
  [[nodiscard]] nb::tuple layout() const {
    const std::size_t rank = borrowed_.ndim();
    return nb::make_tuple(nb::tuple(nb::cast(std::vector(borrowed_.shape_ptr(), borrowed_.shape_ptr() + rank))),
                          nb::tuple(nb::cast(std::vector(borrowed_.stride_ptr(), borrowed_.stride_ptr() + rank))),
                          borrowed_.dtype() == nb::dtype<bool>());
  }

  nb::ndarray<> share(const Shape& shape, bool as_bool) {
    was_shared_ = true;
    return {data_,
            shape.size(),
            shape.data(),
            nb::find(this),
            nullptr,
            as_bool ? nb::dtype<bool>() : dlpack_type(type_),
            nb::device::cuda::value,
            device_.index()};
  }

 private:
  Device device_;
  std::size_t size_;
  io::Dtype type_;
  void* data_ = nullptr;
  nb::ndarray<nb::ro> borrowed_;
  std::unique_ptr<Buffer<std::byte>> buffer_;
  bool was_shared_ = false;
};

void gather(const Device& site, const Memory& source, const std::vector<std::array<std::int64_t, 4>>& axes,
            const Memory& target) {
  cuda::Gather work{source.data(), source.type(), target.data(), target.type(), target.size(), 0, {}};
  for (const auto& [size, last, lag, stride] : axes) {
    if (size == 1) {
      continue;
    }
    if (work.rank == cuda::Gather::kMostAxes) {
      fail("an array that is broadcast on a GPU may have at most {} axes longer than 1", work.rank);
    }
    work.axes[work.rank++] = {size, last, lag, stride};
  }
  work_on(site, [&] { cuda::gather(site, work); });
}

}  // namespace

Elements::Elements(nb::handle array, const Device& site) : device_(site) {
  if (nb::isinstance<Memory>(array)) {
    const auto& memory = nb::cast<const Memory&>(array);
    if (!memory.device().shares_memory_with(site)) {
      fail("all arrays must be on {}, got one on {}", site.name(), memory.device().name());
    }
    data_ = memory.data();
    size_ = memory.size();
    type_ = memory.type();
    return;
  }
  on_host_ = nb::ndarray<nb::ro>(nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(array, false));
  device_ = site.backend() == Backend::cpu ? site : Device::cpu();
  data_ = const_cast<void*>(on_host_.data());
  size_ = on_host_.size();
  type_ = type_from(on_host_.dtype());
}

void bind_memory(nb::module_& module) {
  nb::class_<Memory>(module, "Memory")
      .def("__init__", [](Memory* self, const Device& device, std::size_t size,
                          std::uint8_t type) { new (self) Memory(device, size, io::Dtype{type}); })
      .def_static("borrow",
                  [](const Device& device, nb::handle capsule) {
                    return new Memory(device, nb::cast<nb::ndarray<nb::ro>>(capsule, false));
                  })
      .def_prop_ro("type", [](const Memory& memory) { return static_cast<int>(memory.type()); })
      .def("layout", &Memory::layout)
      .def("share", &Memory::share, nb::rv_policy::reference);
  module.def("gather", gather);
  module.def("copy", [](const Device& site, nb::handle source, nb::handle target) {
    const Elements from(source, site);
    const Elements to(target, site);
    work_on(site, [&] { copy(from.bytes<const std::byte>(), to.bytes<std::byte>()); });
  });
  module.def("follow_default_stream",
             [](const Device& site) { work_on(site, [&] { cuda::follow_default_stream(site); }); });
}

}  // namespace warpdice::python
