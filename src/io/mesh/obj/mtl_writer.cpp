
#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/obj/mtl.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\t'; }, '_');
  if (text.ends_with('\\')) text.back() = '_';
  return text;
}

std::string as_name(std::string_view wanted) {
  std::string name = on_one_line(std::string(trimmed(wanted)));
  if (name_in(name) != name) std::ranges::replace(name, '#', '_');
  return name.empty() ? "_" : name;
}

void warn_if_changed(const Context& context, std::string_view wanted, std::string_view written) {
  if (wanted == written) return;
  context.warn(fmt::format("OBJ cannot hold the name {}, so it is written as {}", excerpt(wanted),
                           excerpt(written)));
}

/// Returns the material's own lines, with the files that they name found from `folder`, and with
/// its colour, opacity and texture wherever a program has changed them.
std::string format_statements(const Context& context, const Material& material,
                              const fs::path& folder) {
  Material stated{.statements = material.statements};
  apply_statements(stated);
  const bool new_color = stated.color != material.color;
  const bool new_opacity = stated.opacity != material.opacity;
  bool has_texture = false;
  std::string text;
  for (const std::string& line : material.statements) {
    const MtlStatement statement = split_statement(line);
    const std::string& keyword = statement.keyword;
    if (keyword == "newmtl" || (keyword == "kd" && new_color) ||
        ((keyword == "d" || keyword == "tr") && new_opacity) ||
        (keyword == "map_kd" && material.texture.empty())) {
      continue;
    }
    std::string written = line;
    if (const std::string_view picture = stated_texture(statement); !picture.empty()) {
      has_texture = has_texture || keyword == "map_kd";
      const fs::path path =
          keyword == "map_kd" ? material.texture : locate(material.library.parent_path(), picture);
      written.replace(picture.data() - line.data(), std::string::npos,
                      writable_path(context, path, folder));
    }
    text += on_one_line(written) + '\n';
  }
  const Vec3f color = material.color;
  if (new_color || text.empty()) text += fmt::format("Kd {} {} {}\n", color.x, color.y, color.z);
  if (new_opacity) text += fmt::format("d {}\n", material.opacity);
  if (!has_texture && !material.texture.empty()) {
    text += fmt::format("map_Kd {}\n", writable_path(context, material.texture, folder));
  }
  return text;
}

}  // namespace

std::vector<std::string> writable_names(const Context& context,
                                        const std::vector<std::string>& names) {
  std::unordered_set<std::string> taken;
  std::vector<std::string> result;
  for (const std::string& wanted : names) {
    std::string name = as_name(wanted);
    while (!taken.insert(name).second) name += fmt::format("_{}", result.size());
    warn_if_changed(context, wanted, name);
    result.push_back(std::move(name));
  }
  return result;
}

std::string writable_path(const Context& context, const fs::path& path, const fs::path& folder) {
  std::error_code error;
  const fs::path from =
      fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder, error), error);
  const fs::path to =
      fs::weakly_canonical(fs::absolute(path, error).parent_path(), error) / path.filename();
  const std::string wanted = (error ? path : to.lexically_proximate(from)).native();
  std::string written = as_name(wanted);
  warn_if_changed(context, wanted, written);
  return written;
}

bool has_definition(const Material& material) {
  const Material blank;
  return material.defined || material.color != blank.color || material.opacity != blank.opacity ||
         !material.texture.empty() || material.embedded_texture;
}

std::string format_library(const Context& context, const std::vector<Material>& materials,
                           const std::vector<std::string>& names, const fs::path& folder) {
  std::string text;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    if (!has_definition(materials[i])) continue;
    text += fmt::format("{}newmtl {}\n{}", text.empty() ? "" : "\n", names[i],
                        format_statements(context, materials[i], folder));
  }
  return text;
}

}  // namespace trilume
