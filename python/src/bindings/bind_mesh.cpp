// Binds meshes and their kernels.

#include "trilume/io/output_guard.h"
#include "trilume/mesh/check.h"
#include "trilume/mesh/measure.h"
#include "trilume/mesh/options.h"
#include "trilume/mesh/simplify.h"
#include "trilume/mesh/transform.h"
#include "trilume/mesh/vertex_buffer.h"
#include "trilume/mesh/weld.h"
#include "trilume/render/options.h"

#include "bindings/bindings.h"

namespace trilume::python {
namespace {

template <class Change>
MeshHandle changed_copy(std::string_view function, const MeshHandle& handle, const Change& change) {
  return on_mesh(function, handle, [&](Context& context, const Mesh& mesh) {
    MeshHandle copied = make_handle(to_device(context, mesh), handle.device);
    change(context, *copied.mesh);
    return copied;
  });
}

MeshHandle copy_to(const MeshHandle& handle, nb::handle device) {
  const Device to = device_of(device);
  return make_handle(copy_between(*handle.mesh, handle.device, to), to);
}

MeshHandle simplified(const MeshHandle& handle, nb::handle triangles) {
  const auto most = value_of<Index>(triangles, {"simplified", "triangles"});
  return changed_copy("simplified", handle,
                      [&](Context& context, Mesh& mesh) { simplify(context, mesh, most); });
}

PackageObject<"MeshCheck"> check_mesh(const MeshHandle& handle) {
  const MeshCheck found = on_mesh("check", handle, check);
  return construct<"MeshCheck">(
      "open_edges"_a = found.open_edges, "flipped_edges"_a = found.flipped_edges,
      "non_manifold_edges"_a = found.non_manifold_edges,
      "duplicate_faces"_a = found.duplicate_faces, "degenerate_faces"_a = found.degenerate_faces);
}

Tensor smooth_corners(const MeshHandle& handle, const nb::kwargs& values) {
  const auto options = options_from<CornerNormalOptions>("corner_normals", values);
  return on_mesh("corner_normals", handle, [&](Context& context, const Mesh& mesh) {
    return Tensor::adopt(corner_normals(context, mesh, options), handle.device,
                         {mesh.triangles.size(), 3});
  });
}

MeshHandle surfels(const MeshHandle& handle, const nb::kwargs& values) {
  const auto options = options_from<SurfelOptions>("surfels", values);
  return on_mesh("surfels", handle, [&](Context& context, const Mesh& cloud) {
    return make_handle(make_surfels(context, cloud, options), handle.device);
  });
}

PackageObject<"VertexBuffer"> vertex_buffer(const MeshHandle& handle) {
  const auto made =
      std::make_shared<VertexBuffer>(on_mesh("vertex_buffer", handle, make_vertex_buffer));
  constexpr Index width = sizeof(Vertex) / sizeof(float);
  const Index count = made->vertices.size();
  const View<const float> numbers(reinterpret_cast<const float*>(made->vertices.data()),
                                  count * width, handle.device);
  const Index triangles = made->indices.size() / 3;
  return construct<"VertexBuffer">(
      "vertices"_a = to_array(Tensor::over(made, numbers, {count, width})),
      "indices"_a = adopt_array(made->indices, handle.device, Shape{triangles, 3}),
      "colors"_a =
          made->colors.empty() ? nb::none() : nb::object(adopt_array(made->colors, handle.device)));
}

template <class Vector>
using TransformAll = void (*)(Context&, const Matrix4&, View<const Vector>, View<Vector>);

/// Transforms an array of vectors into `out`, or else into a new array, and returns that.
template <class Vector>
ArrayObject transform_array(Call& call, TransformAll<Vector> transform_all, nb::handle matrix,
                            const Given& given, nb::handle out) {
  const auto by = value_of<Matrix4>(matrix, call.argument("matrix"));
  const Tensor input =
      conform<Vector>(call, given, given.rows(call, ElementTraits<Vector>::shape()));
  const Tensor output = make_output(call, out, input.type, input.shape, alignof(Vector));
  call.run([&](Context& context) {
    transform_all(context, by, input.view<const Vector>(), output.view<Vector>());
  });
  return out.is_none() ? nb::object(to_array(output)) : nb::borrow(out);
}

ArrayObject move_points(nb::handle device, nb::handle matrix, nb::handle points, nb::handle out) {
  Call call("transform_points", device_of(device));
  const Given given = borrow(call, points, "points");
  const Shape& shape = given.tensor.shape;
  return with_real(given.needs_float64(), [&]<class Real>(Real) {
    return !shape.empty() && shape.back() == 4
               ? transform_array<Vec4<Real>>(call, transform_points, matrix, given, out)
               : transform_array<Vec3<Real>>(call, transform_points, matrix, given, out);
  });
}

ArrayObject turn_normals(nb::handle device, nb::handle matrix, nb::handle normals, nb::handle out) {
  Call call("transform_normals", device_of(device));
  return transform_array<Vec3f>(call, transform_normals, matrix, borrow(call, normals, "normals"),
                                out);
}

/// Binds, as a method, a function whose only argument is the mesh.
template <class Result>
void bind_measure(nb::class_<MeshHandle>& type, const char* name,
                  Result (*measure)(Context&, const Mesh&)) {
  type.def(name, [=](const MeshHandle& handle) {
    if constexpr (std::is_same_v<Result, Buffer<Vec3f>>) {
      return Tensor::adopt(on_mesh(name, handle, measure), handle.device);
    } else {
      return on_mesh(name, handle, measure);
    }
  });
}

}  // namespace

void bind_mesh(nb::module_& module) {
  nb::class_<MeshHandle> type(module, "Mesh");
  type.def_prop_ro("device", [](const MeshHandle& handle) { return handle.device.name(); })
      .def("copy_to", copy_to)
      .def("simplified", simplified, "triangles"_a.none())
      .def("check", check_mesh)
      .def("corner_normals", smooth_corners)
      .def("surfels", surfels)
      .def("vertex_buffer", vertex_buffer)
      .def("welded", [](const MeshHandle& handle) { return changed_copy("welded", handle, weld); })
      .def("transformed", [](const MeshHandle& handle, nb::handle matrix) {
        const auto by = value_of<Matrix4>(matrix, {"transformed", "matrix"});
        return changed_copy("transformed", handle,
                            [&](Context& context, Mesh& mesh) { transform(context, by, mesh); });
      });
  bind_measure<Box3d>(type, "bounds", bounds);
  bind_measure(type, "triangle_bounds", triangle_bounds);
  bind_measure(type, "area", area);
  bind_measure(type, "is_closed", is_closed);
  bind_measure(type, "count_vertices", count_vertices);
  bind_measure(type, "normalizing_matrix", normalizing_matrix);
  bind_measure(type, "face_normals", face_normals);
  bind_measure(type, "vertex_normals", vertex_normals);

  bind_mesh_fields(module, type);
  module.def(
      "require_distinct",
      [](const std::vector<PathArgument>& outputs, const std::vector<PathArgument>& inputs) {
        require_distinct({outputs.begin(), outputs.end()}, {inputs.begin(), inputs.end()});
      },
      "outputs"_a, "inputs"_a);
  module.def("transform_points", move_points, "device"_a, "matrix"_a.none(), "points"_a.none(),
             "out"_a.none());
  module.def("transform_normals", turn_normals, "device"_a, "matrix"_a.none(), "normals"_a.none(),
             "out"_a.none());
}

}  // namespace trilume::python
