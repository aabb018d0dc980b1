#pragma once

// EXT_meshopt_compression and KHR_meshopt_compression, which compress buffer views.

#include "io/mesh/gltf/read/gltf_document.h"

namespace trilume {

/// Returns what a buffer or a view has under either extension.
GltfValue meshopt_compression_of(const GltfValue& object);

/// Says why the library of this build is too old for a view, or returns an empty text.
std::string what_meshoptimizer_lacks(const GltfValue& compression, const GltfBytes& compressed);

std::string decode_meshopt(GltfDocument& document, const GltfValue& compression,
                           const GltfBytes& compressed);

}  // namespace trilume
