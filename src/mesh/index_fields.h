#pragma once

#include <cstdint>

#include "trilume/core/buffer.h"

namespace trilume {

/// Views a buffer of triangles, segments or points as one flat array of indices.
template <class T>
View<std::int32_t> index_fields(Buffer<T>& rows) {
  return {reinterpret_cast<std::int32_t*>(rows.data()), Index(rows.size_bytes() / 4),
          rows.device()};
}

template <class T>
View<const std::int32_t> index_fields(const Buffer<T>& rows) {
  return {reinterpret_cast<const std::int32_t*>(rows.data()), Index(rows.size_bytes() / 4),
          rows.device()};
}

}  // namespace trilume
