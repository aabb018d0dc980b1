#include <algorithm>
#include <cstdlib>
#include <map>

#include <sys/mman.h>

#include "core/cpu/host_limits.h"
#include "core/memory_pool.h"

namespace trilume::detail {
namespace {

constexpr std::size_t cache_line_bytes = 64;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

#ifdef __SANITIZE_ADDRESS__
constexpr bool cache_large_blocks = false;  // exact sizes let the sanitizer see every overrun
#else
constexpr bool cache_large_blocks = true;
#endif

bool is_large(std::size_t bytes) { return cache_large_blocks && bytes >= huge_page_bytes; }

std::size_t whole_huge_pages(std::size_t bytes) {
  return (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

/// Touching fresh pages costs more than most kernels do, so large blocks use huge pages and are
/// kept for reuse. Blocks in use and kept blocks together stay within twice the most that was in
/// use, and within the limit.
class CpuPool final : public MemoryPool {
 public:
  explicit CpuPool(std::size_t limit) : MemoryPool(Device::cpu(), limit) {}

 private:
  void* try_allocate(std::size_t bytes) override {
    void* block = nullptr;
    if (!is_large(bytes)) return posix_memalign(&block, cache_line_bytes, bytes) ? nullptr : block;

    const std::size_t size = whole_huge_pages(bytes);
    Cache& cache = cache_.get();
    if (const auto kept = cache.blocks.find(size); kept != cache.blocks.end())
      return cache.take(kept);
    const std::size_t needed = bytes_in_use() + size;
    allowance_ = std::max({allowance_, needed, std::min(2 * needed, limit() / 2)});
    cache.shrink_to(allowance_ - needed);
    if (posix_memalign(&block, huge_page_bytes, size) != 0) return nullptr;
    madvise(block, size, MADV_HUGEPAGE);  // only a hint
    return block;
  }

  void give_back(void* block, std::size_t bytes) noexcept override {
    if (!is_large(bytes) || detached()) {
      std::free(block);
      return;
    }
    try {
      Cache& cache = cache_.get();
      cache.blocks.emplace(whole_huge_pages(bytes), block);
      cache.bytes += whole_huge_pages(bytes);
    } catch (const std::bad_alloc&) {
      std::free(block);
    }
  }

  void trim() noexcept override {
    cache_.get().shrink_to(0);
    allowance_ = 0;
  }

  /// The freed blocks that are kept, by their size.
  struct Cache {
    std::multimap<std::size_t, void*> blocks;
    std::size_t bytes = 0;

    void* take(std::multimap<std::size_t, void*>::iterator kept) {
      bytes -= kept->first;
      return blocks.extract(kept).mapped();
    }
    void shrink_to(std::size_t most_bytes) {
      while (bytes > most_bytes) std::free(take(blocks.begin()));
    }
  };

  PerProcess<Cache> cache_;
  std::size_t allowance_ = 0;
};

}  // namespace

std::shared_ptr<MemoryPool> make_cpu_pool(std::size_t limit) {
  // Linux grants more than it has and then kills the process, so the refusal has to be ours.
  return std::make_shared<CpuPool>(limit != 0 ? limit : host_memory_bytes());
}

}  // namespace trilume::detail
