#include "io/image/tiff_pages.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"

namespace trilume {
namespace {

/// Returns the rest of the line that follows `key` in a description, or else nothing.
std::string_view text_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == text.npos) return {};
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find('\n'));
}

/// Returns the positive number that follows `key` in a description, or else 0.
template <class T>
T number_after(std::string_view text, std::string_view key) {
  const std::string_view rest = text_after(text, key);
  T number = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), number);
  return number > 0 ? number : 0;
}

/// Returns how many values a shape holds that tifffile wrote as, for example, "[5, 480, 640]".
double values_in_shape(std::string_view description) {
  std::string_view shape = text_after(description, "\"shape\": ");
  shape = shape.substr(0, shape.find(']'));
  double count = number_after<double>(shape, "[");
  for (; shape.find(", ") != shape.npos; shape = text_after(shape, ", "))
    count *= number_after<double>(shape, ", ");
  return count;
}

/// Returns 0 for a unit that is not known. ImageJ takes any text, and escapes the sign for micro.
double seconds_in_unit(std::string_view unit) {
  constexpr std::pair<std::string_view, double> starts[] = {
      {"s", 1},     {"ms", 1e-3},    {"milli", 1e-3}, {"us", 1e-6}, {"\\u00b5s", 1e-6},
      {"µs", 1e-6}, {"micro", 1e-6}, {"min", 60},     {"h", 3600}};
  const std::string name = lower_case(unit);
  for (const auto& [start, seconds] : starts) {
    if (name.starts_with(start)) return seconds;
  }
  return name.empty() ? 1 : 0;
}

}  // namespace

void fail_in_tiff(const TiffFile& file, const Decoding& how) {
  how.fail("cannot decode the TIFF: " + file.cause());
}

// The mode turns off memory mapping, and libtiff's cutting of large strips into small ones.
TiffPages::TiffPages(Index size, TiffFile::Transfer read, const Decoding& how)
    : how_(how), file_("rmc", size, std::move(read), how.memory.limit()) {
  // libtiff passes over a tag that is cut off, even a palette.
  if (file_.get() == nullptr || file_.is_cut_short()) fail_in_tiff(file_, how_);
  pass_leading_extras();
  width_ = file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  height_ = file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  require_image_size(how_.name, width_, height_);
  read_description();
}

bool TiffPages::read_directory() {
  if (TIFFLastDirectory(file_.get()) != 0) return false;
  file_.forget();
  if (TIFFReadDirectory(file_.get()) == 0 || file_.is_cut_short())
    how_.fail(fmt::format("cannot read what follows page {}: {}", index_, file_.cause()));
  return true;
}

bool TiffPages::is_marked_as_extra() const {
  const auto kind = file_.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE);
  return trusts_marks_ && (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

void TiffPages::pass_leading_extras() {
  while (is_marked_as_extra()) {
    std::uint16_t count = 0;
    const std::uint64_t* offsets = nullptr;
    if (TIFFGetField(file_.get(), TIFFTAG_SUBIFD, &count, &offsets) != 0)
      how_.fail(
          "this is a camera's raw file, or another TIFF with only a preview at its top level");
    if (read_directory()) continue;
    trusts_marks_ = false;
    if (TIFFSetDirectory(file_.get(), 0) == 0) fail_in_tiff(file_, how_);
  }
}

void TiffPages::read_description() {
  const std::string_view text = file_.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  constexpr std::array<std::string_view, 3> axes[] = {{"\nchannels=", " SizeC=\"", "channel"},
                                                      {"\nslices=", " SizeZ=\"", "slice"},
                                                      {"\nframes=", " SizeT=\"", "time"}};
  const bool is_imagej = text.starts_with("ImageJ=");
  const int samples = file_.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  for (const auto& [imagej_key, ome_key, noun] : axes) {
    const auto count = number_after<Index>(text, is_imagej ? imagej_key : ome_key);
    if (count > (noun == "channel" ? samples : 1)) axes_.push_back(counted(count, noun));
  }
  if (is_imagej) {
    stated_count_ = number_after<Index>(text, "\nimages=");
    read_interval(text);
  }
  count_raw_pages(text);
}

void TiffPages::read_interval(std::string_view description) {
  const double seconds = number_after<double>(description, "\nfinterval=") *
                         seconds_in_unit(text_after(description, "\ntunit="));
  if (seconds >= 1e-6 && seconds <= 1e6 && axes_.size() <= 1) interval_ = seconds;
}

void TiffPages::count_raw_pages(std::string_view description) {
  if (TIFFLastDirectory(file_.get()) == 0 || TIFFIsTiled(file_.get()) != 0 ||
      file_.tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE)
    return;
  const int samples = file_.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  const bool is_planar = file_.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  raw_page_bytes_ = TIFFVStripSize(file_.get(), height_) * (is_planar ? samples : 1);
  // tifffile can store a stack as ImageJ does. No file has more pages than bytes.
  if (description.find("\"truncated\": true") == description.npos) return;
  const double count = values_in_shape(description) / width_ / height_ / samples;
  stated_count_ = static_cast<Index>(std::fmin(count, static_cast<double>(file_.size())));
}

bool TiffPages::advance() {
  if (raw_page_bytes_ > 0) {
    if (index_ + 1 >= stated_count_) return false;
    if (++index_ > file_.size() / raw_page_bytes_) how_.fail("the file is cut short");
    file_.shift_reads(index_ * raw_page_bytes_);
    return true;
  }
  while (read_directory()) {
    if (is_marked_as_extra()) continue;
    const auto width = file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const auto height = file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    if (width == width_ || width > (width_ + 1) / 2 || height > (height_ + 1) / 2) {
      ++index_;
      return true;
    }
    if (!std::exchange(has_warned_, true))
      how_.warn(fmt::format("a page of {}x{} is passed over as a preview", width, height));
  }
  if (index_ + 1 < stated_count_) {
    how_.fail(fmt::format("it ends after {}, but its description states {}",
                          counted(index_ + 1, "page"), stated_count_));
  }
  return false;
}

double TiffPages::progress() const {
  const auto start = static_cast<double>(TIFFGetStrileOffset(file_.get(), 0));
  return (start + static_cast<double>(index_ * raw_page_bytes_)) /
         static_cast<double>(file_.size());
}

void TiffPages::warn_of_axes() const {
  if (axes_.size() < 2) return;
  how_.warn(fmt::format("its pages run through {}, and each page is taken as a frame",
                        fmt::join(axes_, " and ")));
}

DecodedImage decode_tiff(std::string_view bytes, const Decoding& how) {
  const auto read = [&](Index offset, std::span<char> part) {
    bytes.copy(part.data(), part.size(), offset);
  };
  TiffPages pages(std::ssize(bytes), read, how);
  DecodedImage image = pages.read();
  Index count = 1;
  while (pages.advance()) ++count;
  if (count > 1) {
    how.fail(fmt::format("this is a stack of {}, which is read as a video, not as one picture",
                         counted(count, "page")));
  }
  return image;
}

}  // namespace trilume
