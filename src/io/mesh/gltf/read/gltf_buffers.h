#pragma once

#include <deque>
#include <map>
#include <optional>

#include "io/mesh/asset_finder.h"
#include "io/mesh/gltf/read/gltf_document.h"

namespace trilume {

/// Gives the bytes of a file's buffer views. A buffer is opened, and a compressed view is decoded,
/// when it is first needed. The bytes last as long as this does.
class GltfBuffers {
 public:
  GltfBuffers(GltfDocument& document, AssetFinder& assets);

  GltfBytes view(std::int32_t index);
  /// Returns the view that an object names as its `bufferView`.
  GltfBytes view_of(const GltfValue& object);

 private:
  GltfBytes range_of(const GltfValue& view);
  GltfBytes buffer(std::int32_t index);
  GltfBytes open_buffer(std::int32_t index);
  GltfBytes open_file(const GltfValue& uri);
  GltfBytes decompress(const GltfValue& view, const GltfValue& compression);
  GltfBytes keep(std::string bytes);

  GltfDocument& document_;
  AssetFinder& assets_;
  std::deque<InputFile> files_;
  std::map<std::filesystem::path, GltfBytes> opened_;
  std::map<std::int32_t, GltfBytes> buffers_;
  std::map<std::int32_t, GltfBytes> views_;
};

bool is_data_uri(std::string_view uri);
/// Returns nothing unless the URI holds base64.
std::optional<std::string> decode_data_uri(std::string_view uri);

}  // namespace trilume
