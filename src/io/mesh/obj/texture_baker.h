#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "io/mesh/side_file_writer.h"
#include "io/mesh/texture_pixels.h"

namespace trilume {

/// Changes the materials of an OBJ file so that its pictures hold what MTL has no statement for.
/// The new pictures become side files. One that cannot be read leaves its material as it is.
class TextureBaker {
 public:
  TextureBaker(HostMemory memory, SideFileWriter& side_files)
      : memory_(std::move(memory)), side_files_(side_files) {}

  /// Bakes the alpha mode into the base colour's texture. With `tints`, the colour goes there too.
  /// A cut-out stays as it is if `has_other_alpha`, because the cutoff applies to the product.
  void bake_base_color(Material& material, bool tints, bool has_other_alpha);

  /// Splits glTF's metallic-roughness texture into two grey ones, and bakes their factors in.
  void split_metallic_roughness(Material& material);

 private:
  /// One channel of a new picture: a function of the old one's red, green, blue or alpha.
  struct Channel {
    int source;
    std::array<std::uint8_t, 256> values;

    auto operator<=>(const Channel&) const = default;
  };
  using Picture = std::pair<std::shared_ptr<const std::string>, std::filesystem::path>;

  static Channel channel(int source, FunctionRef<std::uint8_t(float)> function);
  /// Returns null for a picture that cannot be read.
  const DecodedImage* pixels_of(const Texture& texture);
  bool uses_alpha(const Texture& texture);
  std::optional<Texture> remapped(const Texture& texture, const std::vector<Channel>& channels);

  HostMemory memory_;
  SideFileWriter& side_files_;
  /// Only the last picture stays decoded.
  Picture last_picture_;
  std::optional<DecodedImage> last_pixels_;
  std::map<Picture, bool> uses_alpha_;
  std::map<std::pair<Picture, std::vector<Channel>>, std::filesystem::path> made_;
};

}  // namespace trilume
