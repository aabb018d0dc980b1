#include "io/mesh/obj/obj_look.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "core/math/srgb.h"
#include "core/text.h"
#include "io/mesh/obj/mtl_format.h"
#include "io/mesh/surface_look.h"
#include "io/mesh/texture_baker.h"

namespace trilume {
namespace {

constexpr Vec3f full_white{1, 1, 1};
/// More colours than this would make a library that other programs take minutes to read.
constexpr std::size_t most_face_colors = 65'536;

bool has_base_texture(const Material& material) {
  return material.embedded_texture || !material.texture.empty();
}

/// Whether a material comes from an MTL file, and so is in a form that OBJ can hold.
bool has_statements(const Material& material) { return !material.statements.empty(); }

/// Returns the mapping that reads the same texels once `baked` has been applied to the texture
/// coordinates, if `-s` and `-o` can say that.
std::optional<TextureMapping> mapping_after(TextureMapping own, const TextureMapping& baked) {
  if (moves_alike(own, baked)) {
    own.scale = {1, 1};
    own.offset = {0, 0};
    own.rotation = 0;
  } else if (own.uv_set != baked.uv_set || own.rotation != 0 || baked.rotation != 0 ||
             baked.scale.x == 0 || baked.scale.y == 0) {
    return std::nullopt;
  } else {
    own.scale = {own.scale.x / baked.scale.x, own.scale.y / baked.scale.y};
    own.offset = {own.offset.x - baked.offset.x * own.scale.x,
                  own.offset.y - baked.offset.y * own.scale.y};
  }
  own.uv_set = 0;
  return own;
}

class LookMaker {
 public:
  LookMaker(const Context& context, const Mesh& mesh, WarningList& warnings)
      : memory_(context), mesh_(mesh), warnings_(warnings) {
    look_.materials = mesh.materials;
    look_.parts = mesh.parts;
  }

  ObjLook make(SideFileWriter* side_files) {
    if (side_files != nullptr && !mesh_.face_colors.empty() && mesh_.colors.empty())
      make_face_materials();
    bake_mappings();
    if (side_files == nullptr || look_.materials.empty()) return std::move(look_);
    find_uses();
    bake_vertex_colors();
    TextureBaker baker(memory_, *side_files);
    for (std::size_t i = 0; i < uses_.size(); ++i)
      bake_textures(baker, look_.materials[i], uses_[i]);
    return std::move(look_);
  }

 private:
  /// What the elements that have one material have besides.
  struct Use {
    bool lacks_uvs = false;
    /// Whether any vertex colour is not white, and whether any is less than opaque.
    bool has_colors = false;
    bool has_alphas = false;
  };

  template <class T>
  void copy_into(std::vector<T>& to, const Buffer<T>& from) {
    look_.room.push_back(memory_.reserve(from.size(), sizeof(T)));
    to.assign(from.data(), from.data() + from.size());
  }

  template <class Visit>
  void visit_triangles(const Visit& visit) const {
    visit_runs(look_.parts, &Part::first_triangle, mesh_.triangles.size(), visit);
  }

  /// Calls `visit(material, position)` for each corner of each element.
  template <class Visit>
  void visit_corners(const Visit& visit) const {
    visit_triangles([&](std::int32_t material, Index i) {
      for (int c = 0; c < 3; ++c) visit(material, mesh_.triangles.data()[i][c]);
    });
    visit_runs(mesh_.segment_materials, &ElementRun::first, mesh_.segments.size(),
               [&](std::int32_t material, Index i) {
                 visit(material, mesh_.segments.data()[i].x);
                 visit(material, mesh_.segments.data()[i].y);
               });
    visit_runs(mesh_.point_materials, &ElementRun::first, mesh_.points.size(),
               [&](std::int32_t material, Index i) { visit(material, mesh_.points.data()[i]); });
  }

  static Material with_face_color(Material material, Vec4f face, std::uint32_t code) {
    const Vec3f color{face.x, face.y, face.z};
    material.name = fmt::format("{}_{:08x}", material.name, code);
    material.defined = true;
    material.color = material.multiply_colors ? product_of_lights(material.color, color) : color;
    if (material.texture_alpha != TextureAlpha::ignore) material.opacity *= ramp(face.w);
    return material;
  }

  /// Gives each face colour a material, as MeshLab does.
  void make_face_materials() {
    const Reservation room = memory_.reserve(mesh_.triangles.size(), 2 * sizeof(Part));
    std::map<std::pair<std::int32_t, std::uint32_t>, std::int32_t> made;
    std::vector<Material> materials = mesh_.materials;
    std::vector<Part> parts;
    const Material plain{.name = "color"};
    bool is_whole = true;
    auto next = mesh_.parts.begin();
    for (Index i = 0; i < mesh_.triangles.size(); ++i) {
      while (next != mesh_.parts.end() && next->first_triangle <= i) ++next;
      Part part = next == mesh_.parts.begin() ? Part{} : next[-1];
      const Material& own = part.material < 0 ? plain : mesh_.materials[part.material];
      const Vec4f face = mesh_.face_colors.data()[i];
      std::uint32_t code = 0;
      for (const float value : {face.x, face.y, face.z, face.w}) code = code << 8 | to_byte(value);
      if (has_base_texture(own) && has_all_uvs(mesh_, i)) {
        is_whole = is_whole && code == UINT32_MAX;
      } else {
        const auto [entry, is_new] =
            made.try_emplace({part.material, code}, static_cast<std::int32_t>(materials.size()));
        if (made.size() > most_face_colors) return;
        if (is_new) materials.push_back(with_face_color(own, face, code));
        part.material = entry->second;
      }
      if (!parts.empty()) part.first_triangle = parts.back().first_triangle;
      if (parts.empty() || part != parts.back()) parts.emplace_back(part).first_triangle = i;
    }
    look_.materials = std::move(materials);
    look_.parts = std::move(parts);
    look_.has_face_colors = is_whole;
  }

  /// Takes the mapping of a material's first texture out of all its textures, and returns it.
  TextureMapping take_mapping(Material& material) {
    std::map<TextureSlot, Texture> textures = textures_of(material);
    std::erase_if(textures, [](const auto& entry) { return !has_statement_for(entry.first); });
    if (textures.empty()) return {};
    TextureMapping baked = textures.begin()->second.mapping;
    if (has_statements(material) && baked.rotation == 0 && baked.uv_set == 0) baked = {};
    for (auto& [slot, texture] : textures) {
      const std::optional<TextureMapping> rest = mapping_after(texture.mapping, baked);
      texture.mapping = rest.value_or(texture.mapping);
      set_texture(material, slot, rest ? texture : Texture{});
      if (rest) continue;
      warnings_.add("mapping",
                    fmt::format("OBJ has one set of texture coordinates, so a texture of {} that "
                                "needs another is left out",
                                excerpt(material.name)));
    }
    return baked;
  }

  /// Applies each material's mapping to its texture coordinates, since many programs ignore `-s`
  /// and `-o`. A row that materials with different mappings share is repeated.
  void bake_mappings() {
    if (mesh_.uv_triangles.empty()) return;
    std::vector<TextureMapping> mappings{{}};
    for (Material& material : look_.materials) mappings.push_back(take_mapping(material));
    if (std::ranges::all_of(mappings, [](const auto& m) { return moves_alike(m, {}); })) return;
    copy_into(look_.uvs, mesh_.uvs);
    copy_into(look_.uv_triangles, mesh_.uv_triangles);
    std::vector<bool> is_taken(look_.uvs.size());
    std::unordered_map<Index, std::int32_t> repeats;
    visit_triangles([&](std::int32_t material, Index i) {
      const TextureMapping& mapping = mappings[material + 1];
      const Vec2f* from = uvs_of(mesh_, mapping);
      Vec3i& corners = look_.uv_triangles[i];
      for (std::int32_t* row : {&corners.x, &corners.y, &corners.z}) {
        if (*row < 0) continue;
        const Vec2f uv = mapped(from[*row], mapping);
        if (!is_taken[*row]) look_.uvs[*row] = uv;
        is_taken[*row] = true;
        if (look_.uvs[*row] == uv) continue;
        const auto [entry, is_new] = repeats.try_emplace(
            (material + 1) * max_mesh_elements + *row, static_cast<std::int32_t>(look_.uvs.size()));
        if (is_new) look_.uvs.push_back(uv);
        *row = entry->second;
      }
    });
  }

  void find_uses() {
    uses_.resize(look_.materials.size());
    visit_triangles([&](std::int32_t material, Index i) {
      if (material >= 0 && !has_all_uvs(mesh_, i)) uses_[material].lacks_uvs = true;
    });
    if (mesh_.colors.empty()) return;
    visit_corners([&](std::int32_t material, std::int32_t position) {
      if (material < 0) return;
      Use& use = uses_[material];
      use.has_colors = use.has_colors || mesh_.colors.data()[position] != full_white;
      use.has_alphas =
          use.has_alphas || (!mesh_.alphas.empty() && mesh_.alphas.data()[position] < 1);
    });
  }

  /// Returns the colour that a material multiplies its vertex colours by, if it is to be baked. The
  /// fourth number is the least alpha, which is 1 where alpha is ignored.
  Vec4f vertex_factor(std::int32_t index) const {
    if (index < 0) return {1, 1, 1, 0};
    const Material& material = look_.materials[index];
    const bool tints = material.multiply_colors && !has_base_texture(material);
    const Vec3f color = tints ? material.color : full_white;
    const bool ignores = material.texture_alpha == TextureAlpha::ignore && !mesh_.alphas.empty();
    return {color.x, color.y, color.z, ignores ? 1.0f : 0.0f};
  }

  /// Most programs show either a vertex colour or a material's, so each gets the product. Nothing
  /// changes if a position would need two colours.
  void bake_vertex_colors() {
    if (mesh_.colors.empty()) return;
    constexpr std::int32_t unowned = -2;
    std::vector<std::int32_t> owners(mesh_.colors.size(), unowned);
    bool is_shared = false;
    visit_corners([&](std::int32_t material, std::int32_t position) {
      const std::int32_t other = std::exchange(owners[position], material);
      if (other != unowned && other != material && vertex_factor(other) != vertex_factor(material))
        is_shared = true;
    });
    if (is_shared) return;
    are_colors_baked_ = true;
    copy_into(look_.colors, mesh_.colors);
    copy_into(look_.alphas, mesh_.alphas);
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const Vec4f factor = vertex_factor(owners[i]);
      look_.colors[i] = product_of_lights(look_.colors[i], {factor.x, factor.y, factor.z});
      if (factor.w == 1) look_.alphas[i] = 1;
    }
  }

  void bake_textures(TextureBaker& baker, Material& material, const Use& use) {
    const bool ignores = material.texture_alpha == TextureAlpha::ignore;
    if (ignores) material.maps.erase(TextureSlot::opacity);
    // A reader would take a black Ke beside a map for a placeholder.
    if (material.emissive == Vec3f{}) material.maps.erase(TextureSlot::emissive);
    const bool has_other_alpha = (use.has_alphas && !(ignores && are_colors_baked_)) ||
                                 material.maps.contains(TextureSlot::opacity);
    const bool is_textured = has_base_texture(material);
    const bool frees_color = is_textured && !use.lacks_uvs && !has_statements(material);
    if (frees_color && !material.multiply_colors) material.color = full_white;
    if (!has_statements(material) || material.texture_alpha != TextureAlpha::blend)
      baker.bake_base_color(material, frees_color, has_other_alpha);
    baker.split_metallic_roughness(material);
    if (material.texture_alpha == TextureAlpha::cut_out && has_other_alpha)
      warn_of_note(material, "that it has an alpha cutoff");
    if (material.multiply_colors) settle_product(material, use);
  }

  /// Leaves `multiply_colors` set only where the picture still depends on it.
  void settle_product(Material& material, const Use& use) {
    if (has_base_texture(material)) {
      material.multiply_colors = use.has_colors || material.color != full_white;
      if (use.has_colors && !has_statements(material))
        warn_of_note(material, "that its texture and vertex colours multiply");
    } else if (are_colors_baked_ || mesh_.colors.empty()) {
      // This also has them interpolated in linear light.
      material.multiply_colors = use.has_colors;
      if (use.has_colors) material.color = full_white;
    } else if (material.color != full_white) {
      warn_of_note(material, "that its colour and vertex colours multiply");
    }
  }

  void warn_of_note(const Material& material, std::string_view what) {
    warnings_.add(std::string(what), describe_note(material, what));
  }

  HostMemory memory_;
  const Mesh& mesh_;
  WarningList& warnings_;
  ObjLook look_;
  std::vector<Use> uses_;
  bool are_colors_baked_ = false;
};

}  // namespace

ObjLook make_obj_look(const Context& context, const Mesh& mesh, SideFileWriter* side_files,
                      WarningList& warnings) {
  return LookMaker(context, mesh, warnings).make(side_files);
}

}  // namespace trilume
