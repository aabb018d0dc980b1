#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace trilume {

constexpr const char* usual_asset_folders[] = {"textures", "Textures",  "images",
                                               "Images",   "materials", "Materials"};

/// Whether a folder is called textures, images or materials, in any letter case.
bool is_asset_folder_name(const std::filesystem::path& name);

/// What searches by name have seen of some folders. The models of a batch share one, so that a
/// folder is not listed again for each. Any thread may use it.
class FolderListings {
 public:
  /// Returns the folders in `parent` that are called textures, images or materials.
  std::set<std::filesystem::path> asset_folders(const std::filesystem::path& parent);

  /// Returns the entries of a folder that have this name in any letter case.
  std::vector<std::filesystem::path> entries_named(const std::filesystem::path& folder,
                                                   const std::string& name);

  /// Returns the files below a folder that have this stem in any letter case.
  std::vector<std::filesystem::path> files_with_stem(const std::filesystem::path& top,
                                                     const std::string& stem);

  /// Whether there is a model below a folder. Tables of points do not count.
  bool holds_a_model(const std::filesystem::path& top);

 private:
  /// Paths by their names, or by their stems, in lower case.
  using Listing = std::multimap<std::string, std::filesystem::path>;
  using Listings = std::map<std::filesystem::path, Listing>;

  /// The caller holds the mutex.
  const Listing& listing_of(Listings& listings, const std::filesystem::path& folder,
                            Listing (*list)(const std::filesystem::path&));
  std::vector<std::filesystem::path> look_up(Listings& listings,
                                             const std::filesystem::path& folder,
                                             Listing (*list)(const std::filesystem::path&),
                                             const std::string& name);
  /// Counts a listing that is about to be kept, and forgets the others if there are too many.
  void make_room(std::size_t entries);

  std::mutex mutex_;
  std::map<std::filesystem::path, std::set<std::filesystem::path>> asset_folders_;
  Listings folders_;
  Listings trees_;
  std::size_t entries_ = 0;
};

}  // namespace trilume
