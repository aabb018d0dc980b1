#include "io/input_file.h"

#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

#include "core/host_limits.h"
#include "core/text.h"

namespace trilume {
namespace {

std::string read_to_end(int file, const std::filesystem::path& name) {
  constexpr std::size_t step = 1 << 16;
  // A growing string can take three times its length.
  const std::size_t limit = host_memory_bytes() / 4;
  std::string bytes;
  for (std::size_t size = 0;;) {
    bytes.resize(size + step);
    const ssize_t count = ::read(file, &bytes[size], step);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw FileError(name, "cannot read: " + system_cause());
    size += count;
    if (size > limit) {
      throw FileError(name, "a stream must fit in " + describe_bytes(limit) +
                                " of memory; save it to a file first");
    }
    if (count > 0) continue;
    bytes.resize(size);
    return bytes;
  }
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80U >> trailing | code >> (6 * trailing));
  while (trailing-- > 0) text += static_cast<char>(0x80 | (code >> (6 * trailing) & 0x3F));
}

/// A surrogate with no partner becomes U+FFFD.
std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t i) -> char32_t {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    return high << 8 | static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    char32_t code = unit(i);
    if (code >> 10 == 0x36 && i + 2 < bytes.size() && unit(i + 2) >> 10 == 0x37) {
      i += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(i) & 0x3FF));
    }
    append_utf8(text, code >> 11 == 0x1B ? 0xFFFD : code);
  }
  return text;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path) {
  if (path == "-") {
    name_ = "standard input";
    hold(read_to_end(STDIN_FILENO, name_));
    return;
  }
  file_ = FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file_.is_open() || fstat(file_.get(), &status) != 0) {
    throw FileError(name_, "cannot open: " + system_cause());
  }
  if (S_ISDIR(status.st_mode)) throw FileError(name_, "this is a folder, not a file");
  size_ = status.st_size;
  if (!S_ISREG(status.st_mode)) hold(read_to_end(file_.get(), name_));
}

void InputFile::hold(std::string bytes) {
  bytes_ = std::move(bytes);
  size_ = std::ssize(bytes_);
  file_ = FileDescriptor();
}

void InputFile::read(Index offset, std::span<char> bytes) const {
  if (!file_.is_open()) {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.data());
    return;
  }
  while (!bytes.empty()) {
    const ssize_t count = pread(file_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw FileError(name_, "cannot read: " + system_cause());
    if (count == 0) throw FileError(name_, "the file became shorter while it was being read");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::string InputFile::read_up_to(Index offset, Index count) const {
  offset = std::min(offset, size_);
  std::string bytes(std::min(count, size_ - offset), '\0');
  read(offset, bytes);
  return bytes;
}

void InputFile::decode_utf16() {
  const std::string mark = read_up_to(0, 2);
  const bool big_endian = mark == "\xFE\xFF";
  if (!big_endian && mark != "\xFF\xFE") return;
  if (size_ % 2 != 0) throw ParseError(name_, 0, "the UTF-16 text ends within a character");
  hold(utf16_to_utf8(read_up_to(2, size_), big_endian));
}

}  // namespace trilume
