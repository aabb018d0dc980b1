#include "io/file/output_file.h"

#include <random>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

fs::path temporary_name_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".trilume-{:08x}{:08x}.tmp", random(), random());
}

std::string descriptor_path(int file) { return fmt::format("/proc/self/fd/{}", file); }

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(path) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (is_standard_output(path)) {
    name_ = "standard output";
    file_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    file_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT || !path.has_filename()) fail();
    target_ = resolved_path(path);
    open_beside_target();
    if (exists) fchmod(file_, existing.st_mode & 0777);  // not every file system can
  }
  if (file_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (file_ >= 0) close(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::open_beside_target() {
  file_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (file_ >= 0 && access(descriptor_path(file_).c_str(), F_OK) == 0) return;
  if (file_ >= 0) close(file_);
  const fs::path temporary = temporary_name_beside(target_);
  file_ = open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (file_ < 0) fail();
  temporary_ = temporary;
}

std::string OutputFile::extension() const { return lower_case(name_.extension().native()); }

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_, bytes)) fail();
}

void OutputFile::overwrite(Index offset, std::string_view bytes) {
  if (lseek(file_, offset, SEEK_SET) < 0 || !write_all(file_, bytes) ||
      lseek(file_, 0, SEEK_END) < 0)
    fail();
}

void OutputFile::cut(Index bytes) {
  if (ftruncate(file_, bytes) != 0 || lseek(file_, 0, SEEK_END) < 0) fail();
}

void OutputFile::make_partial(std::optional<Index> bytes) {
  if (bytes) cut(*bytes);
  for (fs::path* path : {&name_, &target_}) *path = partial_path(*path);
}

void OutputFile::finish() {
  if (file_ < 0) return;
  if (!is_stream() && temporary_.empty()) {
    const fs::path temporary = temporary_name_beside(target_);
    if (linkat(AT_FDCWD, descriptor_path(file_).c_str(), AT_FDCWD, temporary.c_str(),
               AT_SYMLINK_FOLLOW) != 0) {
      fail();
    }
    temporary_ = temporary;
  }
  // Network file systems report a full disk only now.
  if (close(std::exchange(file_, -1)) != 0) fail();
}

void OutputFile::commit() {
  finish();
  if (!is_stream() && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const std::string cause = errno == ENOENT ? "its folder does not exist" : system_cause();
  throw FileError(name_, "cannot write: " + cause);
}

fs::path resolved_path(const fs::path& path) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int i = 0; i < most_links && fs::is_symlink(target, error); ++i) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path canonical = fs::weakly_canonical(target, error);
  return error ? target : canonical;
}

fs::path partial_path(fs::path path) {
  return path.replace_extension(".partial" + path.extension().native());
}

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (a == "-" || b == "-" || fs::is_other(a, error)) return false;
  return fs::equivalent(a, b, error) || resolved_path(a) == resolved_path(b);
}

}  // namespace trilume
