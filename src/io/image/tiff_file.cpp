#include "io/image/tiff_file.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/text.h"

namespace trilume {

TiffFile::TiffFile(const char* mode, Index size, Transfer transfer, std::size_t most_bytes)
    : transfer_(std::move(transfer)), is_writing_(mode[0] == 'w'), size_(size) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(
      options.get(), static_cast<tmsize_t>(std::min<std::size_t>(most_bytes, TIFF_TMSIZE_T_MAX)));
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, on_read, on_write, on_seek, [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffFile*>(self)->size_; }, nullptr,
      nullptr, options.get()));
}

std::string TiffFile::cause() const {
  if (failure_) std::rethrow_exception(failure_);
  if (is_cut_short_) return "the file is cut short";
  return cause_.empty() ? "its data is damaged" : printable(cause_);
}

void TiffFile::forget() {
  cause_.clear();
  is_cut_short_ = false;
}

tmsize_t TiffFile::transfer(void* bytes, tmsize_t count) noexcept {
  try {
    if (count > 0)
      transfer_(position_ + shift_, {static_cast<char*>(bytes), static_cast<std::size_t>(count)});
    position_ += count;
    return count;
  } catch (...) {
    failure_ = std::current_exception();
    return 0;
  }
}

tmsize_t TiffFile::on_read(thandle_t self, void* bytes, tmsize_t count) {
  auto& file = *static_cast<TiffFile*>(self);
  if (file.is_writing_) return 0;
  const Index left = std::max<Index>(0, file.size_ - file.shift_ - file.position_);
  file.is_cut_short_ |= count > left;
  return file.transfer(bytes, std::min(count, left));
}

tmsize_t TiffFile::on_write(thandle_t self, void* bytes, tmsize_t count) {
  auto& file = *static_cast<TiffFile*>(self);
  const tmsize_t written = file.is_writing_ ? file.transfer(bytes, count) : 0;
  file.size_ = std::max(file.size_, file.position_);
  return written;
}

toff_t TiffFile::on_seek(thandle_t self, toff_t offset, int whence) {
  constexpr toff_t furthest = toff_t{1} << 60;
  auto& file = *static_cast<TiffFile*>(self);
  const toff_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file.position_ : file.size_;
  return file.position_ = static_cast<Index>(std::min(base + offset, furthest));
}

int TiffFile::on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                       va_list values) {
  std::array<char, 200> message{};
  std::vsnprintf(message.data(), message.size(), format, values);
  std::string& cause = static_cast<TiffFile*>(self)->cause_;
  if (cause.empty()) cause = message.data();
  return 1;
}

/// Most warnings are about tags that we do not use. But some codecs only warn of damage, and then
/// make up pixels or leave them unwritten.
int TiffFile::on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                         va_list values) {
  const std::string_view source = module == nullptr ? "" : module;
  const bool is_damage = source == "JPEGLib" || source == "LibJpeg" || source.starts_with("Fax") ||
                         source == "PackBitsDecode" ||
                         std::string_view(format).starts_with("Improper JPEG strip");
  return is_damage ? on_error(tiff, self, module, format, values) : 1;
}

}  // namespace trilume
