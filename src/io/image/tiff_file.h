#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <tiffio.h>

#include "trilume/core/portable.h"

namespace trilume {

/// A libtiff handle on bytes that we provide. It keeps libtiff's messages, which are never printed.
class TiffFile {
 public:
  /// Reads or writes all of `bytes` at an offset. It may throw.
  using Transfer = std::function<void(Index offset, std::span<char> bytes)>;

  /// `mode` is that of `TIFFOpen`. libtiff may allocate no block larger than `most_bytes`.
  TiffFile(const char* mode, Index size, Transfer transfer, std::size_t most_bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// The handle, which is null if the file could not be opened.
  TIFF* get() const { return tiff_.get(); }
  Index size() const { return size_; }

  /// Returns a tag of the current page that holds one value, or else `otherwise`.
  template <class T>
  T tag(ttag_t number, T otherwise = {}) const {
    TIFFGetField(get(), number, &otherwise);
    return otherwise;
  }

  /// Makes every later read take its bytes from this much further on.
  void shift_reads(Index bytes) { shift_ = bytes; }

  /// Whether libtiff has reported an error, or pixels that it made up, since the last `forget`.
  bool has_failed() const { return !cause_.empty(); }
  /// Whether a read has gone past the end of the file since the last `forget`.
  bool is_cut_short() const { return is_cut_short_; }
  /// Returns why a call failed, or throws what `transfer` threw.
  std::string cause() const;
  void forget();

 private:
  tmsize_t transfer(void* bytes, tmsize_t count) noexcept;
  static tmsize_t on_read(thandle_t self, void* bytes, tmsize_t count);
  static tmsize_t on_write(thandle_t self, void* bytes, tmsize_t count);
  static toff_t on_seek(thandle_t self, toff_t offset, int whence);
  static int on_error(TIFF*, void* self, const char* module, const char* format, va_list values);
  static int on_warning(TIFF*, void* self, const char* module, const char* format, va_list values);

  Transfer transfer_;
  bool is_writing_;
  Index size_;
  Index position_ = 0;
  Index shift_ = 0;
  bool is_cut_short_ = false;
  std::string cause_;
  std::exception_ptr failure_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace trilume
