#pragma once

#include <cstdint>
#include <type_traits>

#include "trilume/core/buffer.h"

namespace trilume {

/// Views a buffer of triangles, segments or points as one flat array of indices.
template <class Rows>
auto index_fields(Rows& rows) {
  using Field = std::conditional_t<std::is_const_v<Rows>, const std::int32_t, std::int32_t>;
  return View<Field>(reinterpret_cast<Field*>(rows.data()), Index(rows.size_bytes() / 4),
                     rows.device());
}

}  // namespace trilume
