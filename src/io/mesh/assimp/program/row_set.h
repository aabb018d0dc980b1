#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace trilume {

/// Numbers distinct rows of one width in the order of their coming, by open addressing.
class RowSet {
 public:
  explicit RowSet(std::size_t most_rows)
      : slots_(std::bit_ceil(most_rows + most_rows / 2 + 1), -1) {}

  /// Returns the row's number, which is `size() - 1` if it is new. -0 equals 0.
  std::int32_t insert(std::span<float> row) {
    std::uint64_t hash = 0;
    for (float& value : row) {
      value += 0.0f;
      hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint32_t>(value)) * 0x9E3779B97F4A7C15;
    }
    for (std::size_t slot = hash >> 32;; ++slot) {
      std::int32_t& number = slots_[slot & (slots_.size() - 1)];
      if (number < 0) {
        values_.insert(values_.end(), row.begin(), row.end());
        return number = size_++;
      }
      if (std::memcmp(&values_[number * row.size()], row.data(), row.size_bytes()) == 0)
        return number;
    }
  }

  std::int32_t size() const { return size_; }

 private:
  std::vector<std::int32_t> slots_;
  std::vector<float> values_;
  std::int32_t size_ = 0;
};

}  // namespace trilume
