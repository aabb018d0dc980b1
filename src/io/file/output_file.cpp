#include "io/file/output_file.h"

#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/temporary_name.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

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
}

void OutputFile::open_beside_target() {
  file_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (file_ >= 0 && access(descriptor_path(file_).c_str(), F_OK) == 0) return;
  if (file_ >= 0) close(file_);
  temporary_ = std::make_unique<TemporaryName>(TemporaryName::random_in(target_.parent_path()));
  file_ = temporary_->create(
      [](const char* path) { return open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666); });
  if (file_ < 0) fail();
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
  // The file lies beside a link's target, and the link's extension gives its format.
  std::error_code error;
  whole_name_ =
      fs::is_symlink(name_, error) ? fs::path(target_).replace_extension(name_.extension()) : name_;
  take_next_partial_name();
}

void OutputFile::take_next_partial_name() {
  std::error_code error;
  do {
    name_ = partial_path(whole_name_, ++partial_number_);
    target_.replace_filename(name_.filename());
  } while (fs::exists(fs::symlink_status(target_, error)));
}

void OutputFile::finish() {
  if (file_ < 0) return;
  if (!is_stream() && !temporary_) {
    auto name = std::make_unique<TemporaryName>(TemporaryName::random_in(target_.parent_path()));
    const std::string unnamed = descriptor_path(file_);
    const auto give_name = [&](const char* path) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    };
    if (name->create(give_name) != 0) fail();
    temporary_ = std::move(name);
  }
  // Network file systems report a full disk only now, and the file then lacks some of its bytes.
  if (close(std::exchange(file_, -1)) != 0) {
    const std::unique_ptr<TemporaryName> discarded = std::move(temporary_);
    fail();
  }
}

void OutputFile::commit() {
  finish();
  if (is_stream()) return;
  if (!is_pending()) throw FileError(name_, "cannot write: it has been committed, or has failed");
  if (partial_number_ == 0) {
    if (rename(temporary_->path().c_str(), target_.c_str()) != 0) fail();
  } else {
    while (!rename_without_replacing(temporary_->path(), target_))
      errno == EEXIST ? take_next_partial_name() : fail();
  }
  temporary_->release();
}

bool OutputFile::is_pending() const {
  return file_ >= 0 || (temporary_ && !temporary_->is_released());
}

void OutputFile::fail() const { throw cannot_write(name_); }

FileError cannot_write(const fs::path& name) {
  const std::string cause = errno == ENOENT ? "its folder does not exist" : system_cause();
  return {name, "cannot write: " + cause};
}

bool rename_without_replacing(const fs::path& from, const fs::path& to) {
  // A hard link is atomic on NFS too, which lacks RENAME_NOREPLACE.
  if (link(from.c_str(), to.c_str()) == 0) return unlink(from.c_str()) == 0;
  struct stat status{};
  if (errno != EEXIST && lstat(to.c_str(), &status) != 0)
    return rename(from.c_str(), to.c_str()) == 0;  // FAT has no hard links.
  errno = EEXIST;
  return false;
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

fs::path partial_path(fs::path path, int number) {
  const std::string count = number == 1 ? "" : fmt::format("-{}", number);
  return path.replace_extension(".partial" + count + path.extension().native());
}

fs::path whole_path(const fs::path& partial) {
  constexpr std::string_view numbered = ".partial-";
  const std::string mark = partial.stem().extension();
  const auto number =
      mark.starts_with(numbered) ? std::strtol(&mark[numbered.size()], nullptr, 10) : 1;
  fs::path whole = partial;
  whole.replace_filename(partial.stem().stem().native() + partial.extension().native());
  return partial_path(whole, static_cast<int>(number)) == partial ? whole : fs::path();
}

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (a == "-" || b == "-" || fs::is_other(a, error)) return false;
  return fs::equivalent(a, b, error) || resolved_path(a) == resolved_path(b);
}

}  // namespace trilume
