#include "io/mesh/gltf/write/custom_attributes.h"

#include <span>

#include <fmt/format.h>

#include "core/text.h"
#include "io/text/scalars.h"

namespace trilume::gltf_writing {
namespace {

using Components = std::span<const Attribute>;

/// Returns the first attribute, and those after it that are further components of a vector.
Components first_vector(Components attributes) {
  const Attribute& first = attributes[0];
  if (!first.name.ends_with("_0")) return attributes.first(1);
  const std::string_view stem(first.name.data(), first.name.size() - 1);
  std::size_t count = 1;
  while (count < attributes.size() && attributes[count].type == first.type &&
         attributes[count].name == fmt::format("{}{}", stem, count)) {
    ++count;
  }
  return attributes.first(count <= 4 ? count : 1);
}

/// A name in mixed case stays so.
std::string semantic_of(std::string name) {
  if (name == lower_case(name)) {
    for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return '_' + name;
}

/// A float64 that came from a short decimal loses nothing if float32 gives that decimal back.
float to_float32(double value, ScalarType type, Notice& rounded, Notice& not_finite) {
  if (!fits_float(value)) return not_finite.finite(INFINITY);
  const auto nearest = static_cast<float>(value);
  if (nearest != value && !rounded.is_raised() &&
      (type != ScalarType::float64 || shortest(nearest) != value)) {
    rounded.raise();
  }
  return nearest;
}

Index add_vector(Document& document, const VertexSource& source, Components components) {
  const ScalarType given = components[0].type;
  const ScalarType type = size_of(given) < 4 ? given : ScalarType::float32;
  const Index row_bytes = 4 * divide_up(std::ssize(components) * size_of(type), 4);
  Notice& rounded =
      document.loss(fmt::format("digits of {} beyond float32", excerpt(components[0].name)));
  const auto fill = [=, &rounded, &bad = document.not_finite()](Index begin, Index end, char* row) {
    std::memset(row, 0, (end - begin) * row_bytes);
    for (Index i = begin; i < end; ++i, row += row_bytes) {
      const Index offset = source.vertices.position(source.set[i]) * size_of(given);
      char* to = row;
      for (const Attribute& component : components) {
        const char* from = reinterpret_cast<const char*>(component.values.data()) + offset;
        if (type == ScalarType::float32) {
          const float value = to_float32(load_scalar(from, given), given, rounded, bad);
          std::memcpy(to, &value, sizeof(value));
        } else {
          std::copy_n(from, size_of(type), to);
        }
        to += size_of(type);
      }
    }
  };
  return document.add_accessor({static_cast<int>(components.size()), BufferTarget::vertices, type},
                               {.count = source.set.count, .row_bytes = row_bytes, .fill = fill});
}

}  // namespace

void add_custom_attributes(Document& document, const VertexSource& source, Json& attributes) {
  for (Components rest = source.model_mesh.mesh->attributes; !rest.empty();) {
    const Components vector = first_vector(rest);
    const std::string& name = vector[0].name;
    std::string semantic =
        semantic_of(document.text(vector.size() > 1 ? name.substr(0, name.size() - 2) : name));
    while (attributes.contains(semantic)) semantic += fmt::format("_{}", attributes.size());
    attributes[semantic] = add_vector(document, source, vector);
    rest = rest.subspan(vector.size());
  }
}

}  // namespace trilume::gltf_writing
