#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "trilume/mesh/measure.h"

#include "core/host_memory.h"
#include "core/require.h"
#include "core/span.h"
#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "mesh/origin.h"
#include "softbody/files/frame_files.h"

namespace trilume::softbody {
namespace {

/// An index of -1, which means none, is left as it is.
std::int32_t shifted(std::int32_t index, std::int32_t first) {
  return index < 0 ? index : index + first;
}
Vec2i shifted(Vec2i v, std::int32_t first) { return {v.x + first, v.y + first}; }
Vec3i shifted(Vec3i v, std::int32_t first) {
  return {shifted(v.x, first), shifted(v.y, first), shifted(v.z, first)};
}

bool look_alike(const trilume::Material& a, const trilume::Material& b) {
  return a.library == b.library && a.statements == b.statements && a.color == b.color &&
         a.opacity == b.opacity && a.texture == b.texture &&
         a.embedded_texture == b.embedded_texture;
}

/// Joins meshes that are on the CPU.
class Joiner {
 public:
  Joiner(Context& host, const std::vector<Mesh>& meshes) : host_(host), meshes_(meshes) {}

  Mesh join(const std::vector<std::string>& names) {
    join_positions();
    joined_.uvs = values(&Mesh::uvs);
    joined_.normals = values(&Mesh::normals);
    join_colors();
    joined_.triangles = indices(&Mesh::triangles, &Mesh::positions);
    joined_.segments = indices(&Mesh::segments, &Mesh::positions);
    joined_.points = indices(&Mesh::points, &Mesh::positions);
    const std::optional<Vec3i> none = Vec3i{-1, -1, -1};
    if (!joined_.uvs.empty()) joined_.uv_triangles = indices(&Mesh::uv_triangles, &Mesh::uvs, none);
    if (!joined_.normals.empty())
      joined_.normal_triangles = indices(&Mesh::normal_triangles, &Mesh::normals, none);
    for (const Attribute& attribute : meshes_[0].attributes) join_attribute(attribute);
    Index first_triangle = 0;
    for (std::size_t i = 0; i < meshes_.size(); ++i) {
      add_parts(meshes_[i], names[i], first_triangle);
      first_triangle += meshes_[i].triangles.size();
    }
    return std::move(joined_);
  }

 private:
  void join_positions() {
    Box3d box;
    for (const Mesh& mesh : meshes_) box = merged(box, bounds(host_, mesh));
    const bool share_origin =
        std::ranges::count(meshes_, meshes_[0].origin, &Mesh::origin) == std::ssize(meshes_);
    joined_.origin = share_origin ? meshes_[0].origin : choose_origin(box);
    std::vector<Vec3f> rows;
    for (const Mesh& mesh : meshes_) {
      for (const Vec3f position : Span<const Vec3f>(mesh.positions))
        rows.push_back(cast<float>(cast<double>(position) + (mesh.origin - joined_.origin)));
    }
    joined_.positions = to_device(host_, rows);
  }

  void join_colors() {
    if (std::ranges::all_of(meshes_, [](const Mesh& mesh) { return mesh.colors.empty(); })) return;
    std::vector<Vec3f> rows;
    for (const Mesh& mesh : meshes_) {
      const std::size_t end = rows.size() + mesh.positions.size();
      std::ranges::copy(Span<const Vec3f>(mesh.colors), std::back_inserter(rows));
      rows.resize(end, trilume::Material{}.color);
    }
    joined_.colors = to_device(host_, rows);
  }

  /// Joins an attribute only if every mesh has it.
  void join_attribute(const Attribute& wanted) {
    std::vector<std::byte> bytes;
    for (const Mesh& mesh : meshes_) {
      const auto own = std::ranges::find(mesh.attributes, wanted.name, &Attribute::name);
      if (own == mesh.attributes.end() || own->type != wanted.type) return;
      std::ranges::copy(Span<const std::byte>(own->values), std::back_inserter(bytes));
    }
    joined_.attributes.push_back({wanted.name, wanted.type, to_device(host_, bytes)});
  }

  template <class T>
  Buffer<T> values(Buffer<T> Mesh::* array) const {
    std::vector<T> rows;
    for (const Mesh& mesh : meshes_)
      std::ranges::copy(Span<const T>(mesh.*array), std::back_inserter(rows));
    return to_device(host_, rows);
  }

  /// Joins an array of indices into `target`. With `missing`, each triangle of a mesh that lacks
  /// the array gets that row.
  template <class T, class Target>
  Buffer<T> indices(Buffer<T> Mesh::* array, Buffer<Target> Mesh::* target,
                    std::optional<T> missing = {}) const {
    require((joined_.*target).size() <= max_mesh_elements,
            "the bodies' surfaces are too large to be joined in one mesh");
    std::vector<T> rows;
    std::int32_t first = 0;
    for (const Mesh& mesh : meshes_) {
      for (const T row : Span<const T>(mesh.*array)) rows.push_back(shifted(row, first));
      if (missing && (mesh.*array).empty())
        rows.resize(rows.size() + mesh.triangles.size(), *missing);
      first += static_cast<std::int32_t>((mesh.*target).size());
    }
    return to_device(host_, rows);
  }
  void add_parts(const Mesh& mesh, const std::string& name, Index first_triangle) {
    if (mesh.triangles.empty()) return;
    const auto object = static_cast<std::int32_t>(joined_.objects.size());
    joined_.objects.push_back(name);
    if (mesh.parts.empty()) joined_.parts.push_back({first_triangle, object});
    for (const Part& part : mesh.parts) {
      joined_.parts.push_back(
          {.first_triangle = first_triangle + part.first_triangle,
           .object = object,
           .group = part.group < 0 ? -1 : place_of(mesh.groups[part.group], joined_.groups),
           .material = part.material < 0 ? -1 : place_of(mesh.materials[part.material]),
           .smoothing_group = part.smoothing_group});
    }
    for (const auto& library : mesh.material_libraries)
      place_of(library, joined_.material_libraries);
  }

  /// Returns the index of `thing`, which is added if it is not there.
  template <class T>
  static std::int32_t place_of(const T& thing, std::vector<T>& things) {
    const auto place = std::ranges::find(things, thing) - things.begin();
    if (place == std::ssize(things)) things.push_back(thing);
    return static_cast<std::int32_t>(place);
  }

  /// A material that shares only its name with an earlier one gets a number.
  std::int32_t place_of(trilume::Material material) {
    std::vector<trilume::Material>& known = joined_.materials;
    const std::string name = material.name;
    for (int n = 2;; ++n) {
      const auto place =
          std::ranges::find(known, material.name, &trilume::Material::name) - known.begin();
      if (place == std::ssize(known)) known.push_back(material);
      if (look_alike(known[place], material)) return static_cast<std::int32_t>(place);
      material.name = fmt::format("{}_{}", name, n);
    }
  }

  Context& host_;
  const std::vector<Mesh>& meshes_;
  Mesh joined_;
};

/// A simulation makes normals for every surface. Only OBJ can always hold them, and no format
/// should warn of losing what it was not given.
bool wants_normals(const World& world, const OutputFile& file) {
  return output_format(file, {}) == MeshFormat::obj ||
         std::ranges::any_of(world.bodies,
                             [](const Body& body) { return !body.mesh->normals.empty(); });
}

Mesh without_normals(Mesh mesh) {
  mesh.normals = {};
  mesh.normal_triangles = {};
  return mesh;
}

}  // namespace

void write_surfaces(Context& context, const World& world,
                    const std::vector<std::shared_ptr<const Mesh>>& surfaces, OutputFile& file) {
  const bool keeps_normals = wants_normals(world, file);
  if (surfaces.size() == 1) {
    if (keeps_normals) return write_mesh(context, *surfaces[0], file, {});
    return write_mesh(context, without_normals(to_device(context, *surfaces[0])), file, {});
  }
  Context host = make_host_context(context, context.threads());
  host.on_progress([&](const Progress& progress) {
    context.report_progress(progress.stage, progress.fraction);
    return true;
  });
  std::vector<Mesh> meshes;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const std::string& name = world.bodies[i].name;
    Mesh mesh = to_host(context, *surfaces[i], host);
    meshes.push_back(keeps_normals ? std::move(mesh) : without_normals(std::move(mesh)));
    names.push_back(name.empty() ? fmt::format("body {}", i) : name);
  }
  const Mesh joined = Joiner(host, meshes).join(names);
  const auto loses_attributes = [&](const Mesh& mesh) {
    return mesh.attributes.size() > joined.attributes.size();
  };
  if (std::ranges::any_of(meshes, loses_attributes))
    context.warn(printable(file.name().native()) +
                 ": only the attributes that every body's mesh has are kept");
  write_mesh(host, joined, file, {});
}

}  // namespace trilume::softbody
