#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

#include "core/function_ref.h"

namespace trilume::gltf_writing {

/// An array whose bytes are made only while they are written.
struct LazyRows {
  Index count = 0;
  Index row_bytes = 1;
  /// The bytes, if they exist already. They must last until they are written.
  const void* data = nullptr;
  /// Otherwise this makes the rows from `begin` to `end`. Several threads call it at once.
  std::function<void(Index begin, Index end, char* bytes)> fill;
};

/// The one buffer of a file. Each array in it starts at a multiple of 4 bytes.
class BinaryBuffer {
 public:
  /// Returns the array's offset.
  Index add(LazyRows rows);
  Index size() const { return size_; }

  /// Gives `write` all the bytes in order, and reports progress.
  void write_to(Context& context, FunctionRef<void(std::string_view)> write) const;
  void write_base64_to(Context& context, FunctionRef<void(std::string_view)> write) const;

 private:
  std::vector<LazyRows> arrays_;
  Index size_ = 0;
};

}  // namespace trilume::gltf_writing
