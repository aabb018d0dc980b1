#include "io/mesh/gltf/read/gltf_accessor.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "core/text.h"
#include "io/text/scalars.h"

namespace trilume {
namespace {

/// Elements are converted this many at a time, so that their bytes stay in the cache.
constexpr Index elements_at_once = 4096;

Index column_bytes(const GltfAccessor& accessor) {
  const Index bytes = accessor.rows * size_of(accessor.type);
  return accessor.columns == 1 ? bytes : (bytes + 3) / 4 * 4;
}

Index element_bytes(const GltfAccessor& accessor) {
  return accessor.columns * column_bytes(accessor);
}

ScalarType component_type_of(const GltfValue& object) {
  // glTF numbers its types in the order of `ScalarType`.
  constexpr Index first_code = 5120;
  const GltfValue code = object.at("componentType");
  const Index type = code.count() - first_code;
  if (type < 0 || type > static_cast<Index>(ScalarType::float32))
    code.fail(fmt::format("is {}, which is no type of glTF's", code.count()));
  return static_cast<ScalarType>(type);
}

void read_shape(const GltfValue& type, GltfAccessor& accessor) {
  const std::string_view name = type.text();
  if (name == "SCALAR") return;
  if (name.size() != 4 || name[3] < '2' || name[3] > '4' ||
      !(name.starts_with("VEC") || name.starts_with("MAT")))
    type.fail(fmt::format("is {}, which is no type of glTF's", excerpt(name)));
  accessor.rows = name[3] - '0';
  accessor.columns = name.starts_with("MAT") ? accessor.rows : 1;
}

/// Returns the part of its view that an object's elements take.
GltfBytes locate_elements(GltfBuffers& buffers, const GltfValue& object, Index count,
                          Index bytes_each, Index stride) {
  const GltfBytes view = buffers.view_of(object);
  const Index start = object["byteOffset"].count();
  const Index length = count == 0 ? 0 : (count - 1) * std::max(stride, bytes_each) + bytes_each;
  if (start + length > view.size) {
    object.fail(fmt::format("declares {} elements, which its buffer view of {} does not hold",
                            count, counted(view.size, "byte")));
  }
  return view.part(start, length);
}

Index stride_of(const GltfValue& view, Index bytes_each) {
  constexpr Index largest = 256;
  const GltfValue stride = view["byteStride"];
  if (stride.count() != 0 && (stride.count() < bytes_each || stride.count() > largest))
    stride.fail(
        fmt::format("is {}, and must be from {} to {}", stride.count(), bytes_each, largest));
  return stride.count();
}

GltfAccessor::Sparse find_sparse(GltfBuffers& buffers, const GltfValue& sparse,
                                 const GltfAccessor& accessor) {
  const Index count = sparse["count"].count();
  if (count > accessor.count) sparse.fail("has more elements than its accessor");
  const GltfValue indices = sparse.at("indices");
  const ScalarType index_type = component_type_of(indices);
  return {count, locate_elements(buffers, indices, count, size_of(index_type), 0), index_type,
          locate_elements(buffers, sparse.at("values"), count, element_bytes(accessor), 0)};
}

template <class To, class From>
To convert_component(From value, bool normalized) {
  if constexpr (std::is_integral_v<To>) {
    constexpr To largest = std::numeric_limits<To>::max();
    const auto wide =
        static_cast<std::conditional_t<std::is_integral_v<From>, Index, double>>(+value);
    return wide >= 0 && wide <= largest ? static_cast<To>(wide) : largest;
  } else if constexpr (std::is_integral_v<From>) {
    constexpr auto largest = static_cast<To>(std::numeric_limits<From>::max());
    return normalized ? std::max<To>(static_cast<To>(value) / largest, -1) : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// Does what `GltfAccessor::read` does, for the elements from `begin` to `end` and without the
/// sparse ones. The first goes to `out`.
template <class T>
void read_dense(const GltfAccessor& accessor, Index begin, Index end, T* out, int width,
                Index pitch, int first) {
  const Index bytes_each = element_bytes(accessor);
  const Index stride = std::max(accessor.stride, bytes_each);
  const bool normalized = accessor.normalized;
  const GltfBytes& bytes = accessor.bytes;
  with_scalar_type(accessor.type, [&]<class From>(From /*zero*/) {
    if (std::is_same_v<From, T> && pitch == width && stride == width * Index{sizeof(T)}) {
      bytes.file->read(
          bytes.offset + begin * stride,
          {reinterpret_cast<char*>(out), static_cast<std::size_t>((end - begin) * stride)});
      return;
    }
    std::string chunk;
    for (Index row = begin; row < end; row += elements_at_once) {
      const Index count = std::min(elements_at_once, end - row);
      chunk.resize((count - 1) * stride + bytes_each);
      bytes.file->read(bytes.offset + row * stride, chunk);
      for (int k = first; k < first + width; ++k) {
        const char* from =
            &chunk[k / accessor.rows * column_bytes(accessor) + k % accessor.rows * sizeof(From)];
        T* to = out + (row - begin) * pitch + (k - first);
        for (Index i = 0; i < count; ++i)
          to[i * pitch] = convert_component<T>(load_as<From>(from + i * stride), normalized);
      }
    }
  });
}

template <class T>
void read_sparse(const GltfAccessor& accessor, const GltfAccessor::Sparse& sparse, T* out,
                 int width, Index pitch, int first) {
  const GltfAccessor indices{
      .source = accessor.source, .type = sparse.index_type, .bytes = sparse.indices};
  GltfAccessor values = accessor;
  values.bytes = sparse.values;
  values.stride = 0;
  std::vector<std::uint32_t> rows(std::min(sparse.count, elements_at_once));
  std::vector<T> changed(rows.size() * width);
  for (Index begin = 0; begin < sparse.count; begin += elements_at_once) {
    const Index end = std::min(begin + elements_at_once, sparse.count);
    read_dense(indices, begin, end, rows.data(), 1, 1, 0);
    read_dense(values, begin, end, changed.data(), width, width, first);
    for (Index i = 0; i < end - begin; ++i) {
      if (rows[i] >= accessor.count) {
        accessor.source.fail(fmt::format("has the sparse index {}, but only {}", rows[i],
                                         counted(accessor.count, "element")));
      }
      std::copy_n(&changed[i * width], width, out + rows[i] * pitch);
    }
  }
}

}  // namespace

void GltfAccessor::require_components(int least, int most) const {
  if (components() >= least && components() <= most) return;
  source.fail(fmt::format("has elements of {}, but its use needs {}",
                          counted(components(), "number"), components() < least ? least : most));
}

template <class T>
void GltfAccessor::read(T* out, int width, Index pitch, int first) const {
  if (count == 0) return;
  if (bytes.file != nullptr) {
    read_dense(*this, 0, count, out, width, pitch, first);
  } else {
    for (Index i = 0; i < count; ++i) std::fill_n(out + i * pitch, width, T{});
  }
  if (sparse) read_sparse(*this, *sparse, out, width, pitch, first);
}

template void GltfAccessor::read(float*, int, Index, int) const;
template void GltfAccessor::read(double*, int, Index, int) const;
template void GltfAccessor::read(std::uint16_t*, int, Index, int) const;
template void GltfAccessor::read(std::uint32_t*, int, Index, int) const;

GltfAccessor find_accessor(GltfDocument& document, GltfBuffers& buffers,
                           const GltfValue& reference) {
  const GltfValue accessors = document["accessors"];
  const GltfValue source = accessors.item(reference.index_into(accessors));
  document.make_room(source, sizeof(GltfAccessor));
  GltfAccessor accessor{.source = source,
                        .count = source.at("count").count(),
                        .type = component_type_of(source),
                        .normalized = source["normalized"].flag()};
  read_shape(source.at("type"), accessor);
  const GltfValue views = document["bufferViews"];
  if (const std::int32_t view = source["bufferView"].optional_index_into(views); view >= 0) {
    accessor.stride = stride_of(views.item(view), element_bytes(accessor));
    accessor.bytes =
        locate_elements(buffers, source, accessor.count, element_bytes(accessor), accessor.stride);
    // Reading takes time for the bytes between the elements too.
    document.count_output(source, accessor.bytes.size / 16);
  }
  if (const GltfValue sparse = source["sparse"]; sparse["count"].count() > 0)
    accessor.sparse = find_sparse(buffers, sparse, accessor);
  return accessor;
}

GltfAccessor find_leading_accessor(GltfDocument& document, GltfBuffers& buffers,
                                   const GltfValue& reference) {
  GltfAccessor accessor = find_accessor(document, buffers, reference);
  if (accessor.bytes.file == nullptr && accessor.count > document.input_bytes())
    accessor.source.fail("has no data, and declares more elements than the file has bytes");
  return accessor;
}

}  // namespace trilume
