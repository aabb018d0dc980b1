#include "io/mesh/assimp/collada/collada_archive.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/asset_finder.h"
#include "io/text/xml_file.h"

namespace trilume {

std::string find_collada_member(const Context& context, const std::filesystem::path& file,
                                ZipReader& archive) {
  const char* manifest = "manifest.xml";
  if (archive.contains(manifest)) {
    const XmlFile listing(context, file / manifest, archive.read(manifest));
    const std::string_view uri = listing.root().child_value();
    std::string name = percent_decoded(uri.substr(0, uri.find('#')));
    if (archive.contains(name)) return name;
  }
  std::vector<std::string_view> names = archive.names();
  std::erase_if(names, [](std::string_view name) {
    return !name.ends_with(".dae") || name.starts_with("__macosx/");
  });
  if (names.size() == 1) return std::string(names[0]);
  throw ParseError(file, 0,
                   fmt::format("the archive has {} and no manifest that chooses one; unpack it",
                               counted(std::ssize(names), "COLLADA document")));
}

void embed_archived_pictures(ZipReader& archive, const std::string& document,
                             ImportedScene& scene) {
  namespace fs = std::filesystem;
  std::multimap<std::string, std::string> by_last_part;
  for (const std::string_view name : archive.names())
    by_last_part.emplace(fs::path(name).filename(), name);
  const auto member_for = [&](const std::string& uri) -> std::string {
    for (std::string name : {percent_decoded(uri), uri}) {
      std::ranges::replace(name, '\\', '/');
      const fs::path path = fs::path(document).parent_path() / name;
      if (archive.contains(path.native())) return path.lexically_normal();
      const std::string last = lower_case(path.filename().native());
      if (by_last_part.count(last) == 1) return by_last_part.find(last)->second;
    }
    return {};
  };
  std::map<std::string, std::int32_t> pictures;
  for (ImportedMaterial& material : scene.materials) {
    for (ImportedTexture& texture : material.textures) {
      const std::string member = texture.picture < 0 ? member_for(texture.name) : "";
      if (member.empty()) continue;
      const auto [known, is_new] =
          pictures.emplace(member, static_cast<std::int32_t>(scene.pictures.size()));
      if (is_new) scene.pictures.push_back(archive.read(member));
      texture.picture = known->second;
    }
  }
}

}  // namespace trilume
