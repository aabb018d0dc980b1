#include "io/mesh/assimp/collada/collada_import.h"

#include <algorithm>
#include <charconv>
#include <numbers>
#include <set>

#include "core/text.h"
#include "io/file/zip_reader.h"
#include "io/mesh/assimp/assimp_process.h"
#include "io/mesh/assimp/collada/collada_archive.h"
#include "io/mesh/assimp/collada/collada_document.h"

namespace trilume {
namespace {

/// Returns the item whose index is the name that assimp knows it by, or null.
template <class T>
const T* numbered(const std::vector<T>& items, std::string_view name) {
  std::size_t index = items.size();
  const bool is_number = std::from_chars(name.begin(), name.end(), index).ptr == name.end();
  return is_number && index < items.size() ? &items[index] : nullptr;
}

void read_asset(pugi::xml_node asset, ImportedScene& scene) {
  const std::string_view axis = asset.child_value("up_axis");
  scene.up = axis == "Z_UP" ? Vec3d{0, 0, 1} : axis == "X_UP" ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
  std::string meters = asset.child("unit").attribute("meter").value();
  std::ranges::replace(meters, ',', '.');
  scene.meters_per_unit = xml_number(meters).value_or(1);
}

/// A camera states any two of its width, its height and their ratio.
ModelCamera camera_of(pugi::xml_node element) {
  const pugi::xml_node optics = element.child("optics").child("technique_common");
  ModelCamera camera{.name = label_of(element),
                     .orthographic = !optics.child("orthographic").empty()};
  const pugi::xml_node lens = optics.child(camera.orthographic ? "orthographic" : "perspective");
  const auto half_extent = [&](const char* magnification, const char* angle) {
    return camera.orthographic ? number_in(lens.child(magnification), 0)
                               : std::tan(number_in(lens.child(angle), 0) * std::numbers::pi / 360);
  };
  const double width = half_extent("xmag", "xfov");
  double height = half_extent("ymag", "yfov");
  double aspect = number_in(lens.child("aspect_ratio"), 0);
  if (width > 0 && height > 0) aspect = width / height;
  if (aspect > 0 && !camera.orthographic) camera.aspect_ratio = aspect;
  if (aspect <= 0) aspect = 1;
  if (height <= 0) height = width / aspect;
  if (height > 0 && camera.orthographic) camera.half_size = {height * aspect, height};
  if (height > 0 && !camera.orthographic) camera.y_fov = 2 * std::atan(height);
  if (const double near = number_in(lens.child("znear"), 0); near > 0) camera.z_near = near;
  if (const double far = number_in(lens.child("zfar"), 0); far > camera.z_near) camera.z_far = far;
  return camera;
}

void add_morph_targets(const ColladaDocument& document, const ColladaNotes::Node& note,
                       ImportedMesh& mesh, GrowingReservation& room) {
  const auto positions_of = [&](pugi::xml_node geometry) {
    return document.rows(document.source(geometry.child("mesh").child("vertices"), "POSITION"), 3);
  };
  const pugi::xml_node targets = note.morph.child("targets");
  std::vector<double> base = positions_of(note.geometry);
  if (note.morph.attribute("method").value() == std::string_view("RELATIVE"))
    std::ranges::fill(base, 0);
  for (const std::string& id : names_of_source(document.source(targets, "MORPH_TARGET"))) {
    const pugi::xml_node geometry = document.find("geometry", id);
    const std::vector<double> moved = positions_of(geometry);
    if (moved.size() != base.size())
      document.refuse(targets,
                      "the target " + excerpt(id) + " lacks its mesh's count of positions");
    room.add(mesh.file_indices.size() * sizeof(Vec3f));
    ImportedTarget& target = mesh.targets.emplace_back(ImportedTarget{label_of(geometry)});
    for (const std::int32_t index : mesh.file_indices) {
      const std::size_t at = 3 * std::size_t{static_cast<std::uint32_t>(index)};
      if (at >= base.size()) document.refuse(targets, "an index is out of range");
      target.positions.push_back(cast<float>(Vec3d{moved[at], moved[at + 1], moved[at + 2]} -
                                             Vec3d{base[at], base[at + 1], base[at + 2]}));
    }
  }
  for (const double weight : document.rows(document.source(targets, "MORPH_WEIGHT"), 1))
    mesh.morph_weights.push_back(static_cast<float>(std::clamp(weight, -1e30, 1e30)));
  mesh.morph_weights.resize(mesh.targets.size());
}

/// Gives the nodes what was set aside from them.
void restore_nodes(const ColladaDocument& document, const ColladaNotes& notes, ImportedScene& scene,
                   GrowingReservation& room) {
  for (ModelLight& light : scene.lights) {
    if (const ColladaNotes::Node* note = numbered(notes.nodes, light.name)) light.name = note->name;
  }
  std::set<std::int32_t> meshes;
  std::map<pugi::xml_node, std::int32_t> cameras;
  for (ModelNode& node : scene.nodes) {
    const ColladaNotes::Node* note = numbered(notes.nodes, node.name);
    if (note == nullptr) continue;
    room.add(note->name.size());
    node.name = note->name;
    if (!note->camera.empty()) {
      const auto [known, is_new] =
          cameras.emplace(note->camera, static_cast<std::int32_t>(scene.cameras.size()));
      if (is_new) scene.cameras.push_back(camera_of(note->camera));
      node.camera = known->second;
    }
    if (node.mesh < 0 || node.mesh >= std::ssize(scene.meshes) || !meshes.insert(node.mesh).second)
      continue;
    scene.meshes[node.mesh].name = label_of(note->geometry);
    if (!note->morph.empty()) add_morph_targets(document, *note, scene.meshes[node.mesh], room);
  }
}

void restore_materials(const ColladaDocument& document, const ColladaNotes& notes,
                       ImportedScene& scene) {
  const std::vector<ImportedMaterial> stand_ins = std::exchange(scene.materials, {});
  const std::vector<std::int32_t> indices = read_materials(document, notes.bindings, scene);
  std::vector<std::int32_t> replacements;
  for (const ImportedMaterial& stand_in : stand_ins) {
    const std::int32_t* index = numbered(indices, stand_in.name);
    replacements.push_back(index == nullptr ? -1 : *index);
  }
  renumber_materials(scene, replacements);
}

ImportedScene import_document(const Context& context, const std::filesystem::path& name,
                              std::string text, GrowingReservation& room) {
  // The rewritten text is about as long as the file's.
  const Reservation text_room = HostMemory(context).reserve(text.size(), 2);
  ColladaDocument document(context, name, std::move(text));
  const ColladaNotes notes = rewrite_for_assimp(document, room);
  ImportedScene scene = run_assimp(
      context, {.file = name, .importer = "dae", .bytes = text_for_assimp(document, notes)}, room);
  scene.warnings.insert(scene.warnings.end(), notes.warnings.begin(), notes.warnings.end());
  scene.omissions.insert(scene.omissions.end(), notes.omissions.begin(), notes.omissions.end());
  read_asset(document.root().child("asset"), scene);
  restore_nodes(document, notes, scene, room);
  restore_materials(document, notes, scene);
  return scene;
}

}  // namespace

ImportedScene import_collada(const Context& context, const InputFile& file,
                             GrowingReservation& room) {
  if (file.read_up_to(0, 2) != "PK") {
    const Reservation file_room = HostMemory(context).reserve(file.size());
    return import_document(context, file.name(), file.read_up_to(0, file.size()), room);
  }
  ZipReader archive(context, file);
  const std::string member = find_collada_member(context, file.name(), archive);
  ImportedScene scene =
      import_document(context, file.name() / printable(member), archive.read(member), room);
  embed_archived_pictures(archive, member, scene);
  return scene;
}

}  // namespace trilume
