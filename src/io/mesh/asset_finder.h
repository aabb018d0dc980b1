#pragma once

// The rule for which files a model may name. A model may come from anyone, so it must not be able
// to pull one of the user's other files into an output.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/io/mesh_file.h"

#include "core/warning_list.h"
#include "io/file/input_file.h"
#include "io/mesh/folder_listings.h"

namespace trilume {

/// The result of looking for a file that a model names.
struct Asset {
  /// The file. If it is missing, this is an allowed path where it could have been, or is empty.
  std::filesystem::path path;
  /// Whether there are `bytes`, or `path` is a regular file. Nothing else may be opened, since a
  /// pipe could block.
  bool found = false;
  /// Whether the name leads out of the allowed folders, and no file in them stands in for it.
  bool refused = false;
  /// Whether only its name ties the file to the model, in a folder that other models share or
  /// with another extension.
  bool is_guess = false;
  /// The contents, if it is one of the options' `files`. Its `path` is then only a name.
  std::shared_ptr<const std::string> bytes;
};

/// Opens an asset that was `found`, on disk or in memory. Throws FileError.
InputFile open_asset(const Asset& asset);

/// Finds the MTL files, textures and buffers of one model.
///
/// They may lie in the model's folder, in a sibling of it that is called textures, images or
/// materials, or in a root that the options give, at any depth and after links are resolved.
class AssetFinder {
 public:
  /// Touches no file until it is asked for one.
  explicit AssetFinder(
      const std::filesystem::path& model, const MeshLoadOptions& options = {},
      std::shared_ptr<FolderListings> listings = std::make_shared<FolderListings>());

  /// Makes the finder of a model that is loaded from bytes, which has no folder on disk. `name` is
  /// the model's among the options' `files`.
  static AssetFinder for_bytes(const std::filesystem::path& name, const MeshLoadOptions& options);

  /// The folder from which the model's own names start. A stream's is the working folder, and
  /// that of a model from bytes is the asset root.
  const std::filesystem::path& folder() const { return folder_; }

  /// Whether the model may name this path.
  bool allows(const std::filesystem::path& path);

  /// Finds what `name` means in a file that lies in `from`. Exporters write quotes, backslashes,
  /// URIs and their own machine's folders, so a name is tried in several spellings, and in any
  /// letter case. One that leads nowhere is looked for by its last parts in the allowed folders.
  const Asset& find(const std::filesystem::path& from, std::string_view name);

  /// Finds what a URI means, whose percent escapes are decoded first.
  const Asset& find_uri(std::string_view uri);

  /// Makes a texture of what `find` or `find_uri` gave for `name`, which a `line` of `file` states
  /// (0 for none). It warns, once for each picture, if that is missing, refused or a guess. The
  /// texture of a missing picture has the path where it should be, or else is empty.
  Texture texture(const Asset& asset, std::string_view name, const std::filesystem::path& file,
                  Index line, WarningList& warnings);

  /// Every allowed path that was found, or whose appearing would change a result.
  std::vector<std::filesystem::path> paths_tried() const { return {tried_.begin(), tried_.end()}; }

 private:
  struct Place {
    std::filesystem::path folder;
    /// Whether it is one of the options' roots, and so may hold the files of other models.
    bool is_root = false;
  };

  const std::vector<std::filesystem::path>& own_folders();
  const std::vector<std::filesystem::path>& roots();
  const std::vector<Place>& places();

  const Asset& find_any(const std::filesystem::path& from,
                        const std::vector<std::string>& spellings);
  Asset look_for(const std::filesystem::path& from, const std::vector<std::string>& spellings);
  std::optional<Asset> find_in_memory(const std::filesystem::path& path);
  bool try_file(const std::filesystem::path& path);
  std::optional<Asset> find_in_any_case(const std::filesystem::path& from,
                                        const std::filesystem::path& name);
  std::vector<std::filesystem::path> own_files_with_stem(const std::filesystem::path& top,
                                                         const std::string& stem);
  std::optional<Asset> find_by_name(const std::filesystem::path& name);
  std::optional<Asset> find_in_other_format(const std::filesystem::path& name);

  std::filesystem::path model_;
  std::filesystem::path folder_;
  /// The options' `files`, the model's folder among them, and the copies of those that it named.
  std::map<std::string, std::string_view> in_memory_;
  std::filesystem::path folder_in_memory_;
  std::map<std::filesystem::path, std::shared_ptr<const std::string>> copies_;
  std::shared_ptr<FolderListings> listings_;
  std::vector<std::filesystem::path> given_roots_;
  // These three have their links resolved, and are filled when they are first needed.
  std::vector<std::filesystem::path> own_folders_;
  std::vector<std::filesystem::path> roots_;
  std::vector<Place> places_;

  std::map<std::pair<std::string, std::vector<std::string>>, Asset> known_;
  std::set<std::filesystem::path> tried_;
  /// The textures that a warning already tells of.
  std::set<const Asset*> explained_;
};

/// Whether a name is that of a picture, even one that only other programs can decode.
bool has_picture_extension(const std::filesystem::path& path);

/// Replaces the percent escapes of a URI.
std::string percent_decoded(std::string_view uri);

/// Throws FileError unless the path is empty or a folder.
void require_asset_root(const std::filesystem::path& root);

/// Says why a file was refused, and how to allow it. `kind` is a noun such as "texture".
std::string describe_refusal(std::string_view kind, std::string_view name);

/// Says which file stands in for a name, for an asset that `is_guess`.
std::string describe_guess(std::string_view name, const Asset& asset);

}  // namespace trilume
