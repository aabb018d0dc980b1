#pragma once

#include "io/image/image_reader.h"
#include "io/image/tiff_file.h"

namespace trilume {

/// Decodes the page that the file is at, in its own type, and throws as the decoders do.
DecodedImage read_tiff_page(TiffFile& file, const Decoding& how);

/// Throws a ParseError with libtiff's cause.
[[noreturn]] void fail_in_tiff(const TiffFile& file, const Decoding& how);

/// Steps through the pages of a TIFF that are pictures in their own right, and passes over masks,
/// thumbnails and the levels of a pyramid. It throws as the decoders do. `how` must outlive it.
class TiffPages {
 public:
  /// Starts at the first such page.
  TiffPages(Index size, TiffFile::Transfer read, const Decoding& how);

  DecodedImage read() { return read_tiff_page(file_, how_); }
  /// Goes to the next page, or returns false if there is none.
  bool advance();
  /// The fraction of the file that lies before the page's pixels.
  double progress() const;

  /// The seconds from page to page, if the file states them.
  std::optional<double> interval() const { return interval_; }
  /// Warns if the pages run through several axes, such as channels and times.
  void warn_of_axes() const;

 private:
  bool read_directory();
  bool is_marked_as_extra() const;
  void pass_leading_extras();
  void read_description();
  void read_interval(std::string_view description);
  void count_raw_pages(std::string_view description);

  const Decoding& how_;
  TiffFile file_;
  std::uint32_t width_ = 0;
  std::uint32_t height_ = 0;
  /// This is false in a file that marks all its pages as extras.
  bool trusts_marks_ = true;
  bool has_warned_ = false;
  Index index_ = 0;
  /// What the first page's description states.
  Index stated_count_ = 0;
  std::optional<double> interval_;
  std::vector<std::string> axes_;
  /// ImageJ gives a large stack only one directory, and stores the pages back to back. This is then
  /// the size of each, and otherwise 0.
  Index raw_page_bytes_ = 0;
};

}  // namespace trilume
