#include "io/mesh/ply/ply_reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/ply/ply_arrays.h"
#include "io/mesh/ply/ply_body.h"
#include "io/mesh/ply/ply_digits.h"
#include "io/mesh/unmeasured_points.h"
#include "mesh/picked_rows.h"

namespace trilume {
namespace {

class PlyReader {
 public:
  PlyReader(Context& context, const InputFile& file, const PlyHeader& header, Index window_bytes,
            MeshPrecision precision, const Float32Watch& watch)
      : context_(context),
        file_(file),
        header_(header),
        window_bytes_(window_bytes),
        watch_(watch),
        is_exact_(is_for_saving(precision, watch)),
        contents_(prepare_contents(context, file, header, is_exact_, watch)),
        // The watch stands in for `exact` only in the fields that it covers.
        precision_(is_exact_ && !contents_.mesh.exact.are_decimal ? MeshPrecision::exact
                                                                  : precision),
        lost_digits_(keeps_digits() && header.ascii
                         ? watch_digits(context, is_exact_ ? MeshPrecision::exact : precision,
                                        contents_.fields)
                         : Buffer<std::uint32_t>()),
        body_(context, file, header, contents_.fields, window_bytes) {}

  /// Makes the first pass.
  void read() { body_.read(watch_); }
  const PlyBody& body() const { return body_; }

  Mesh finish() {
    const Index misfits = read_whole_lists(
        context_, file_, [&](PlyFields fields) { read_again(std::move(fields), watch_); },
        contents_);
    Mesh& mesh = contents_.mesh;
    finish_attributes();
    mesh.triangles = body_.take_triangles();
    Buffer<Polygon> polygons = body_.take_polygons();
    if (contents_.strips) add_strips(context_, file_, *contents_.strips, mesh);
    add_face_data(context_, file_, std::move(contents_.faces), mesh);
    round_exact_numbers(context_, mesh);
    finish_positions(polygons);
    // The uvs and normals of vertices share the positions' indices.
    const bool shares_uvs = !mesh.uvs.empty() && mesh.uv_triangles.empty();
    const bool shares_normals = !mesh.normals.empty() && mesh.normal_triangles.empty();
    triangulate(context_, mesh, polygons);
    if (shares_uvs) mesh.uv_triangles = to_device(context_, mesh.triangles);
    if (shares_normals) mesh.normal_triangles = to_device(context_, mesh.triangles);
    if (mesh.triangles.empty() && !mesh.segments.empty()) list_all_points();
    finish_colors(context_, file_, mesh.colors, contents_.color_scale);
    derive_colors(context_, mesh);
    give_warnings(misfits);
    return std::move(mesh);
  }

 private:
  bool keeps_digits() const { return precision_ != MeshPrecision::float32; }

  void read_again(PlyFields fields, const Float32Watch& watch = {}) const {
    PlyBody(context_, file_, header_, std::move(fields), window_bytes_).read(watch);
  }

  void finish_attributes() {
    Mesh& mesh = contents_.mesh;
    recover_digits(
        context_, contents_.fields, lost_digits_,
        [&](PlyFields fields) { read_again(std::move(fields)); }, mesh);
    convert_wide_integers(context_, header_, contents_.fields, keeps_digits(), mesh);
    if (keeps_digits()) join_remainders(context_, contents_.fields.vertex_count, mesh);
    unpack_colors(context_, contents_);
  }

  void finish_positions(View<Polygon> polygons) {
    Mesh& mesh = contents_.mesh;
    const bool has_infinity = body_.has(PlyProblem::infinite_position);
    // PCL takes any point that is not finite for one that was not measured.
    if (has_infinity && !header_.is_pcd && has_partly_infinite_point(context_, mesh.positions))
      body_.refuse(PlyProblem::infinite_position);
    Buffer<std::uint32_t> measured;
    if (has_infinity || body_.has(PlyProblem::nan_position))
      measured = drop_unmeasured_points(context_, file_, mesh, polygons);
    if (!contents_.wide_coordinates)
      return settle_float32_positions(context_, file_, mesh, precision_);
    settle_positions(context_, file_, mesh, precision_, [&] {
      Buffer<Vec3d> coordinates(context_, contents_.fields.vertex_count);
      read_again(fields_into_coordinates(contents_.fields, coordinates));
      return measured.empty() ? std::move(coordinates)
                              : picked_rows(context_, coordinates, measured);
    });
  }

  /// Vertices with no faces are a point cloud, even if edges join some of them.
  void list_all_points() {
    Mesh& mesh = contents_.mesh;
    mesh.points = {context_, mesh.positions.size()};
    fill_sequence(context_,
                  {reinterpret_cast<std::uint32_t*>(mesh.points.data()), mesh.points.size()});
  }

  void give_warnings(Index misfits) {
    body_.give_warnings();
    if (misfits > 0) {
      warn_at(
          context_, file_, 0,
          fmt::format("the texture coordinates or normals of {} of the faces do not match their "
                      "corners in number, and are skipped",
                      misfits));
    }
    if (!contents_.skipped.empty() && (is_exact_ || contents_.skips_looks))
      warn_at(context_, file_, 0, "this data is skipped: " + short_list(contents_.skipped));
  }

  Context& context_;
  const InputFile& file_;
  const PlyHeader& header_;
  Index window_bytes_;
  const Float32Watch& watch_;
  bool is_exact_;
  PlyContents contents_;
  MeshPrecision precision_;
  Buffer<std::uint32_t> lost_digits_;
  PlyBody body_;
};

/// Returns the header that an exporter should have written, if the error that ended a pass over its
/// text is that of a known fault.
std::optional<PlyHeader> corrected_header(PlyHeader header, const PlyBody& failed) {
  if (!failed.has(PlyProblem::long_row) && !failed.has(PlyProblem::short_row)) return std::nullopt;
  PlyElement& element = header.elements[failed.element_index()];
  std::vector<PlyProperty>& properties = element.properties;
  if (failed.has(PlyProblem::short_row)) {
    // The vertices are declared with a list that only faces have.
    if (element.name != "vertex" || !properties.back().length_type ||
        !properties.back().name.starts_with("vertex_ind"))
      return std::nullopt;
    properties.pop_back();
    return header;
  }
  // MeshLab declares one colour for a face, but writes a list with one for each corner.
  const auto red = std::ranges::find(properties, "red", &PlyProperty::name);
  if (!header.is_from_vcglib || element.name != "face" || properties.end() - red < 4)
    return std::nullopt;
  *red = {"color", ScalarType::float32, ScalarType::uint8};
  properties.erase(red + 1, red + 4);
  return header;
}

}  // namespace

Mesh read_ply_rows(Context& context, const InputFile& file, const PlyHeader& header,
                   Index window_bytes, MeshPrecision precision, const Float32Watch& watch) {
  std::optional<PlyHeader> corrected;
  std::optional<PlyReader> reader(std::in_place, context, file, header, window_bytes, precision,
                                  watch);
  try {
    reader->read();
  } catch (const ParseError&) {
    const std::exception_ptr first_error = std::current_exception();
    corrected = corrected_header(header, reader->body());
    if (!corrected) throw;
    try {
      reader.emplace(context, file, *corrected, window_bytes, precision, watch).read();
    } catch (const ParseError&) {
      std::rethrow_exception(first_error);
    }
  }
  return reader->finish();
}

Mesh read_ply(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch, AssetFinder& assets) {
  const PlyHeader header = read_ply_header(file);
  Mesh mesh = read_ply_rows(context, file, header, window_bytes, precision, watch);
  add_textures(context, file, header, assets, mesh);
  return mesh;
}

}  // namespace trilume
