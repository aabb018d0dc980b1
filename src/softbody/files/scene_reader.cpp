#include "softbody/files/scene_reader.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "trilume/mesh/transform.h"

#include "core/text.h"
#include "core/warning_gatherer.h"
#include "io/toml/scene_shapes.h"
#include "io/toml/toml_options.h"

namespace trilume::softbody {
namespace {

/// Refuses the line of the part's field that is at fault, if there is one.
template <class Part>
void check_part(const TomlValue& node, const Part& part) {
  if (const std::string fault = find_fault(part); !fault.empty()) node.refuse_entry(fault);
}

/// What the option tables leave to the module: meshes, materials, and the rules between keys.
class SceneReader {
 public:
  SceneReader(Context& context, SceneFiles& files) : context_(context), files_(files) {}

  /// Reads a `[materials.NAME]` table.
  void add_material(const TomlValue& node) {
    if (node.key().empty() || !node.is_table())
      node.refuse("each of the materials needs a name, as in [materials.NAME]");
    node.allow(keys_of(Material{}, {"preset"}));
    materials_[node.key()] = read_material(node, "a material", "preset", {});
  }

  template <HasOptionTable Part>
  void operator()(const TomlValue& node, Part& part) const {
    read_options(node, part, *this);
    // A box needs both of its corners, or neither.
    if (node.find("min") != nullptr) node.at("max");
    if (node.find("max") != nullptr) node.at("min");
    check_part(node, part);
  }

  template <class Part>
    requires std::same_as<Part, Pin> || std::same_as<Part, Keyframe> || std::same_as<Part, Force> ||
             std::same_as<Part, Cut>
  void operator()(const TomlValue& list, std::vector<Part>& parts) const {
    if (!list.is_list()) list.refuse_as_not("a list of tables, as in [{ ... }]");
    for (const TomlValue& item : list.items()) (*this)(item, parts.emplace_back());
  }

  void operator()(const TomlValue& node, Body& body) const {
    node.allow(keys_of(body, keys_of(body.material, {"mesh", "shape", "scale", "rotate",
                                                     "translate", "material"})));
    body.refine = node.find("shape") != nullptr;
    read_rows(node, body, *this);
    body.material = read_material(node, "a body", "material", materials_);
    body.mesh = read_placed_mesh(node);
    check_part(node, body);
  }

  void operator()(const TomlValue& node, Obstacle& obstacle) const {
    read_options(node, obstacle, *this, {"mesh", "shape", "scale", "rotate", "translate"});
    obstacle.mesh = read_placed_mesh(node);
  }

  void operator()(const TomlValue& node, FilmOptions& film) const {
    read_options(node, film);
    at_line_of(node, [&] { validate(film); });
  }

  /// A box's corners may be infinite. The ranges of other vectors refuse that.
  void operator()(const TomlValue& node, Vec3d& vector) const {
    if (!node.is_list() || node.items().size() != 3) node.refuse_as_not("a list of 3 numbers");
    vector = {node.items()[0].number(), node.items()[1].number(), node.items()[2].number()};
  }

  void operator()(const TomlValue& node, std::array<bool, 3>& axes) const {
    auto read = node.is_text() ? axes_from_text(node.text()) : std::nullopt;
    if (node.is_list() && node.items().size() == 3)
      read = {node.items()[0].flag(), node.items()[1].flag(), node.items()[2].flag()};
    if (!read) node.refuse_as_not("those that are held, as in \"xz\" or [true, false, true]");
    axes = *read;
  }

 private:
  using Materials = std::map<std::string, Material>;

  /// Returns one of `own` or else a preset, by its name.
  static Material named_material(const TomlValue& name, const Materials& own) {
    if (const auto found = own.find(name.text()); found != own.end()) return found->second;
    TomlValue::Names known = names_in(own);
    for (const std::string_view other : preset_names()) {
      if (!own.contains(std::string(other))) known.push_back(other);
    }
    name.choice(known);
    return preset(name.text());
  }

  /// Puts a table's own keys over the material that its `naming_key` names, if it has that key.
  static Material read_material(const TomlValue& node, std::string_view subject,
                                std::string_view naming_key, const Materials& own) {
    const TomlValue* name = node.find(naming_key);
    for (const std::string_view key : {"young", "poisson", "density"}) {
      if (name == nullptr && node.find(key) == nullptr)
        node.refuse(fmt::format("{} needs the key {}, or one such as {} = \"{}\"", subject, key,
                                naming_key, preset_names().front()));
    }
    Material material = name == nullptr ? Material{} : named_material(*name, own);
    read_rows(node, material);
    check_part(node, material);
    return material;
  }

  std::shared_ptr<const Mesh> read_placed_mesh(const TomlValue& node) const {
    const TomlValue& form = node.one_of({"mesh", "shape"});
    Mesh mesh = form.key() == "mesh" ? read_mesh_file(context_, form, files_)
                                     : read_shape(context_, form, files_);
    if (mesh.triangles.empty())
      form.refuse((form.is_text() ? excerpt(form.text()) : "the shape") + " has no triangles");
    const Matrix4 placement = read_mesh_transform(node);
    if (const TomlValue* scale = node.find("scale"); scale != nullptr && is_singular(placement))
      scale->refuse("scale must be finite, and must not flatten the mesh");
    if (placement != Matrix4{}) at_line_of(node, [&] { transform(context_, placement, mesh); });
    return std::make_shared<const Mesh>(std::move(mesh));
  }

  Context& context_;
  SceneFiles& files_;
  /// The scene's own materials, which hide presets of the same name.
  Materials materials_;
};

/// In TOML, a key that is added at the end of a file falls into the last table.
void refuse_stray_keys(const TomlValue& node) {
  if (node.is_list()) std::ranges::for_each(node.items(), refuse_stray_keys);
  if (!node.is_table()) return;
  const TomlValue::Names keys = keys_of(World{});
  const bool may_have_them = node.line() == 0 || node.key() == "materials";
  for (const TomlValue& entry : node.entries()) {
    if (!may_have_them && std::ranges::count(keys, entry.key()) > 0)
      entry.refuse(entry.key() + " belongs to the whole scene, so it must come before any table");
    refuse_stray_keys(entry);
  }
}

void require_distinct_names(const TomlValue& scene, const std::vector<Body>& bodies) {
  for (auto body = bodies.begin(); body != bodies.end(); ++body) {
    if (body->name.empty() || std::ranges::find(bodies, body->name, &Body::name) == body) continue;
    scene.at("bodies").items()[body - bodies.begin()].at("name").refuse(
        "another body is already named " + excerpt(body->name));
  }
}

}  // namespace

WorldFile read_world(Context& context, const TomlValue& scene,
                     const std::filesystem::path& asset_root, std::optional<double> time) {
  WorldFile read;
  scene.allow(keys_of(read, {"materials"}));
  refuse_stray_keys(scene);
  SceneFiles files{"m", asset_root, time};
  files.paths = {scene.file()};
  SceneReader reader(context, files);
  if (const TomlValue* materials = scene.find("materials")) {
    for (const TomlValue& node : materials->entries()) reader.add_material(node);
  }
  gather_warnings(context, [&] { read_rows(scene, read, reader); });
  if (read.world.bodies.empty()) scene.refuse("the scene has no [[bodies]]");
  require_distinct_names(scene, read.world.bodies);
  check_part(scene, read.world);
  read.files = std::move(files.paths);
  return read;
}

void refuse_body(const TomlValue& scene, const BodyError& error) {
  const TomlValue& body = scene.at("bodies").items().at(error.body);
  const TomlValue* field =
      error.field == "mesh" ? &body.one_of({"mesh", "shape"}) : body.find(error.field);
  if (field == nullptr) body.refuse(error.what());
  (field->is_list() ? field->items().at(error.item) : *field).refuse(error.what());
}

void apply_overrides(const Overrides& overrides, World& world) {
  world.duration = overrides.duration.value_or(world.duration);
  world.fps = overrides.fps.value_or(world.fps);
  world.integrator = overrides.integrator.value_or(world.integrator);
  if (overrides.time_step) world.time_step = overrides.time_step;
  if (const std::string fault = find_fault(world); !fault.empty()) throw ArgumentError(fault);
}

void apply_overrides(const Overrides& overrides, FilmOptions& film) {
  CameraOptions& camera = film.camera;
  if (overrides.size) {
    camera.width = overrides.size->x;
    camera.height = overrides.size->y;
  }
  if (overrides.eye) camera.eye = overrides.eye;
  if (overrides.look_at) camera.look_at = overrides.look_at;
  camera.fov = overrides.fov.value_or(camera.fov);
  film.samples = overrides.samples.value_or(film.samples);
  validate(film);
}

}  // namespace trilume::softbody
