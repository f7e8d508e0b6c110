// The layouts of what a handler sees of XLA's foreign function interface, whose C ABI is stable within major version 0.
// Declaring them here lets a build do without JAX. Structs end where our use of them does.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpdice::python::xla {

inline constexpr int kMetadataExtension = 1;
inline constexpr int kInvalidArgument = 3;
inline constexpr int kInternalError = 13;

struct Extension {
  std::size_t size;
  int type;
  Extension* next;
};

/// What most structs start with.
struct Header {
  std::size_t size;
  Extension* extension;
};

struct Version {
  Header header;
  int major, minor;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct Buffer {
  Header header;
  int dtype;
  void* data;
  std::int64_t rank;
  const std::int64_t* dims;
};

struct Buffers {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* items;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Array {
  int dtype;
  std::size_t size;
  const void* data;
};

/// They are sorted by name.
struct Attributes {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Text* const* names;
  const void* const* items;
};

struct ErrorRequest {
  Header header;
  const char* message;
  int code;
};

struct StreamRequest {
  Header header;
  void* context;
  void* stream;
};

/// Each function returns an error, or null.
struct Api {
  Header header;
  Version version;
  const void* internal;
  void* (*create_error)(ErrorRequest*);
  void (*unused[3])();
  void* (*get_stream)(StreamRequest*);
};

struct CallFrame {
  Header header;
  const Api* api;
  void* context;
  int stage;
  Buffers arguments, results;
  Attributes attributes;
};

}  // namespace warpdice::python::xla
