// Bodies, obstacles and heaters in scene files.

#include <fmt/format.h>

#include "trilume/mesh/transform.h"

#include "core/text.h"
#include "io/toml/toml_options.h"
#include "softbody/files/scene_reader.h"

namespace trilume::softbody {
namespace {

void take_vector(const TomlValue& node, std::string_view key, Vec3d& target) {
  node.take(key, target, std::mem_fn(&TomlValue::vector));
}

/// Unlike other vectors, it may be infinite.
Vec3d read_corner(const TomlValue& node) {
  if (!node.is_list() || node.items().size() != 3) node.refuse_as_not("a list of 3 numbers");
  return {node.items()[0].number(), node.items()[1].number(), node.items()[2].number()};
}

Box3d read_box(const TomlValue& node) {
  const Box3d box{read_corner(node.at("min")), read_corner(node.at("max"))};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.max[axis] < box.min[axis])
      node.at("max").refuse(fmt::format("max must not be below min, but along {} it is {} and {}",
                                        "xyz"[axis], box.max[axis], box.min[axis]));
  }
  return box;
}

Box3d read_box_or_everywhere(const TomlValue& node) {
  return node.find("min") == nullptr && node.find("max") == nullptr ? everywhere : read_box(node);
}

std::array<bool, 3> read_axes(const TomlValue& node) {
  if (node.is_list() && node.items().size() == 3)
    return {node.items()[0].flag(), node.items()[1].flag(), node.items()[2].flag()};
  const auto axes = node.is_text() ? parse_axes(node.text()) : std::nullopt;
  if (!axes) node.refuse_as_not("those that are held, as in \"xz\" or [true, false, true]");
  return *axes;
}

std::shared_ptr<const Mesh> read_placed_mesh(SceneReader& reader, const TomlValue& node) {
  const TomlValue& form = node.one_of({"mesh", "shape"});
  Mesh mesh = form.key() == "mesh" ? read_mesh_file(reader.context, form, reader.files)
                                   : read_shape(reader.context, form, reader.files);
  if (mesh.triangles.empty())
    form.refuse((form.is_text() ? excerpt(form.text()) : "the shape") + " has no triangles");
  const Matrix4 placement = read_mesh_transform(node);
  if (const TomlValue* scale = node.find("scale"); scale != nullptr && is_singular(placement))
    scale->refuse("scale must be finite, and must not flatten the mesh");
  if (placement != Matrix4{}) at_line_of(node, [&] { transform(reader.context, placement, mesh); });
  return std::make_shared<const Mesh>(std::move(mesh));
}

Keyframe read_keyframe(const TomlValue& node) {
  node.allow({"time", "translate", "rotate"});
  Keyframe keyframe{.time = node.at("time").number()};
  take_vector(node, "translate", keyframe.translate);
  take_vector(node, "rotate", keyframe.rotate);
  return keyframe;
}

Pin read_pin(const TomlValue& node) {
  node.allow({"min", "max", "axes", "path", "velocity", "center", "release"});
  Pin pin{.box = read_box(node), .path = read_list(node, "path", read_keyframe)};
  node.take("axes", pin.axes, read_axes);
  take_vector(node, "velocity", pin.velocity);
  node.take("center", pin.center, std::mem_fn(&TomlValue::vector));
  node.take("release", pin.release);
  return checked(node, std::move(pin));
}

Force read_force(const TomlValue& node) {
  node.allow({"min", "max", "force", "start", "stop"});
  Force force{.box = read_box_or_everywhere(node), .force = node.at("force").vector()};
  node.take("start", force.start);
  node.take("stop", force.stop);
  return checked(node, force);
}

Cut read_cut(const TomlValue& node) {
  node.allow({"time", "center", "normal", "radius"});
  Cut cut{.center = node.at("center").vector(), .normal = node.at("normal").vector()};
  node.take("time", cut.time);
  node.take("radius", cut.radius);
  return checked(node, cut);
}

}  // namespace

Body read_body(SceneReader& reader, const TomlValue& node) {
  node.allow(with_material_keys({"name",         "mesh",     "shape",    "scale",       "rotate",
                                 "translate",    "spacing",  "material", "drag",        "friction",
                                 "self_contact", "velocity", "spin",     "temperature", "pins",
                                 "forces",       "cuts",     "surface",  "refine",      "color"}));
  Body body{.spacing = node.at("spacing").number(),
            .material = read_body_material(reader, node),
            .pins = read_list(node, "pins", read_pin),
            .forces = read_list(node, "forces", read_force),
            .cuts = read_list(node, "cuts", read_cut)};
  node.take("name", body.name);
  node.take("drag", body.drag);
  node.take("friction", body.friction);
  node.take("self_contact", body.self_contact);
  take_vector(node, "velocity", body.velocity);
  take_vector(node, "spin", body.spin);
  node.take("temperature", body.temperature);
  node.take("surface", body.surface, [](const TomlValue& surface) {
    return static_cast<Surface>(surface.choice(surface_names));
  });
  body.refine = node.find("shape") != nullptr;
  node.take("refine", body.refine);
  node.take("color", body.color, color_from_toml);
  body.mesh = read_placed_mesh(reader, node);
  return checked(node, std::move(body));
}

Obstacle read_obstacle(SceneReader& reader, const TomlValue& node) {
  node.allow({"mesh", "shape", "scale", "rotate", "translate", "friction", "temperature", "color"});
  Obstacle obstacle;
  node.take("friction", obstacle.friction);
  node.take("temperature", obstacle.temperature, std::mem_fn(&TomlValue::number));
  node.take("color", obstacle.color, color_from_toml);
  obstacle.mesh = read_placed_mesh(reader, node);
  return checked(node, std::move(obstacle));
}

Heater read_heater(const TomlValue& node) {
  node.allow({"min", "max", "temperature", "rate", "start", "stop"});
  Heater heater{.box = read_box_or_everywhere(node),
                .temperature = node.at("temperature").number()};
  node.take("rate", heater.rate);
  node.take("start", heater.start);
  node.take("stop", heater.stop);
  return checked(node, heater);
}

}  // namespace trilume::softbody
