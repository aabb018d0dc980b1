#include "video/byte_stream.h"

#include <algorithm>
#include <vector>

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

namespace trilume::video {

StopSignal::StopSignal() : event_(eventfd(0, EFD_CLOEXEC)) {
  if (!event_.is_open()) throw Error("cannot start reading: " + system_cause());
}

void StopSignal::raise() const { eventfd_write(event_.get(), 1); }

void StopSignal::wait_for(std::span<pollfd> events) const {
  std::vector<pollfd> all(events.begin(), events.end());
  all.push_back({event_.get(), POLLIN, 0});
  while (poll(all.data(), all.size(), -1) < 0) {
    if (errno != EINTR) throw Error("cannot wait for input: " + system_cause());
  }
  if (all.back().revents != 0) throw Cancelled("the reader has been closed");
  std::copy_n(all.begin(), events.size(), events.begin());
}

ByteStream::ByteStream(const std::filesystem::path& path, const StopSignal& stop)
    : name_(path == "-" ? "standard input" : path),
      stop_(stop),
      // Without O_NONBLOCK, a named pipe would wait here for its writer.
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!file_.is_open() || fstat(file_.get(), &status) != 0)
    throw FileError(name_, "cannot open: " + system_cause());
  if (S_ISCHR(status.st_mode))
    throw FileError(name_, "this is a device, not a file; pipe a camera in through ffmpeg");
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

double ByteStream::progress() const {
  return size_ > 0 ? static_cast<double>(received_) / static_cast<double>(size_) : 0;
}

std::string_view ByteStream::peek(std::size_t count) {
  while (peeked_.size() < count) {
    std::string more(count - peeked_.size(), '\0');
    more.resize(receive(more));
    if (more.empty()) break;
    peeked_ += more;
  }
  return std::string_view(peeked_).substr(0, count);
}

std::size_t ByteStream::read(std::span<char> bytes) {
  std::size_t filled = peeked_.copy(bytes.data(), bytes.size());
  peeked_.erase(0, filled);
  for (std::size_t count = 1; count > 0 && filled < bytes.size(); filled += count)
    count = receive(bytes.subspan(filled));
  return filled;
}

std::string ByteStream::read_some() {
  if (peeked_.empty()) {
    peeked_.resize(1 << 16);
    peeked_.resize(receive(peeked_));
  }
  return std::exchange(peeked_, {});
}

std::size_t ByteStream::receive(std::span<char> bytes) {
  while (true) {
    pollfd event{file_.get(), POLLIN, 0};
    stop_.wait_for({&event, 1});
    const ssize_t count = ::read(file_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      received_ += count;
      return count;
    }
    if (errno != EINTR && errno != EAGAIN) throw FileError(name_, "cannot read: " + system_cause());
  }
}

}  // namespace trilume::video
