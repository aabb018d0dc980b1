#include "io/image/picture_format.h"

#include <algorithm>
#include <array>

#include "io/image/byte_cursor.h"

namespace trilume {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view start, std::size_t offset, std::string_view signature) {
  return start.size() >= offset && start.substr(offset).starts_with(signature);
}

bool is_one_of(std::uint32_t value, std::initializer_list<std::uint32_t> all) {
  return std::ranges::count(all, value) > 0;
}

bool has_pnm_header(std::string_view start) {
  return start.size() > 2 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' &&
         " \t\r\n#"sv.find(start[2]) != std::string_view::npos;
}

bool has_tiff_header(std::string_view start) {
  return start.starts_with("II*\0"sv) || start.starts_with("MM\0*"sv) ||
         start.starts_with("II+\0"sv) || start.starts_with("MM\0+"sv);
}

/// Two letters could start any file, so the size of the header must be a known one too.
bool has_bmp_header(std::string_view start) {
  return start.starts_with("BM") && start.size() >= 18 &&
         is_one_of(little_endian(start.substr(14, 4)), {12, 40, 52, 56, 64, 108, 124});
}

/// TGA has no signature, so every field of its header must make sense.
bool has_tga_header(std::string_view start) {
  if (start.size() < 18) return false;
  const auto field = [&](int offset, int size) {
    return little_endian(start.substr(offset, size));
  };
  const bool is_indexed = is_one_of(field(2, 1), {1, 9});
  const bool has_map = field(1, 1) == 1 && is_one_of(field(7, 1), {15, 16, 24, 32});
  const bool lacks_map = field(1, 1) == 0 && is_one_of(field(7, 1), {0, 8, 15, 16, 24, 32});
  const bool has_colors =
      is_one_of(field(2, 1), {2, 10})
          ? is_one_of(field(16, 1), {15, 16, 24, 32})
          : is_one_of(field(2, 1), {1, 3, 9, 11}) && is_one_of(field(16, 1), {8, 16});
  return has_colors && (has_map || (lacks_map && !is_indexed)) && field(12, 2) > 0 &&
         field(14, 2) > 0 && field(17, 1) < 64;
}

}  // namespace

std::optional<PictureFormat> picture_format(std::string_view start) {
  using enum PictureFormat;
  if (start.starts_with("\x89PNG")) return png;
  if (start.starts_with("\xFF\xD8")) return jpeg;
  if (start.starts_with("RIFF") && has_at(start, 8, "WEBP")) return webp;
  if (start.starts_with("v/1\x01")) return exr;
  if (start.starts_with("#?RADIANCE") || start.starts_with("#?RGBE")) return hdr;
  if (has_pnm_header(start)) return pnm;
  if (has_tiff_header(start)) return tiff;
  if (has_bmp_header(start)) return bmp;
  if (has_tga_header(start)) return tga;
  return std::nullopt;
}

bool is_animated_webp(std::string_view start) {
  constexpr std::size_t flags = 20;
  constexpr int animation_bit = 2;
  return is_webp(start) && has_at(start, 12, "VP8X") && start.size() > flags &&
         (start[flags] & animation_bit) != 0;
}

std::string_view unread_picture_format(std::string_view start) {
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view name;
  };
  constexpr Signature signatures[] = {{0, "\xABKTX 20", "KTX2"},
                                      {0, "\xABKTX 11", "KTX"},
                                      {0, "DDS ", "DDS"},
                                      {0, "GIF8", "GIF"},
                                      {0, "8BPS", "Photoshop (PSD)"},
                                      {0, "\xFF\x0A", "JPEG XL"},
                                      {4, "JXL ", "JPEG XL"},
                                      {4, "jP  ", "JPEG 2000"},
                                      {0, "\xFF\x4F\xFF\x51", "JPEG 2000"},
                                      {4, "ftypavi", "AVIF"},
                                      {4, "ftyphei", "HEIC"},
                                      {4, "ftypmif1", "HEIF"}};
  for (const auto& [offset, bytes, name] : signatures) {
    if (has_at(start, offset, bytes)) return name;
  }
  return {};
}

std::string_view extension_of(PictureFormat format) {
  constexpr std::array extensions{"png", "jpg", "pnm", "webp", "tif", "bmp", "exr", "hdr", "tga"};
  return extensions[static_cast<std::size_t>(format)];
}

}  // namespace trilume
