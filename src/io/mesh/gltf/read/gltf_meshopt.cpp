#include "io/mesh/gltf/read/gltf_meshopt.h"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include "core/text.h"

namespace trilume {
namespace {

using MeshoptDecoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
using MeshoptFilter = void (*)(void*, std::size_t, std::size_t);

// The library asserts that strides and counts suit its functions, so these two check them.

MeshoptDecoder choose_decoder(const GltfValue& mode, Index count, Index stride) {
  const std::string_view name = mode.text();
  const bool is_index = stride == 2 || stride == 4;
  if (name == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0)
    return meshopt_decodeVertexBuffer;
  if (name == "TRIANGLES" && is_index && count % 3 == 0) return meshopt_decodeIndexBuffer;
  if (name == "INDICES" && is_index) return meshopt_decodeIndexSequence;
  mode.fail(fmt::format("is {}, which is no mode for {} of {}", excerpt(name),
                        counted(count, "element"), counted(stride, "byte")));
}

MeshoptFilter choose_filter(const GltfValue& filter, Index stride) {
  const std::string_view name = filter.text("NONE");
  if (name == "NONE") return nullptr;
  if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) return meshopt_decodeFilterOct;
  if (name == "QUATERNION" && stride == 8) return meshopt_decodeFilterQuat;
  if (name == "EXPONENTIAL" && stride % 4 == 0) return meshopt_decodeFilterExp;
#if MESHOPTIMIZER_VERSION >= 250
  if (name == "COLOR" && (stride == 4 || stride == 8)) return meshopt_decodeFilterColor;
#endif
  filter.fail(fmt::format("is {}, which is no filter for elements of {}", excerpt(name),
                          counted(stride, "byte")));
}

}  // namespace

GltfValue meshopt_compression_of(const GltfValue& object) {
  const GltfValue ratified = object.extension("KHR_meshopt_compression");
  return ratified ? ratified : object.extension("EXT_meshopt_compression");
}

std::string what_meshoptimizer_lacks(const GltfValue& compression, const GltfBytes& compressed) {
  const auto describe = [](std::string_view feature, int version) {
    return MESHOPTIMIZER_VERSION >= version * 10
               ? ""
               : fmt::format("uses {}, which needs a build with meshoptimizer 0.{} or later",
                             feature, version);
  };
  if (compression["filter"].text() == "COLOR") return describe("the COLOR filter", 25);
  if (compression["mode"].text() == "ATTRIBUTES" && compressed.part(0, 1).read() == "\xA1")
    return describe("version 1 of the vertex codec", 23);
  return {};
}

std::string decode_meshopt(GltfDocument& document, const GltfValue& compression,
                           const GltfBytes& compressed) {
  const Index count = compression.at("count").count();
  const Index stride = compression.at("byteStride").count();
  const MeshoptDecoder decode = choose_decoder(compression.at("mode"), count, stride);
  const MeshoptFilter filter = choose_filter(compression["filter"], stride);
  // At best, the codec takes two bits for a byte of each of 256 elements.
  constexpr Index best_ratio = 1024;
  if (count * stride / best_ratio > compressed.size) {
    compression.fail(fmt::format("declares {}, which its {} cannot hold", counted(count, "element"),
                                 counted(compressed.size, "byte")));
  }
  document.count_output(compression, compressed.size);
  document.make_room(compression, count, stride);
  const Reservation room = document.memory().reserve(compressed.size);
  const std::string source = compressed.read();
  std::string bytes(count * stride, '\0');
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(source.data()),
             source.size()) != 0)
    compression.fail("holds damaged data");
  if (filter != nullptr) filter(bytes.data(), count, stride);
  return bytes;
}

}  // namespace trilume
