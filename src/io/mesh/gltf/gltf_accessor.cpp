#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "io/mesh/gltf/gltf_model.h"
#include "io/text/scalars.h"

namespace trilume {
namespace {

class AccessorReader {
 public:
  AccessorReader(const tinygltf::Model& model, int index, const std::filesystem::path& file)
      : model_(model), index_(index), file_(file) {}

  GltfArray read(int least_components) {
    if (index_ < 0 || index_ >= std::ssize(model_.accessors)) fail("does not exist");
    const tinygltf::Accessor& accessor = model_.accessors[index_];
    const int components = tinygltf::GetNumComponentsInType(accessor.type);
    if (components < least_components || components > 4)
      fail("has the wrong number of components for its use");
    const ScalarType type = scalar_type(accessor.componentType);

    GltfArray array{.components = components, .count = static_cast<Index>(accessor.count)};
    if (accessor.bufferView >= 0) {
      array.values =
          read_view(accessor.bufferView, accessor.byteOffset, accessor.count, components, type);
    } else {
      std::size_t data_bytes = 0;
      for (const tinygltf::Buffer& buffer : model_.buffers) data_bytes += buffer.data.size();
      if (accessor.count > data_bytes)
        fail("has no data, and declares more elements than the file has bytes");
      array.values.resize(accessor.count * components);
    }
    if (accessor.sparse.isSparse) put_sparse_values(accessor, type, array);
    if (accessor.normalized && type < ScalarType::float32) {
      const double largest = with_scalar_type(
          type, []<class T>(T) -> double { return std::numeric_limits<T>::max(); });
      for (double& value : array.values) value = std::max(value / largest, -1.0);
    }
    return array;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw ParseError(file_, 0, fmt::format("accessor {} {}", index_, cause));
  }

  ScalarType scalar_type(int component_type) const {
    // glTF numbers its types in the order of `ScalarType`.
    const int type = std::max(component_type, 0) - TINYGLTF_COMPONENT_TYPE_BYTE;
    if (type < 0 || type > static_cast<int>(ScalarType::float32))
      fail("has an unknown component type");
    return static_cast<ScalarType>(type);
  }

  std::vector<double> read_view(int view_index, std::size_t offset, std::size_t count,
                                int components, ScalarType type) const {
    if (view_index < 0 || view_index >= std::ssize(model_.bufferViews))
      fail("names a buffer view that does not exist");
    const tinygltf::BufferView& view = model_.bufferViews[view_index];
    if (view.buffer < 0 || view.buffer >= std::ssize(model_.buffers))
      fail("names a buffer that does not exist");
    const std::vector<unsigned char>& bytes = model_.buffers[view.buffer].data;
    const std::size_t size = size_of(type);
    const std::size_t element = components * size;
    const std::size_t stride = view.byteStride == 0 ? element : view.byteStride;
    if (view.byteOffset > bytes.size() || view.byteLength > bytes.size() - view.byteOffset ||
        offset > view.byteLength || stride < element ||
        count > (view.byteLength - offset + stride - element) / stride) {
      fail(fmt::format("declares {} elements, which its buffer does not hold", count));
    }
    const char* first = reinterpret_cast<const char*>(bytes.data()) + view.byteOffset + offset;
    std::vector<double> values;
    values.reserve(count * components);
    for (std::size_t i = 0; i < count; ++i) {
      for (int k = 0; k < components; ++k)
        values.push_back(load_scalar(first + i * stride + k * size, type));
    }
    return values;
  }

  void put_sparse_values(const tinygltf::Accessor& accessor, ScalarType type,
                         GltfArray& array) const {
    const auto& sparse = accessor.sparse;
    const std::vector<double> places =
        read_view(sparse.indices.bufferView, sparse.indices.byteOffset, sparse.count, 1,
                  scalar_type(sparse.indices.componentType));
    const std::vector<double> values = read_view(sparse.values.bufferView, sparse.values.byteOffset,
                                                 sparse.count, array.components, type);
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (!(places[i] >= 0 && places[i] < static_cast<double>(array.count)))
        fail("has a sparse index that is out of range");
      std::copy_n(&values[i * array.components], array.components,
                  &array.values[static_cast<Index>(places[i]) * array.components]);
    }
  }

  const tinygltf::Model& model_;
  int index_;
  const std::filesystem::path& file_;
};

}  // namespace

GltfArray read_accessor(const tinygltf::Model& model, int index, int least_components,
                        const std::filesystem::path& file) {
  return AccessorReader(model, index, file).read(least_components);
}

}  // namespace trilume
