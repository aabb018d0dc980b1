#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "io/mesh/side_file_writer.h"
#include "io/mesh/texture_pixels.h"

namespace trilume {

/// Makes pictures that hold what a file's format has no way to say about a material.
/// The new pictures become side files. One that cannot be read leaves its material as it is.
class TextureBaker {
 public:
  TextureBaker(HostMemory memory, SideFileWriter& side_files)
      : memory_(std::move(memory)), side_files_(side_files) {}

  /// Bakes the alpha mode into the base colour's texture. With `tints`, the colour goes there too.
  /// A cut-out stays as it is if `has_other_alpha`, because the cutoff applies to the product.
  void bake_base_color(Material& material, bool tints, bool has_other_alpha);

  /// Returns a picture that shows all of the material's colour and opacity by itself, or nothing if
  /// one cannot be read. `mask` is an opacity map that has the mapping of `texture`.
  std::optional<Texture> self_contained(const Material& material, const Texture& texture,
                                        const std::optional<Texture>& mask);

  /// Splits glTF's metallic-roughness texture into two grey ones, and bakes their factors in.
  void split_metallic_roughness(Material& material);

 private:
  using Picture = std::pair<std::shared_ptr<const std::string>, std::filesystem::path>;
  /// One channel of a new picture: a function of the old one's red, green, blue or alpha.
  struct Channel {
    int source;
    std::array<std::uint8_t, 256> values;
    /// Another picture to read in its place, which is stretched to the old one's size.
    std::optional<Picture> other;

    auto operator<=>(const Channel&) const = default;
  };

  static Channel channel(int source, FunctionRef<std::uint8_t(float)> function);
  static std::vector<Channel> tinted_channels(Vec3f tint);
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
