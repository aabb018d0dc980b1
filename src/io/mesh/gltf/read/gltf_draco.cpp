#include "io/mesh/gltf/read/gltf_draco.h"

#include <cstring>
#include <stdexcept>

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <fmt/format.h>

#include "core/text.h"

namespace trilume {
namespace {

constexpr std::string_view draco_extension = "KHR_draco_mesh_compression";

/// About what Draco's decoder holds for each face and each point.
constexpr std::size_t draco_bytes_per_element = 64;

struct DracoJob {
  GltfValue compression;
  std::string bytes;
  bool is_mesh = false;
  /// The faces and points that the stream declares.
  Index elements = 0;
  DracoArrays* arrays = nullptr;
};

bool read_declared_counts(draco::DecoderBuffer& buffer, const draco::DracoHeader& header,
                          std::uint32_t& faces, std::uint32_t& points) {
  if (header.encoder_type == draco::POINT_CLOUD) return buffer.Decode(&points);
  if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
    return draco::DecodeVarint(&faces, &buffer) && draco::DecodeVarint(&points, &buffer);
  std::uint8_t traversal = 0;
  return buffer.Decode(&traversal) && draco::DecodeVarint(&points, &buffer) &&
         draco::DecodeVarint(&faces, &buffer);
}

/// Draco allocates for the counts that start a stream, so those are read and checked first.
void read_draco_header(DracoJob& job) {
  draco::DecoderBuffer buffer;
  buffer.Init(job.bytes.data(), job.bytes.size());
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok())
    job.compression.fail("names a buffer view that does not hold Draco data");
  if (header.version_major != 2 || header.version_minor < 2) {
    job.compression.fail(fmt::format("holds version {}.{} of Draco's format, and glTF uses 2.2",
                                     header.version_major, header.version_minor));
  }
  buffer.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
  draco::GeometryMetadata metadata;
  std::uint32_t faces = 0;
  std::uint32_t points = 0;
  if (((header.flags & METADATA_FLAG_MASK) != 0 &&
       !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) ||
      !read_declared_counts(buffer, header, faces, points))
    job.compression.fail("holds Draco data whose header is damaged");
  job.is_mesh = header.encoder_type != draco::POINT_CLOUD;
  job.elements = Index{faces} + points;
}

void run_draco(const DracoJob& job, draco::Mesh& mesh) {
  draco::DecoderBuffer buffer;
  buffer.Init(job.bytes.data(), job.bytes.size());
  draco::Decoder decoder;
  std::string cause;
  try {
    const draco::Status status = job.is_mesh ? decoder.DecodeBufferToGeometry(&buffer, &mesh)
                                             : decoder.DecodeBufferToGeometry(
                                                   &buffer, static_cast<draco::PointCloud*>(&mesh));
    if (status.ok()) return;
    cause = status.error_msg_string();
  } catch (const std::exception&) {
    cause = "it declares more than memory can hold";
  }
  job.compression.fail("holds damaged Draco data: " + printable(cause));
}

ScalarType type_of_draco_attribute(const DracoJob& job, const draco::PointAttribute& attribute) {
  const draco::DataType type = attribute.data_type();
  if (type == draco::DT_FLOAT32) return ScalarType::float32;
  // Draco numbers its integers in the order of `ScalarType`.
  if (type < draco::DT_INT8 || type > draco::DT_UINT32)
    job.compression.fail("holds an attribute of a type that glTF does not have");
  return static_cast<ScalarType>(type - draco::DT_INT8);
}

/// Makes an array of `accessor.count` elements, each copied from `element(i)`.
template <class Element>
GltfAccessor gather_draco_array(const HostMemory& memory, DracoArrays& arrays,
                                GltfAccessor accessor, const Element& element) {
  const std::size_t bytes_each = accessor.rows * size_of(accessor.type);
  arrays.room.push_back(memory.reserve(accessor.count, bytes_each));
  std::string bytes(accessor.count * bytes_each, '\0');
  for (std::uint32_t i = 0; i < accessor.count; ++i)
    std::memcpy(&bytes[i * bytes_each], element(i), bytes_each);
  accessor.bytes = GltfBytes::all_of(arrays.storage.emplace_back("", std::move(bytes)));
  return accessor;
}

GltfAccessor gather_draco_attribute(const HostMemory& memory, const DracoJob& job,
                                    const draco::PointAttribute& attribute, Index points) {
  const GltfAccessor shape{.source = job.compression,
                           .count = points,
                           .type = type_of_draco_attribute(job, attribute),
                           .rows = attribute.num_components(),
                           .normalized = attribute.normalized()};
  const Index bytes_each = shape.rows * size_of(shape.type);
  const bool is_sound = attribute.buffer() != nullptr && attribute.byte_stride() == bytes_each &&
                        (attribute.is_mapping_identity() ||
                         static_cast<Index>(attribute.indices_map_size()) >= points);
  const Index held = is_sound ? static_cast<Index>(attribute.buffer()->data_size()) : 0;
  return gather_draco_array(memory, *job.arrays, shape, [&](std::uint32_t point) {
    const auto value = is_sound ? attribute.mapped_index(draco::PointIndex(point))
                                : draco::kInvalidAttributeValueIndex;
    if ((value.value() + Index{1}) * bytes_each > held)
      job.compression.fail("holds damaged Draco data: a point has no value");
    return attribute.GetAddress(value);
  });
}

void decode_draco(const HostMemory& memory, const DracoJob& job) {
  const Reservation room = memory.reserve(job.elements, draco_bytes_per_element);
  draco::Mesh mesh;
  run_draco(job, mesh);
  for (int i = 0; i < mesh.num_attributes(); ++i) {
    const draco::PointAttribute& attribute = *mesh.attribute(i);
    job.arrays->attributes.emplace(
        attribute.unique_id(), gather_draco_attribute(memory, job, attribute, mesh.num_points()));
  }
  if (!job.is_mesh) return;
  static_assert(sizeof(draco::PointIndex) == sizeof(std::uint32_t));
  job.arrays->indices = gather_draco_array(
      memory, *job.arrays,
      {.source = job.compression, .count = Index{3} * mesh.num_faces(), .type = ScalarType::uint32},
      [&](std::uint32_t corner) -> const void* {
        return &mesh.face(draco::FaceIndex(corner / 3))[corner % 3];
      });
}

}  // namespace

DracoPrimitives::DracoPrimitives(GltfDocument& document, GltfBuffers& buffers)
    : document_(document) {
  std::vector<DracoJob> jobs;
  for (const GltfValue& mesh : document["meshes"]) {
    for (const GltfValue& primitive : mesh["primitives"]) {
      const GltfValue compression = compression_of(primitive);
      if (!compression) continue;
      const auto [place, is_new] = arrays_of_view_.try_emplace(view_of(compression));
      if (!is_new) continue;
      const GltfBytes bytes = buffers.view(place->first);
      document.make_room(compression, bytes.size);
      jobs.push_back({.compression = compression, .bytes = bytes.read(), .arrays = &place->second});
      read_draco_header(jobs.back());
      document.count_output(compression, jobs.back().elements, draco_bytes_per_element);
    }
  }
  document.for_each_index(std::ssize(jobs),
                          [&](Index i) { decode_draco(document.memory(), jobs[i]); });
}

GltfValue DracoPrimitives::compression_of(const GltfValue& primitive) const {
  GltfValue compression = primitive.extension(draco_extension);
  if (!compression || document_.requires_extension(draco_extension)) return compression;
  const GltfValue positions =
      primitive["attributes"]["POSITION"].item_if_in(document_["accessors"]);
  return positions["bufferView"].item_if_in(document_["bufferViews"]) ? compression.nothing()
                                                                      : compression;
}

const DracoArrays& DracoPrimitives::arrays_of(const GltfValue& compression) const {
  return arrays_of_view_.at(view_of(compression));
}

std::int32_t DracoPrimitives::view_of(const GltfValue& compression) const {
  return compression["bufferView"].index_into(document_["bufferViews"]);
}

}  // namespace trilume
