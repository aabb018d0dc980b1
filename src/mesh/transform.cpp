#include "trilume/mesh/transform.h"

#include <cfloat>
#include <functional>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/exact.h"
#include "mesh/origin.h"
#include "mesh/splats.h"
#include "mesh/transform_kernels.h"

namespace trilume {
namespace {

template <class Vector>
void require_arrays(const Context& context, std::string_view function, View<const Vector> input,
                    View<Vector> output) {
  require_on_device(context, input, function, "input");
  require_on_device(context, output, function, "output");
  require(input.size() == output.size(), "{}: input has {} rows, but output has {}", function,
          input.size(), output.size());
  const std::less_equal<const Vector*> not_after;
  require(input.data() == output.data() || not_after(input.data() + input.size(), output.data()) ||
              not_after(output.data() + output.size(), input.data()),
          "{}: output overlaps input without being the same array", function);
}

void require_invertible_affine(std::string_view function, const Matrix4& matrix) {
  require(is_finite(matrix), "{}: the matrix is not finite", function);
  require(is_affine(matrix), "{}: the matrix's last row must be 0, 0, 0, 1", function);
  require(!is_singular(matrix), "{}: the matrix is singular, so it would flatten the model",
          function);
}

Projective to_projective(const Matrix4& matrix) {
  for (const auto& row : matrix.rows) {
    for (const double element : row) {
      require(std::fabs(element) <= FLT_MAX,
              "transform_points: the matrix has the element {}, which is not a finite float32",
              element);
    }
  }
  return Projective::from(matrix);
}

template <class Vector>
void transform_wide_points(Context& context, const Matrix4& matrix, View<const Vector> input,
                           View<Vector> output) {
  require_arrays(context, "transform_points", input, output);
  require(is_finite(matrix), "transform_points: the matrix is not finite");
  using Function = BasicProjective<double>;
  for_each(context, input.size(),
           MapVectors<Vector, Function>{Function::from(matrix), input, output});
}

UnitNormal to_normal_matrix(const Matrix4& matrix) {
  const auto exact = Affine<double>::from(transposed(affine_inverse(matrix)));
  const double largest =
      max_component(maximum(absolute(exact.x), maximum(absolute(exact.y), absolute(exact.z))));
  return {{cast<float>(exact.x / largest), cast<float>(exact.y / largest),
           cast<float>(exact.z / largest)}};
}

template <class Function>
void map_packed(Cpu on, const MapVectors<Vec3f, Function>& body) {
  for_each(on, body.input.size(), body);
}

template <class Function>
void map_vectors(Context& context, const Function& function, View<const Vec3f> input,
                 View<Vec3f> output) {
  const MapVectors<Vec3f, Function> body{function, input, output};
  dispatch(context, [&](auto on) { map_packed(on, body); });
}

/// Whether float32 is too coarse for the result, whose box is `moved`.
bool moves_exactly(Context& context, const Mesh& mesh, const Affine<double>& move,
                   const Box3d& moved) {
  if (has_exact_positions(mesh))
    return is_coarse(moved) || is_survey(box_of_positions(context, mesh));
  // Positions that float32 did hold are moved far, but are too widely spread for an origin.
  return max_component(absolute(move.offset)) >= coarse_coordinate && is_coarse(moved) &&
         choose_origin(moved) == Vec3d{};
}

}  // namespace

void transform_points(Context& context, const Matrix4& matrix, View<const Vec3f> input,
                      View<Vec3f> output) {
  require_arrays(context, "transform_points", input, output);
  const Projective projective = to_projective(matrix);
  if (is_affine(matrix)) {
    map_vectors(context, AffinePoint{projective.upper}, input, output);
  } else {
    map_vectors(context, projective, input, output);
  }
}

void transform_points(Context& context, const Matrix4& matrix, View<const Vec4f> input,
                      View<Vec4f> output) {
  require_arrays(context, "transform_points", input, output);
  for_each(context, input.size(),
           MapVectors<Vec4f, Projective>{to_projective(matrix), input, output});
}

void transform_points(Context& context, const Matrix4& matrix, View<const Vec3d> input,
                      View<Vec3d> output) {
  transform_wide_points(context, matrix, input, output);
}

void transform_points(Context& context, const Matrix4& matrix, View<const Vec4d> input,
                      View<Vec4d> output) {
  transform_wide_points(context, matrix, input, output);
}

void transform_normals(Context& context, const Matrix4& matrix, View<const Vec3f> input,
                       View<Vec3f> output) {
  require_arrays(context, "transform_normals", input, output);
  require_invertible_affine("transform_normals", matrix);
  map_vectors(context, to_normal_matrix(matrix), input, output);
}

bool is_moved_far(Context& context, const Mesh& mesh, const Matrix4& matrix) {
  if (matrix == Matrix4{}) return false;
  const auto move = Affine<double>::from(matrix * Matrix4::translation(mesh.origin));
  return is_coarse(reduce(context, mesh.positions.size(), BoundMovedPoints{move, mesh.positions}));
}

void transform(Context& context, const Matrix4& matrix, Mesh& mesh) {
  require_invertible_affine("transform", matrix);
  require_attributes(context, mesh, "transform");
  if (matrix == Matrix4{}) return;

  auto move = Affine<double>::from(matrix * Matrix4::translation(mesh.origin));
  const Box3d box = reduce(context, mesh.positions.size(), BoundMovedPoints{move, mesh.positions});
  require(box.empty() || max_component(maximum(absolute(box.min), absolute(box.max))) <= FLT_MAX,
          "transform: the result has coordinates beyond the range of float32");
  mesh.exact.positions = moves_exactly(context, mesh, move, box)
                             ? moved_coordinates(context, mesh, matrix)
                             : Buffer<Vec3d>();
  mesh.origin = choose_origin(box);
  if (mesh.exact.positions.empty()) {
    move.offset = move.offset - mesh.origin;
    for_each(context, mesh.positions.size(), MovePoints{move, mesh.positions});
  } else {
    subtract_origin(context, mesh.exact.positions, mesh.origin, mesh.positions);
  }

  // A shift leaves the normals exactly as they are.
  if (move.x != Vec3d{1, 0, 0} || move.y != Vec3d{0, 1, 0} || move.z != Vec3d{0, 0, 1}) {
    map_vectors(context, to_normal_matrix(matrix), mesh.normals, mesh.normals);
    mesh.exact.normals = {};
    for_each(context, mesh.tangents.size(), MoveTangents{move, mesh.tangents});
  }
  transform_splats(context, matrix, mesh, 0, mesh.positions.size());
  if (linear_determinant(matrix) < 0) reverse_triangles(context, mesh);
}

void reverse_triangles(Context& context, Mesh& mesh) {
  for (Buffer<Vec3i>* rows : {&mesh.triangles, &mesh.uv_triangles, &mesh.normal_triangles})
    for_each(context, rows->size(), ReverseTriangles{*rows});
}

Matrix4 normalizing_matrix(Context& context, const Mesh& mesh) {
  return normalizing_matrix(is_point_cloud(mesh) ? bounds(context, mesh)
                                                 : triangle_bounds(context, mesh));
}

Matrix4 normalizing_matrix(const Box3d& box) {
  require(!box.empty(), "normalize: the model has no faces");
  const double side = max_component(box.size());
  require(side > 0, "normalize: all of the model lies in one point");
  return Matrix4::scaling(Vec3d{1, 1, 1} / side) * Matrix4::translation(Vec3d{} - box.center());
}

}  // namespace trilume
