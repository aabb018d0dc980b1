#include "io/file/input_file.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

namespace trilume {

constexpr Index copy_block_bytes = 1 << 20;

/// Collects bytes in memory, and in a temporary file once they are too many.
class InputFile::Spool {
 public:
  explicit Spool(std::filesystem::path name) : name_(std::move(name)) {}

  void append(std::string_view more) {
    constexpr std::size_t most_in_memory = std::size_t{2} << 20;
    constexpr std::size_t most_without_folder = std::size_t{64} << 20;
    bytes += more;
    size += std::ssize(more);
    if (!file.is_open() && bytes.size() <= most_in_memory) return;
    if (!file.is_open()) open_temporary_file();
    if (!file.is_open() && bytes.size() <= most_without_folder) return;
    if (!file.is_open() || !write_all(file.get(), bytes)) fail();
    bytes.clear();
  }

  void append_stream(int stream) {
    std::string block(copy_block_bytes, '\0');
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
    if (file.is_open()) unlink(path.c_str());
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

InputFile InputFile::spooled(const std::filesystem::path& name,
                             FunctionRef<std::string()> read_some) {
  Spool spool(name);
  for (std::string more; !(more = read_some()).empty();) spool.append(more);
  InputFile file(name, {});
  file.take(std::move(spool));
  return file;
}

void InputFile::take(Spool spool) {
  file_ = std::move(spool.file);
  bytes_ = file_.is_open() ? std::string() : std::move(spool.bytes);
  start_ = 0;
  size_ = spool.size;
}

void InputFile::read(Index offset, std::span<char> bytes) const {
  offset += start_;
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

void InputFile::convert_utf16() {
  if (size_ % 2 != 0) throw ParseError(name_, 0, "the UTF-16 text ends within a character");
  iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw FileError(name_, "cannot convert UTF-16: " + system_cause());
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  Spool spool(name_);
  for (Index offset = 0; offset < size_;) {
    std::string block = read_up_to(offset, copy_block_bytes);
    std::string text(2 * block.size(), '\0');
    char* in = block.data();
    char* out = text.data();
    std::size_t in_left = block.size();
    std::size_t out_left = text.size();
    // iconv stops before a character that the block cuts, and the next block starts there.
    // A surrogate that lacks its partner becomes U+FFFD.
    while (iconv(converter.get(), &in, &in_left, &out, &out_left) == SIZE_MAX &&
           (errno == EILSEQ || in == block.data())) {
      out = std::copy_n("\xEF\xBF\xBD", 3, out);
      out_left -= 3;
      in += 2;
      in_left -= 2;
    }
    spool.append({text.data(), out});
    offset += in - block.data();
  }
  take(std::move(spool));
}

InputFile as_text(InputFile file) {
  const std::string mark = file.read_up_to(0, 2);
  if (mark == "\xFE\xFF" || mark == "\xFF\xFE") file.convert_utf16();
  if (file.read_up_to(0, 3) == "\xEF\xBB\xBF") {
    file.start_ += 3;
    file.size_ -= 3;
  }
  return file;
}

}  // namespace trilume
