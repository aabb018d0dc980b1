#pragma once

#include "io/mesh/gltf/write/vertex_attributes.h"

namespace trilume::gltf_writing {

/// Adds a mesh's own attributes to those of a primitive. "name" becomes "_NAME", and "name_0" to
/// "name_3" become one vector. Types that glTF's attributes cannot have become float32.
void add_custom_attributes(Document& document, const VertexSource& source, Json& attributes);

}  // namespace trilume::gltf_writing
