#include "io/mesh/folder_listings.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "io/mesh/mesh_formats.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// A folder may hold a whole data set, and each of its models may lack a texture, so a search by
/// name lists no more entries than this.
constexpr std::size_t most_listed_entries = 10'000;

/// Appends a folder's entries, and returns false once there are too many.
bool list_folder(const fs::path& folder, std::vector<fs::directory_entry>& entries) {
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    if (entries.size() == most_listed_entries) return false;
    entries.push_back(*next);
  }
  return true;
}

std::multimap<std::string, fs::path> entries_in(const fs::path& folder) {
  std::multimap<std::string, fs::path> by_name;
  std::vector<fs::directory_entry> entries;
  if (!list_folder(folder, entries)) return by_name;
  for (const fs::directory_entry& entry : entries)
    by_name.emplace(lower_case(entry.path().filename().native()), entry.path());
  return by_name;
}

/// Lists the files below a folder by stem, breadth first, and passes over hidden folders and links
/// to folders. Only whole levels are kept, so the result does not depend on the order of entries.
std::multimap<std::string, fs::path> files_below(const fs::path& top) {
  std::multimap<std::string, fs::path> files;
  std::vector<fs::directory_entry> entries;
  for (std::vector<fs::path> level{top}; !level.empty();) {
    const std::size_t first = entries.size();
    for (const fs::path& folder : std::exchange(level, {})) {
      if (!list_folder(folder, entries)) return files;
    }
    for (std::size_t i = first; i < entries.size(); ++i) {
      std::error_code error;
      const std::string name = entries[i].path().filename();
      if (entries[i].is_symlink(error) || !entries[i].is_directory(error)) {
        files.emplace(lower_case(entries[i].path().stem().native()), entries[i].path());
      } else if (!name.starts_with('.')) {
        level.push_back(entries[i].path());
      }
    }
  }
  return files;
}

/// Returns the folders in `parent` that are called textures, images or materials.
std::set<fs::path> asset_folders_in(const fs::path& parent) {
  std::vector<fs::directory_entry> entries;
  if (!list_folder(parent, entries)) {
    entries.clear();
    for (const char* name : usual_asset_folders) {
      std::error_code error;
      entries.emplace_back(parent / name, error);
    }
  }
  std::set<fs::path> folders;
  for (const fs::directory_entry& entry : entries) {
    std::error_code error;
    if (is_asset_folder_name(entry.path().filename()) && !entry.is_symlink(error) &&
        entry.is_directory(error)) {
      folders.insert(entry.path());
    }
  }
  return folders;
}

}  // namespace

bool is_asset_folder_name(const fs::path& name) {
  const std::string lower = lower_case(name.native());
  return lower == "textures" || lower == "images" || lower == "materials";
}

std::set<fs::path> FolderListings::asset_folders(const fs::path& parent) {
  const std::scoped_lock lock(mutex_);
  if (!asset_folders_.contains(parent)) {
    make_room(0);
    asset_folders_.emplace(parent, asset_folders_in(parent));
  }
  return asset_folders_.at(parent);
}

std::vector<fs::path> FolderListings::entries_named(const fs::path& folder,
                                                    const std::string& name) {
  return look_up(folders_, folder, entries_in, name);
}

std::vector<fs::path> FolderListings::files_with_stem(const fs::path& top,
                                                      const std::string& stem) {
  return look_up(trees_, top, files_below, stem);
}

bool FolderListings::holds_a_model(const fs::path& top) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(listing_of(trees_, top, files_below), [](const auto& entry) {
    return !is_point_list(format_from_extension(entry.second).value_or(MeshFormat::csv));
  });
}

const FolderListings::Listing& FolderListings::listing_of(Listings& listings,
                                                          const fs::path& folder,
                                                          Listing (*list)(const fs::path&)) {
  if (!listings.contains(folder)) {
    Listing listing = list(folder);
    make_room(listing.size());
    listings.emplace(folder, std::move(listing));
  }
  return listings.at(folder);
}

std::vector<fs::path> FolderListings::look_up(Listings& listings, const fs::path& folder,
                                              Listing (*list)(const fs::path&),
                                              const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const Listing& listing = listing_of(listings, folder, list);
  std::vector<fs::path> paths;
  for (auto [next, end] = listing.equal_range(lower_case(name)); next != end; ++next)
    paths.push_back(next->second);
  return paths;
}

void FolderListings::make_room(std::size_t entries) {
  if (entries_ > 8 * most_listed_entries) {
    asset_folders_.clear();
    folders_.clear();
    trees_.clear();
    entries_ = 0;
  }
  entries_ += 1 + entries;
}

}  // namespace trilume
