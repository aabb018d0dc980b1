#pragma once

#include "trilume/model/model.h"

#include "support/shapes.h"

namespace trilume {

/// Makes a triangle whose first corner follows a joint at zero, whose tip follows one at x = 1, and
/// whose third corner follows both. A morph target moves the tip by 2 along x.
inline Model bending_triangle(Context& context) {
  Mesh mesh = Shape{{{0, 0, 0}, {2, 0, 0}, {1, 1, 0}}, {{0, 1, 2}}}.on(context);
  mesh.normals = to_device(context, std::vector<Vec3f>(3, {0, 1, 0}));
  mesh.normal_triangles = to_device(context, mesh.triangles);
  Deformation deformation{2, to_device(context, std::vector<std::uint16_t>{0, 999, 1, 0, 0, 1}),
                          to_device(context, std::vector<float>{1, 0, 1, 0, 3, 3})};
  deformation.targets.push_back(
      {.positions = to_device(context, std::vector<Vec3f>{{}, {2, 0, 0}, {}})});
  Model model{.nodes = {{.mesh = 0, .skin = 0},
                        {.children = {2}},
                        {.transform = {.translation = {1, 0, 0}}}},
              .scenes = {{.nodes = {0, 1}}},
              .skins = {{.joints = {1, 2},
                         .inverse_bind_matrices = {{}, Matrix4::translation({-1, 0, 0})}}}};
  add_mesh(model, std::move(mesh)).deformation =
      std::make_shared<Deformation>(std::move(deformation));
  return model;
}

}  // namespace trilume
