#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/buffer.h"
#include "trilume/core/scalar_type.h"
#include "trilume/core/vec.h"
#include "trilume/mesh/material.h"

namespace trilume {

/// The most positions, texture coordinates, normals or triangles that a mesh can have, each.
constexpr Index max_mesh_elements = Index{1} << 30;

/// A run of triangles that lasts until the next part starts.
struct Part {
  Index first_triangle = 0;
  /// Indices into the mesh's `objects`, `groups` and `materials`; -1 for none.
  std::int32_t object = -1;
  std::int32_t group = -1;
  std::int32_t material = -1;
  /// The OBJ smoothing group, or 0 when smoothing is off.
  std::uint32_t smoothing_group = 0;

  bool operator==(const Part&) const = default;
};

/// The material of the segments or points from `first` to the start of the next run.
struct ElementRun {
  Index first = 0;
  /// An index into the mesh's `materials`; -1 for none.
  std::int32_t material = -1;

  bool operator==(const ElementRun&) const = default;
};

/// One more number for each position or each triangle, such as a scan's intensity.
struct Attribute {
  std::string name;
  ScalarType type = ScalarType::float32;
  /// The values are packed, in the machine's byte order.
  Buffer<std::byte> values;
};

/// A number as a text file gave it, with a decimal point, and padded with NULs.
using NumberText = std::array<char, 40>;

/// The numbers that a mesh was given, where its own arrays would round them. Each array is empty,
/// or has a row for each of the mesh's. Saving takes a number from here only while it still rounds
/// to the mesh's own, so a program that changes a mesh can ignore all of this.
struct ExactNumbers {
  /// These are in the file's coordinates, and not relative to the mesh's `origin`.
  Buffer<Vec3d> positions;
  Buffer<Vec3d> normals;
  Buffer<Vec2<double>> uvs;
  /// Whether those three came from text, and so claim no more than the digits that were written.
  bool are_decimal = false;
  /// The float64 attributes, by name, that have more digits than float64 holds, as timestamps in
  /// nanoseconds do. A row that float64 does hold may be empty.
  std::map<std::string, Buffer<NumberText>> attributes;
  /// The value of full brightness in the point list that the colours came from.
  float color_scale = 1;
};

/// Triangles on a device. Positions keep their file's order, unused and repeated ones included.
struct Mesh {
  /// The positions are relative to `origin`: a point's coordinates in the file are `origin +
  /// positions[i]`.
  Buffer<Vec3f> positions;
  /// The origin is zero, unless the model lies too far from zero for float32 to hold its detail.
  Vec3d origin{};
  /// Counter-clockwise corners, as indices into `positions`.
  Buffer<Vec3i> triangles;

  /// One sRGB colour for each position, with 1 as full brightness; or empty.
  Buffer<Vec3f> colors;
  Buffer<Vec2f> uvs;
  Buffer<Vec3f> normals;
  /// For each triangle, its corners' indices into `uvs` and `normals`, with -1 at a corner that
  /// has none. Empty when no corner has one. In a mesh with no triangles, `uvs` and `normals`
  /// that are as many as the positions belong to them in order.
  Buffer<Vec3i> uv_triangles;
  Buffer<Vec3i> normal_triangles;

  std::vector<Attribute> attributes;

  /// Line segments and single points, as indices into `positions`.
  Buffer<Vec2i> segments;
  Buffer<std::int32_t> points;

  /// The parts are in order, and the first starts at triangle 0. There are none when the file has
  /// no such structure.
  std::vector<Part> parts;
  std::vector<std::string> objects;
  std::vector<std::string> groups;
  std::vector<Material> materials;
  /// The MTL files that the mesh's file names, whether or not they exist.
  std::vector<std::filesystem::path> material_libraries;
  /// Every other file that loading read or looked for; see `companions_of`.
  std::vector<std::filesystem::path> asset_paths;

  /// The direction that stands the model upright: +y for OBJ and glTF, and +z otherwise.
  Vec3d up{0, 0, 1};

  ExactNumbers exact;

  /// One opacity for each of `colors`; or empty.
  Buffer<float> alphas;
  /// One sRGB colour and opacity for each triangle; or empty. Vertex colours come before these.
  Buffer<Vec4f> face_colors;
  std::vector<Attribute> face_attributes;
  /// Further sets of texture coordinates. Each has a row for each of `uvs`, and shares its indices.
  std::vector<Buffer<Vec2f>> extra_uvs;
  /// One tangent for each of `normals`, or empty. As in glTF, w is 1 or -1, and the bitangent is
  /// `cross(normal, tangent) * w`. A row of zeros means none.
  Buffer<Vec4f> tangents;
  /// These are in order, and the first starts at 0. There are none if no element has a material.
  std::vector<ElementRun> segment_materials;
  std::vector<ElementRun> point_materials;

  Device device() const { return positions.device(); }
};

/// Makes a mesh on the context's device, from copies of arrays there or on the CPU, and validates
/// it.
Mesh make_mesh(Context& context, View<const Vec3f> positions, View<const Vec3i> triangles);

/// Throws ArgumentError, naming the array and its first bad row, unless every array is on the
/// context's device and has the right size, every index is in range and every position is finite.
/// Every function that takes a mesh does this check for the arrays that it reads. Messages start
/// with `name`.
void validate(Context& context, const Mesh& mesh, std::string_view name = "validate");

/// Keeps the detail of a model that lies too far from zero for float32. `coordinates` are the
/// mesh's positions in float64. If they need an origin, this sets the mesh's `origin` and makes its
/// `positions` relative to it. If they are those of a survey, it also keeps them in `exact`.
void shift_to_origin(Context& context, Mesh& mesh, View<const Vec3d> coordinates);

/// Copies to the context's device a mesh that is there or on the CPU.
Mesh to_device(Context& context, const Mesh& mesh);

/// Copies a mesh from the device of `context` to the CPU context `host`.
Mesh to_host(Context& context, const Mesh& mesh, Context& host);

}  // namespace trilume
