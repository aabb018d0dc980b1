#pragma once

// DLPack, by which arrays cross between libraries without a copy.

#include "support/call.h"
#include "support/tensor.h"

namespace trilume::python {

/// For an object that has `__dlpack__`. The call's next `run` comes after the work that the
/// object's library has queued for it.
Tensor import_dlpack(Call& call, nb::handle object, std::string_view name);

/// A capsule that keeps the tensor's memory alive. Only a versioned one can be read-only.
nb::object export_dlpack(const Tensor& tensor, bool is_versioned);

/// What `__dlpack_device__` returns.
Vec2i dlpack_device(Device device);

}  // namespace trilume::python
