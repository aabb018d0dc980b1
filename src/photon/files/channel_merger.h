#pragma once

#include <string>
#include <vector>

#include "photon/files/row_file.h"

namespace trilume::photon {

/// Joins the rows of channel files. An event that several shards share becomes one, exactly: a
/// channel's charges are whole multiples of a power of two.
class ChannelMerger {
 public:
  ChannelMerger(Context& context, RowFile& output);

  /// Takes the bytes of each shard in turn, in pieces of any size. A malformed row is left out,
  /// because its shard's checksum will refuse it.
  void add(std::string_view bytes);
  void finish();

 private:
  struct Row {
    std::int32_t event, channel;
    double time, charge;
    std::int64_t count;
    std::uint32_t flags;
    std::int32_t readout;
  };

  void add_row(const Row& row);
  void combine();
  void end_event();
  void flush();

  Context host_;
  RowFile& output_;
  std::string unread_;
  /// The rows of the last event. The first `ordered_` are sorted, and a later shard's follow them.
  std::vector<Row> event_;
  std::size_t ordered_ = 0;
  std::vector<Row> finished_;
};

}  // namespace trilume::photon
