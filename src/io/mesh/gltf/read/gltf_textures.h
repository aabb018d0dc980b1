#pragma once

#include <map>

#include "trilume/mesh/material.h"

#include "io/mesh/gltf/read/gltf_buffers.h"

namespace trilume {

/// Makes textures of materials' references to them. Each picture is found or read once.
class GltfTextureReader {
 public:
  GltfTextureReader(GltfDocument& document, GltfBuffers& buffers, AssetFinder& assets)
      : document_(document), buffers_(buffers), assets_(assets) {}

  /// `material` is a name for warnings. The texture's bytes are empty until `read_pictures`.
  Texture read(const GltfValue& info, const std::string& material);
  /// Reads the pictures that lie in buffers, in parallel.
  void read_pictures();

 private:
  struct Picture {
    std::shared_ptr<const std::string> bytes;
    /// What the search for its file gave, if it has one.
    const Asset* asset = nullptr;
    std::string_view uri;
    std::string name;

    bool exists() const { return bytes || (asset != nullptr && asset->found); }
  };

  const Picture& choose_picture(const GltfValue& texture, const std::string& material);
  const Picture& picture_of(const GltfValue& holder);
  Picture find_picture(const GltfValue& image);

  GltfDocument& document_;
  GltfBuffers& buffers_;
  AssetFinder& assets_;
  /// The keys are the images' places in the JSON.
  std::map<std::string, Picture> pictures_;
  std::map<std::int32_t, std::shared_ptr<std::string>> bytes_of_view_;
};

}  // namespace trilume
