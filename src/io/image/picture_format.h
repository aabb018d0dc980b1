#pragma once

// Tells a picture's format from its first bytes.

#include <cstdint>
#include <optional>
#include <string_view>

namespace trilume {

enum class PictureFormat : std::uint8_t { png, jpeg, pnm, webp, tiff, bmp, exr, hdr, tga };

/// How many of a file's first bytes the functions here need.
constexpr int picture_signature_bytes = 32;

/// The formats that are read, in words.
constexpr std::string_view picture_format_names =
    "PNG, JPEG, WebP, TIFF, BMP, TGA, EXR, HDR, PGM or PPM";

/// Returns nothing unless the format is one that is read.
std::optional<PictureFormat> picture_format(std::string_view start);

inline bool is_picture(std::string_view start) { return picture_format(start).has_value(); }
inline bool is_png(std::string_view start) { return picture_format(start) == PictureFormat::png; }
inline bool is_jpeg(std::string_view start) { return picture_format(start) == PictureFormat::jpeg; }
inline bool is_webp(std::string_view start) { return picture_format(start) == PictureFormat::webp; }
inline bool is_tiff(std::string_view start) { return picture_format(start) == PictureFormat::tiff; }
bool is_animated_webp(std::string_view start);

/// Returns the name of a format that is known but not read, such as "KTX2", or else nothing.
std::string_view unread_picture_format(std::string_view start);

/// Returns the usual extension, without a dot.
std::string_view extension_of(PictureFormat format);

}  // namespace trilume
