#pragma once

// Imports and exports arrays through DLPack, by which they cross between libraries without a copy.

#include "support/call.h"
#include "support/tensor.h"

namespace trilume::python {

/// Imports an object that has `__dlpack__`. The call's next `run` comes after the work that the
/// object's library has queued for it.
Tensor import_dlpack(Call& call, nb::handle object, std::string_view name);

/// Makes a capsule that keeps the tensor's memory alive. Only a versioned one can be read-only.
nb::object export_dlpack(const Tensor& tensor, bool is_versioned);

/// Returns DLPack's device type and index, as `__dlpack_device__` does.
Vec2i dlpack_device(Device device);

}  // namespace trilume::python
