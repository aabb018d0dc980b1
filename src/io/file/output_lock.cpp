#include "io/file/output_lock.h"

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/output_file.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_prefix = ".trilume-";
constexpr std::chrono::seconds lease_renewal{5};
constexpr std::chrono::seconds lease_length{60};

/// It tells this program's run from another machine's, whose process could have the same id.
const std::size_t lock_salt = std::random_device()();

std::string first_line_of(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// A process, as it describes itself in its lock file.
struct LockOwner {
  pid_t process = 0;
  /// The time at which it started, which tells it from a later process of the same id.
  std::string start;
  /// The kernel's boot and the namespace within which the id means this process.
  std::string machine;
  std::string host;

  static LockOwner self() {
    std::error_code error;
    utsname names{};
    uname(&names);
    return {getpid(), start_of(getpid()),
            first_line_of("/proc/sys/kernel/random/boot_id") +
                fs::read_symlink("/proc/self/ns/pid", error).native(),
            names.nodename};
  }

  /// Gives "ended" for a process that has ended, and empty text for one that cannot be seen.
  static std::string start_of(pid_t process) {
    if (kill(process, 0) != 0 && errno == ESRCH) return "ended";
    // The state is the first field after the program's name, and the start is the twentieth.
    const std::string line = first_line_of(fmt::format("/proc/{}/stat", process));
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    std::string field;
    for (int i = 0; i < 20 && fields >> field; ++i) {
      if (i == 0 && field == "Z") return "ended";
    }
    return field;
  }

  std::string text() const {
    return fmt::format("{}\n{}\n{}\n{}\n", process, start, machine, host);
  }

  static LockOwner read(int file) {
    std::string text(1024, '\0');
    text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), 0), 0));
    std::istringstream lines(text);
    LockOwner owner;
    (lines >> owner.process).ignore();
    for (std::string* line : {&owner.start, &owner.machine, &owner.host})
      std::getline(lines, *line);
    return owner;
  }

  /// A mark for the names of this process's files. It differs between a parent and its children.
  std::string mark() const {
    return fmt::format("{:016x}",
                       std::hash<std::string>()(std::to_string(process) + start) ^ lock_salt);
  }
};

/// The parts of the name ".trilume-SHARE.TIME.MARK.lock", which for a lease ends in ".lease".
struct LockName {
  std::string share;
  /// The time at which the file was made, and then random digits, which break a tie.
  std::string time;
  std::string mark;
  std::string kind;

  static std::optional<LockName> parse(const fs::path& path) {
    const std::string name = path.filename();
    if (!name.starts_with(lock_prefix)) return std::nullopt;
    std::istringstream parts(name.substr(lock_prefix.size()));
    LockName parsed;
    for (std::string* part : {&parsed.share, &parsed.time, &parsed.mark, &parsed.kind})
      std::getline(parts, *part, '.');
    if (parsed.kind != "lock" && parsed.kind != "lease") return std::nullopt;
    return parsed;
  }

  std::string text() const {
    return fmt::format("{}{}.{}.{}.{}", lock_prefix, share, time, mark, kind);
  }
};

struct flock locked_range() {
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  // The byte lies past the contents, which stay readable where locks are mandatory, as on SMB.
  range.l_start = 1 << 20;
  range.l_len = 1;
  return range;
}

std::chrono::seconds time_of_change(int file) {
  struct stat status{};
  fstat(file, &status);
  return std::chrono::seconds(status.st_mtime);
}

/// Says who holds a lock file and what to do about it, or nothing if its run has ended. `now` is
/// by the file system's clock.
std::optional<std::string> describe_holder(const fs::path& path, const LockName& name,
                                           std::chrono::seconds now) {
  const auto held_if = [](bool is_held, const std::string& text) {
    return is_held ? std::optional(text) : std::nullopt;
  };
  const LockOwner self = LockOwner::self();
  // Closing any descriptor of a file would drop this process's own lock on it.
  if (name.mark == self.mark())
    return held_if(access(path.c_str(), F_OK) == 0, "it is in this process, so wait for it to end");
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open() && (errno == ENOENT || errno == ESTALE)) return std::nullopt;
  const LockOwner owner = LockOwner::read(file.get());
  const std::string holder =
      fmt::format("it is process {} on {}, so wait for it to end, or stop it", owner.process,
                  printable(owner.host));
  if (struct flock range = locked_range();
      name.kind == "lock" && fcntl(file.get(), F_GETLK, &range) == 0)
    return held_if(range.l_type != F_UNLCK, holder);
  if (!owner.start.empty() && owner.machine == self.machine) {
    if (const std::string start = LockOwner::start_of(owner.process); !start.empty())
      return held_if(start == owner.start, holder);
  }
  if (name.kind == "lease" && file.is_open()) {
    return held_if(now - time_of_change(file.get()) < lease_length,
                   holder + "; if it was killed, try again in a minute");
  }
  return fmt::format("its lock cannot be tested from here, so if it has ended, remove {}",
                     printable(path.native()));
}

void renew_lease(const std::stop_token& stop, int file) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, lease_renewal, [&] { return stop.stop_requested(); }))
    futimens(file, nullptr);
}

}  // namespace

OutputLock::OutputLock(const fs::path& folder, std::string_view share, Conflict conflict,
                       const fs::path& culprit) {
  const fs::path own = publish(fs::absolute(folder), share, culprit);
  const std::string own_time = LockName::parse(own).value_or(LockName{}).time;
  const std::chrono::seconds now = time_of_change(file_.get());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  std::error_code error;
  for (fs::directory_iterator entry(own.parent_path(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    const std::optional<LockName> name = LockName::parse(path);
    if (!name || path == own) continue;
    const std::optional<std::string> doing = conflict(name->share);
    if (!doing) continue;
    // When two runs see each other, the later gives way, and the earlier waits for that.
    while (const std::optional<std::string> holder = describe_holder(path, *name, now)) {
      if (name->time < own_time || std::chrono::steady_clock::now() > deadline)
        throw FileError(culprit, fmt::format("another run is {}; {}", *doing, *holder));
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    unlink(path.c_str());
  }
  // In a folder that may be written but not listed, no run can see another.
  if (error && error != std::errc::permission_denied)
    throw FileError(folder, "cannot list the folder: " + system_cause(error.value()));
}

fs::path OutputLock::publish(const fs::path& folder, std::string_view share,
                             const fs::path& culprit) {
  const LockOwner self = LockOwner::self();
  TemporaryName draft(TemporaryName::random_in(folder));
  file_ = FileDescriptor(draft.create(
      [](const char* path) { return open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666); }));
  if (!file_.is_open() || !write_all(file_.get(), self.text())) throw cannot_write(culprit);
  fchmod(file_.get(), 0644);  // Other users' runs must read it, whatever the umask.
  // Closing a descriptor sends the bytes to a network file system's server.
  close(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0));

  struct flock range = locked_range();
  const bool is_locked = fcntl(file_.get(), F_SETLK, &range) == 0;
  const auto time = std::chrono::system_clock::now().time_since_epoch().count();
  const LockName name{std::string(share),
                      fmt::format("{:016x}{:08x}", time, std::random_device()()), self.mark(),
                      is_locked ? "lock" : "lease"};
  name_.emplace(folder / name.text());
  if (name_->create([&](const char* path) { return rename(draft.path().c_str(), path); }) != 0)
    throw cannot_write(culprit);
  draft.release();
  if (!is_locked) renewer_ = std::jthread(renew_lease, file_.get());
  return folder / name.text();
}

}  // namespace trilume
