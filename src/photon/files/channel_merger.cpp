#include "photon/files/channel_merger.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace trilume::photon {
namespace {

template <class Row>
auto place_of(const Row& row) {
  return std::pair(row.readout, row.channel);
}

}  // namespace

ChannelMerger::ChannelMerger(Context& context, RowFile& output)
    : host_({.threads = context.threads()}), output_(output) {}

void ChannelMerger::add(std::string_view bytes) {
  const RowLayout& layout = output_.layout();
  const bool is_text = layout.format == RecordFormat::csv;
  const auto record_size = static_cast<std::size_t>(record_bytes(layout.fields_of(Channels{})));
  unread_ += bytes;
  std::string_view rest = unread_;
  while (true) {
    // Without a line end, `npos + 1` makes the size 0.
    const std::size_t size = is_text ? rest.find('\n') + 1 : record_size;
    if (size == 0 || size > rest.size()) break;
    const char* at = rest.data();
    const char* end = at + size;
    rest.remove_prefix(size);
    const auto take = [&](auto& field) {
      if (!is_text) {
        std::memcpy(&field, std::exchange(at, at + sizeof(field)), sizeof(field));
        return true;
      }
      const auto [next, error] = std::from_chars(at, end, field);
      at = std::min(next + 1, end);
      return error == std::errc{};
    };
    Row row{};
    if (take(row.event) && take(row.channel) && take(row.time) && take(row.charge) &&
        take(row.count) && take(row.flags) && (!layout.has_readouts || take(row.readout)))
      add_row(row);
  }
  unread_.erase(0, unread_.size() - rest.size());
}

void ChannelMerger::add_row(const Row& row) {
  if (!event_.empty() && row.event != event_.back().event) end_event();
  if (event_.size() > ordered_ && place_of(row) <= place_of(event_.back())) combine();
  event_.push_back(row);
}

void ChannelMerger::combine() {
  std::ranges::inplace_merge(event_, event_.begin() + static_cast<std::ptrdiff_t>(ordered_), {},
                             place_of<Row>);
  ordered_ = 0;
  for (const Row row : event_) {
    if (ordered_ == 0 || place_of(row) != place_of(event_[ordered_ - 1])) {
      event_[ordered_++] = row;
      continue;
    }
    Row& sum = event_[ordered_ - 1];
    if (row.count > 0) sum.time = sum.count > 0 ? std::min(sum.time, row.time) : row.time;
    sum.charge += row.charge;
    sum.count = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum.count) + row.count);
    sum.flags |= row.flags;
  }
  event_.resize(ordered_);
}

void ChannelMerger::end_event() {
  constexpr std::size_t rows_to_write = 1 << 18;
  combine();
  finished_.insert(finished_.end(), event_.begin(), event_.end());
  event_.clear();
  ordered_ = 0;
  if (finished_.size() >= rows_to_write) flush();
}

void ChannelMerger::flush() {
  const auto column = [&]<class Field>(Field Row::* field) {
    Buffer<Field> values(host_, std::ssize(finished_));
    std::ranges::transform(finished_, values.data(), field);
    return values;
  };
  output_.write(host_, Channels{column(&Row::event), column(&Row::readout), column(&Row::channel),
                                column(&Row::time), column(&Row::charge), column(&Row::count),
                                column(&Row::flags)});
  finished_.clear();
}

void ChannelMerger::finish() {
  end_event();
  flush();
}

}  // namespace trilume::photon
