// A small file keeps neither a GPU nor many cores busy: its time goes in waiting between steps. So
// workers, each with a context and a stream of its own, load the small files that come next.

#include "io/mesh/mesh_batch.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "trilume/core/error.h"

#include "core/context_state.h"
#include "core/host_memory.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_small_file = 16 << 20;
constexpr int most_gpu_workers = 8;
/// The workers share an eighth of a context's limit, so a tight one gets none.
constexpr std::size_t shares_per_worker = 8;
constexpr std::size_t least_limit_per_worker = std::size_t{512} << 20;

/// What all the loads of a batch share.
struct BatchLoading {
  const MeshLoadOptions& options;
  Widening widening;
  /// Whether every file is to give a mesh.
  bool flattens = false;
  std::shared_ptr<FolderListings> listings = std::make_shared<FolderListings>();
};

LoadedFile try_to_load(Context& context, const fs::path& path, const BatchLoading& loading) {
  LoadedFile result;
  const auto keep = [&](const WarningCallback&, const std::string& text) {
    result.warnings.push_back(text);
  };
  try {
    const CallbackFilter kept(context.state().on_warning, keep);
    const MeshLoadOptions& options = loading.options;
    FileContents contents =
        load_contents(context, path, options, loading.listings, loading.widening);
    if (loading.flattens) {
      contents = as_mesh(context, std::move(contents), path,
                         options.precision.value_or(MeshPrecision::survey));
    }
    result.contents = std::move(contents);
    context.synchronize();
  } catch (...) {
    result.error = std::current_exception();
  }
  return result;
}

/// Throws the errors that are no fault of one file.
void stop_if_fatal(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const Cancelled&) {
    throw;
  } catch (const DeviceError&) {
    throw;
  } catch (const std::exception&) {
    return;
  }
}

bool is_out_of_memory(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const OutOfMemory&) {
    return true;
  } catch (const std::exception&) {
    return false;
  }
  return false;
}

class Prefetcher {
 public:
  Prefetcher(const std::vector<fs::path>& paths, const BatchLoading& loading)
      : paths_(paths), loading_(loading) {}
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() {
    {
      const std::scoped_lock lock(mutex_);
      next_ = std::ssize(paths_);
    }
    has_room_.notify_all();
  }

  void start(const Context& parent, int workers) {
    most_ahead_ = 2 * Index{workers};
    for (int i = 0; i < workers; ++i)
      contexts_.push_back(make_worker_context(parent, 1, shares_per_worker * workers));
    for (Context& context : contexts_) threads_.emplace_back([&] { work(context); });
  }

  /// Returns the next file's contents, in a worker's memory, or nothing when it is left for the
  /// caller to load.
  std::optional<LoadedFile> take() {
    if (threads_.empty()) return std::nullopt;
    std::unique_lock lock(mutex_);
    has_result_.wait(lock, [&] { return results_.contains(taken_); });
    std::optional<LoadedFile> result = std::move(results_.extract(taken_++).mapped());
    has_room_.notify_one();
    return result;
  }

 private:
  void work(Context& context) {
    std::unique_lock lock(mutex_);
    while (true) {
      has_room_.wait(lock,
                     [&] { return next_ == std::ssize(paths_) || next_ < taken_ + most_ahead_; });
      if (next_ == std::ssize(paths_)) return;
      const Index index = next_++;
      lock.unlock();
      std::error_code error;
      std::optional<LoadedFile> result;
      if (paths_[index] != "-" && fs::file_size(paths_[index], error) <= largest_small_file) {
        result = try_to_load(context, paths_[index], loading_);
        // It may yet fit in the whole limit.
        if (is_out_of_memory(result->error)) result.reset();
      }
      lock.lock();
      results_.emplace(index, std::move(result));
      if (index == taken_) has_result_.notify_one();
    }
  }

  const std::vector<fs::path>& paths_;
  const BatchLoading& loading_;
  Index most_ahead_ = 0;
  std::vector<Context> contexts_;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_result_;
  Index next_ = 0;
  Index taken_ = 0;
  std::map<Index, std::optional<LoadedFile>> results_;
  /// The threads come last, so that they are joined before what they use is destroyed.
  std::vector<std::jthread> threads_;
};

int count_workers(const Context& context, std::size_t files) {
  const int threads = std::min(context.threads(), available_threads());
  const std::size_t useful =
      context.device().is_cuda() ? std::min(threads, most_gpu_workers) : threads;
  const std::size_t workers =
      std::min({useful, files / 2, HostMemory(context).limit() / least_limit_per_worker});
  return workers < 2 ? 0 : static_cast<int>(workers);
}

/// Moves a worker's arrays into the context's own memory, whose frees follow the context's stream.
void adopt(Context& context, LoadedFile& loaded) {
  const FileContents original = std::exchange(loaded.contents, {});
  try {
    std::visit([&](const auto& held) { loaded.contents = to_device(context, held); }, original);
  } catch (const OutOfMemory&) {
    loaded.error = std::current_exception();
  }
  context.synchronize();
}

void load_batch(Context& context, const std::vector<fs::path>& paths,
                const std::function<void(LoadedFile)>& take, const BatchLoading& loading) {
  Prefetcher prefetcher(paths, loading);
  prefetcher.start(context, count_workers(context, paths.size()));
  for (Index index = 0; index < std::ssize(paths); ++index) {
    std::optional<LoadedFile> loaded = prefetcher.take();
    if (loaded) {
      adopt(context, *loaded);
    } else {
      loaded = try_to_load(context, paths[index], loading);
    }
    stop_if_fatal(loaded->error);
    loaded->index = index;
    take(std::move(*loaded));
    context.report_progress("files",
                            static_cast<double>(index + 1) / static_cast<double>(paths.size()));
  }
}

}  // namespace

void load_files(Context& context, const std::vector<fs::path>& paths,
                const std::function<void(LoadedFile)>& take, const MeshLoadOptions& options,
                Widening widening) {
  load_batch(context, paths, take, {options, widening});
}

void load_meshes(Context& context, const std::vector<fs::path>& paths,
                 const std::function<void(LoadedMesh)>& take, const MeshLoadOptions& options) {
  const auto take_mesh = [&](LoadedFile file) {
    take({file.index, std::get<Mesh>(std::move(file.contents)), file.error,
          std::move(file.warnings)});
  };
  load_batch(context, paths, take_mesh, {options, Widening::always, /*flattens=*/true});
}

void load_models(Context& context, const std::vector<fs::path>& paths,
                 const std::function<void(LoadedModel)>& take, const MeshLoadOptions& options) {
  const auto take_model = [&](LoadedFile file) {
    take({file.index, file.error ? Model{} : as_model(std::move(file.contents)), file.error,
          std::move(file.warnings)});
  };
  load_files(context, paths, take_model, options, Widening::always);
}

}  // namespace trilume
