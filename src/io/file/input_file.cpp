#include "io/file/input_file.h"

#include <algorithm>
#include <cstdlib>

#include <fcntl.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

namespace trilume {
namespace {

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80U >> trailing | code >> (6 * trailing));
  while (trailing-- > 0) text += static_cast<char>(0x80 | (code >> (6 * trailing) & 0x3F));
}

char32_t utf16_unit(std::string_view bytes, std::size_t i, bool big_endian) {
  const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
  return high << 8 | static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
}

bool starts_pair(char32_t unit) { return unit >> 10 == 0x36; }

/// A surrogate with no partner becomes U+FFFD.
std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    char32_t code = utf16_unit(bytes, i, big_endian);
    if (starts_pair(code) && i + 3 < bytes.size() &&
        utf16_unit(bytes, i + 2, big_endian) >> 10 == 0x37) {
      i += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (utf16_unit(bytes, i, big_endian) & 0x3FF));
    }
    append_utf8(text, code >> 11 == 0x1B ? 0xFFFD : code);
  }
  return text;
}

constexpr Index decode_block_bytes = 1 << 20;

}  // namespace

class InputFile::Spool {
 public:
  explicit Spool(std::filesystem::path name) : name_(std::move(name)) {}

  void append(std::string_view more) {
    constexpr std::size_t most_in_memory = std::size_t{64} << 20;
    bytes += more;
    size += std::ssize(more);
    if (!file.is_open() && bytes.size() <= most_in_memory) return;
    if (!file.is_open()) open_temporary_file();
    if (!write_all(file, bytes)) fail();
    bytes.clear();
  }

  void append_stream(int stream) {
    std::string block(decode_block_bytes, '\0');
    for (ssize_t count = -1; count != 0;) {
      count = ::read(stream, block.data(), block.size());
      if (count < 0 && errno != EINTR) throw FileError(name_, "cannot read: " + system_cause());
      if (count > 0) append({block.data(), static_cast<std::size_t>(count)});
    }
  }

  FileDescriptor file;
  std::string bytes;
  Index size = 0;

 private:
  void open_temporary_file() {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "trilume-XXXXXX";
    if (!error) file = FileDescriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file.is_open()) fail();
    unlink(path.c_str());
  }

  [[noreturn]] void fail() const {
    throw FileError(name_,
                    "cannot keep a copy in the temporary folder (TMPDIR): " + system_cause());
  }

  std::filesystem::path name_;
};

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path) {
  if (path != "-") {
    file_ = FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file_.is_open() || fstat(file_.get(), &status) != 0) {
      throw FileError(name_, "cannot open: " + system_cause());
    }
    if (S_ISDIR(status.st_mode)) throw FileError(name_, "this is a folder, not a file");
    if (S_ISCHR(status.st_mode) && isatty(file_.get()) == 0)
      throw FileError(name_, "this is a device, not a file");
    size_ = status.st_size;
    if (S_ISREG(status.st_mode)) return;
  }
  Spool spool(name_);
  spool.append_stream(path == "-" ? STDIN_FILENO : file_.get());
  take(std::move(spool));
}

void InputFile::take(Spool spool) {
  file_ = std::move(spool.file);
  bytes_ = file_.is_open() ? std::string() : std::move(spool.bytes);
  size_ = spool.size;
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
  Spool spool(name_);
  for (Index offset = 2; offset < size_;) {
    std::string block = read_up_to(offset, decode_block_bytes);
    if (starts_pair(utf16_unit(block, block.size() - 2, big_endian)))
      block += read_up_to(offset + std::ssize(block), 2);
    spool.append(utf16_to_utf8(block, big_endian));
    offset += std::ssize(block);
  }
  take(std::move(spool));
}

}  // namespace trilume
