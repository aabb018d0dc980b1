#include "io/image/image_reader.h"

namespace trilume {

int exif_orientation(std::string_view tiff) {
  if (tiff.starts_with(exif_prefix)) tiff.remove_prefix(exif_prefix.size());
  const bool big_endian = tiff.starts_with("MM");
  const auto number = [&](std::size_t offset, int size) {
    std::size_t value = 0;
    for (int i = 0; i < size && offset + size <= tiff.size(); ++i) {
      value =
          value << 8 | static_cast<unsigned char>(tiff[offset + (big_endian ? i : size - 1 - i)]);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x112;
  constexpr std::size_t long_type = 4;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t value = number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

}  // namespace trilume
