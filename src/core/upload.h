#pragma once

#include <vector>

#include "trilume/core/buffer.h"

#include "core/cuda/queue.h"

namespace trilume {

/// Does `to_device` for a few values, without waiting for earlier work. The driver has taken its
/// own copy of pageable host memory by the time the call returns.
template <class T>
Buffer<T> queue_upload(Context& context, const std::vector<T>& values) {
  Buffer<T> buffer(context, std::ssize(values));
  dispatch(context, [&]<class On>(On on) {
    if constexpr (std::is_same_v<On, Cuda>) {
      queue_copy(on, values.data(), buffer.data(), buffer.size_bytes());
    } else {
      copy(context, host_view(values), buffer.view());
    }
  });
  return buffer;
}

}  // namespace trilume
