#include "io/mesh/asset_finder.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <utility>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/output_file.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Whether a path from a model's folder stays in that, or in a sibling that holds its assets.
bool is_beside_model(const fs::path& path) {
  if (*path.begin() != "..") return true;
  const auto sibling = std::next(path.begin());
  return sibling != path.end() && is_asset_folder_name(*sibling);
}

/// Resolves every link in the path of a folder. The result is empty when there is no such folder.
fs::path real_folder(const fs::path& folder) {
  std::error_code error;
  return fs::canonical(folder.empty() ? "." : folder, error);
}

bool is_stream_name(const fs::path& path) {
  std::error_code error;
  return path == "-" || path == "/dev/stdin" ||
         (path.native().starts_with("/dev/") && fs::is_other(path, error));
}

/// Turns backslashes into slashes, and a file: URI into its path.
std::string as_posix_path(std::string name) {
  std::ranges::replace(name, '\\', '/');
  for (const std::string_view scheme : {"file://localhost", "file://", "file:"}) {
    if (lower_case(name).starts_with(scheme)) return percent_decoded(name.substr(scheme.size()));
  }
  return name;
}

fs::path path_in_archive(const std::string& name) {
  return fs::path(as_posix_path(name)).lexically_normal().relative_path();
}

/// Whether a path starts with a drive's letter or a URI's scheme.
bool is_on_another_machine(std::string_view path) {
  const std::size_t slash = path.find('/');
  return slash != std::string_view::npos && slash > 0 && path[slash - 1] == ':';
}

/// Returns the last few parts of a path, longest first, as in "b/c/d.png", "c/d.png" and "d.png".
std::vector<fs::path> tails_of(const fs::path& path) {
  constexpr std::size_t most_parts = 6;
  std::vector<fs::path> tails;
  for (fs::path rest = path; rest.has_filename() && rest.filename() != ".." &&
                             rest.filename() != "." && tails.size() < most_parts;
       rest = rest.parent_path()) {
    tails.push_back(tails.empty() ? rest.filename() : rest.filename() / tails.back());
  }
  std::ranges::reverse(tails);
  return tails;
}

/// Counts the last parts that two paths share in any letter case. Each counts more in the same
/// case.
int likeness(fs::path a, fs::path b) {
  constexpr int per_part = 1000;
  int score = 0;
  for (; a.has_filename() && lower_case(a.filename().native()) == lower_case(b.filename().native());
       a = a.parent_path(), b = b.parent_path()) {
    score += per_part + (a.filename() == b.filename() ? 1 : 0);
  }
  return score;
}

/// Returns the path that ends most like `name`. It is empty if there are none or several, of which
/// any could be the wrong one.
fs::path best_match(const std::vector<fs::path>& paths, const fs::path& name) {
  fs::path best;
  int best_score = 0;
  for (const fs::path& path : paths) {
    if (path == name) return path;
    const int score = likeness(path, name);
    if (score >= best_score) best = score > best_score ? path : "";
    best_score = std::max(best_score, score);
  }
  return best;
}

/// The system would cut a name at a NUL, and so open another file than the one that was checked.
bool is_file_name(const std::string& text) {
  return !text.empty() && text.size() < PATH_MAX && text.find('\0') == std::string::npos;
}

}  // namespace

AssetFinder::AssetFinder(const fs::path& model, const MeshLoadOptions& options,
                         std::shared_ptr<FolderListings> listings)
    : model_(model),
      folder_(model.empty()           ? options.asset_root
              : is_stream_name(model) ? ""
                                      : model.parent_path()),
      in_memory_(options.files),
      listings_(std::move(listings)),
      given_roots_{options.asset_root, options.batch_folder} {}

AssetFinder AssetFinder::for_bytes(const fs::path& name, const MeshLoadOptions& options) {
  AssetFinder finder({}, options);
  // If none of the files lies in the folder of `name`, their names start from the model.
  const fs::path folder = path_in_archive(name).parent_path();
  const auto is_there = [&](const auto& file) {
    return file.first.find(folder.filename().native()) != std::string::npos &&
           lies_in(path_in_archive(file.first), folder);
  };
  if (std::ranges::any_of(options.files, is_there)) finder.folder_in_memory_ = folder;
  return finder;
}

const std::vector<fs::path>& AssetFinder::own_folders() {
  if (!own_folders_.empty() || model_.empty()) return own_folders_;
  own_folders_ = {real_folder(folder())};
  // A model that is itself a link also belongs to the folder in which it really lies.
  std::error_code error;
  if (!is_stream_name(model_) && fs::is_symlink(model_, error))
    own_folders_.push_back(fs::canonical(model_, error).parent_path());
  std::erase(own_folders_, fs::path());
  return own_folders_;
}

const std::vector<fs::path>& AssetFinder::roots() {
  for (const fs::path& given : std::exchange(given_roots_, {})) {
    if (!given.empty()) roots_.push_back(real_folder(given));
  }
  std::erase(roots_, fs::path());
  return roots_;
}

const std::vector<AssetFinder::Place>& AssetFinder::places() {
  if (!places_.empty()) return places_;
  for (const fs::path& own : own_folders()) {
    places_.push_back({own});
    for (const fs::path& parent : {own, own.parent_path()}) {
      for (const fs::path& folder : listings_->asset_folders(parent)) places_.push_back({folder});
    }
  }
  for (const fs::path& root : roots()) places_.push_back({root, true});
  return places_;
}

bool AssetFinder::allows(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  // Nothing can be read there. Its ".." may follow a folder that is missing, and then hide a link.
  if (error) real = resolved_path(resolved_path(path).lexically_normal());
  const auto holds = [&](const fs::path& folder) { return lies_in(real, folder); };
  const auto sibling_holds = [&](const fs::path& own) {
    const fs::path parent = own.parent_path();
    const auto [end, sibling] = std::ranges::mismatch(parent, real);
    return end == parent.end() && sibling != real.end() && is_asset_folder_name(*sibling) &&
           std::next(sibling) != real.end();
  };
  return std::ranges::any_of(own_folders(), holds) ||
         std::ranges::any_of(own_folders(), sibling_holds) || std::ranges::any_of(roots(), holds);
}

const Asset& AssetFinder::find(const fs::path& from, std::string_view name) {
  if (name.size() > 2 && name.front() == '"' && name.back() == '"')
    name = name.substr(1, name.size() - 2);
  const std::string text(name);
  return find_any(from, {as_posix_path(text), text, as_posix_path(percent_decoded(text))});
}

const Asset& AssetFinder::find_uri(std::string_view uri) {
  const std::string text(uri);
  const bool has_scheme = lower_case(uri.substr(0, 5)) == "file:";
  const std::string path = as_posix_path(has_scheme ? text : percent_decoded(text));
  // Some exporters escape nothing, and some write a blank as a plus sign.
  std::string with_blanks = path;
  std::ranges::replace(with_blanks, '+', ' ');
  return find_any(folder(), {path, text, with_blanks});
}

const Asset& AssetFinder::find_any(const fs::path& from,
                                   const std::vector<std::string>& spellings) {
  const auto [entry, is_new] = known_.try_emplace({from.native(), spellings});
  if (is_new) entry->second = look_for(from, spellings);
  return entry->second;
}

/// The first spelling is the usual one.
Asset AssetFinder::look_for(const fs::path& from, const std::vector<std::string>& spellings) {
  if (!is_file_name(spellings[0])) return {};
  std::vector<std::string> names;
  std::ranges::copy_if(spellings, std::back_inserter(names), is_file_name);
  for (const std::string& name : names) {
    if (const std::optional<Asset> given = find_in_memory(from / name)) return *given;
  }
  for (const std::string& name : names) {
    if (try_file(from / name)) return {from / name, true};
  }
  for (const std::string& name : names) {
    if (const std::optional<Asset> alike = find_in_any_case(from, name)) return *alike;
  }
  const auto outside = std::ranges::find_if(names, [&](const std::string& name) {
    return is_on_another_machine(name) || !allows(from / name);
  });
  const fs::path name = outside == names.end() ? names[0] : *outside;
  const fs::path beside = from / name.filename();
  if (try_file(beside)) return {beside, true};
  if (const std::optional<Asset> namesake = find_by_name(name)) return *namesake;
  if (const std::optional<Asset> converted = find_in_other_format(name)) return *converted;
  if (outside == names.end()) return {*tried_.insert(from / name).first};
  return {.path = name.has_filename() && allows(beside) ? *tried_.insert(beside).first : "",
          .refused = true};
}

/// An archive may hold many models whose files have the same names. So a file in another folder is
/// taken only by its exact path.
std::optional<Asset> AssetFinder::find_in_memory(const fs::path& path) {
  const fs::path wanted = path.lexically_normal();
  const std::string filename = lower_case(path.filename().native());
  std::vector<fs::path> paths;
  std::vector<std::string_view> contents;
  for (const auto& [name, bytes] : in_memory_) {
    if (lower_case(name.substr(name.find_last_of("/\\") + 1)) != filename) continue;
    const fs::path from_model = path_in_archive(name).lexically_proximate(folder_in_memory_);
    fs::path own = (folder_ / from_model).lexically_normal();
    if (own != wanted && !folder_in_memory_.empty() && !is_beside_model(from_model)) continue;
    paths.push_back(std::move(own));
    contents.push_back(bytes);
  }
  const fs::path best = best_match(paths, wanted);
  if (best.empty()) return std::nullopt;
  std::shared_ptr<const std::string>& copy = copies_[best];
  if (!copy)
    copy = std::make_shared<std::string>(contents[std::ranges::find(paths, best) - paths.begin()]);
  return Asset{.path = best, .found = true, .bytes = copy};
}

bool AssetFinder::try_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  // A path with no file is noted too, because one that appeared there would be taken.
  if ((fs::exists(status) && !fs::is_regular_file(status)) || !allows(path)) return false;
  tried_.insert(path);
  return fs::is_regular_file(status);
}

/// Follows a relative name as Windows and macOS would, where letter case does not matter.
std::optional<Asset> AssetFinder::find_in_any_case(const fs::path& from, const fs::path& name) {
  if (name.is_absolute() || places().empty()) return std::nullopt;
  fs::path path = from;
  for (const fs::path& part : name) {
    if (std::error_code error; fs::exists(path / part, error)) {
      path /= part;
      continue;
    }
    const std::vector<fs::path> entries = listings_->entries_named(real_folder(path), part);
    if (entries.size() != 1) return std::nullopt;
    path /= entries[0].filename();
  }
  if (!try_file(path)) return std::nullopt;
  return Asset{path, true};
}

/// A file below a folder that holds other models, and not this one, is taken to be theirs.
std::vector<fs::path> AssetFinder::own_files_with_stem(const fs::path& top,
                                                       const std::string& stem) {
  std::vector<fs::path> files = listings_->files_with_stem(top, stem);
  std::erase_if(files, [&](const fs::path& file) {
    fs::path folder = top;
    const auto is_inside = [&](const fs::path& own) { return lies_in(own, folder); };
    for (const fs::path& part : file.lexically_relative(top).parent_path()) {
      folder /= part;
      if (std::ranges::none_of(own_folders(), is_inside)) return listings_->holds_a_model(folder);
    }
    return false;
  });
  return files;
}

std::optional<Asset> AssetFinder::find_by_name(const fs::path& name) {
  const std::vector<fs::path> tails = tails_of(name);
  if (tails.empty()) return std::nullopt;
  for (const Place& place : places()) {
    for (const fs::path& tail : tails) {
      if (try_file(place.folder / tail)) return Asset{place.folder / tail, true};
    }
    const fs::path best = best_match(own_files_with_stem(place.folder, name.stem()), name);
    if (!best.empty() && try_file(best))
      return Asset{.path = best, .found = true, .is_guess = place.is_root};
  }
  // The file may yet be put in a folder that does not exist so far.
  for (const fs::path& own : own_folders()) {
    for (const char* folder : usual_asset_folders) {
      for (const fs::path& parent : {own, own.parent_path()}) {
        const fs::path path = parent / folder / tails.back();
        if (allows(path)) tried_.insert(path);
      }
    }
  }
  return std::nullopt;
}

/// Sites that share models convert their pictures, and leave the old names in the models.
std::optional<Asset> AssetFinder::find_in_other_format(const fs::path& name) {
  if (!has_picture_extension(name)) return std::nullopt;
  for (const Place& place : places()) {
    if (place.is_root) break;
    std::vector<fs::path> pictures = own_files_with_stem(place.folder, name.stem());
    std::erase_if(pictures, [](const fs::path& path) { return !has_picture_extension(path); });
    if (pictures.size() == 1 && try_file(pictures[0]))
      return Asset{.path = pictures[0], .found = true, .is_guess = true};
  }
  return std::nullopt;
}

Texture AssetFinder::texture(const Asset& asset, std::string_view name, const fs::path& file,
                             Index line, WarningList& warnings) {
  if (asset.bytes) return {.bytes = asset.bytes};
  if ((asset.found && !asset.is_guess) || !explained_.insert(&asset).second) return {asset.path};
  if (asset.refused) {
    warnings.add("refused", at_line(file, line, describe_refusal("texture", name)));
  } else if (asset.is_guess) {
    warnings.add("guess", at_line(file, line, describe_guess(name, asset)));
  } else {
    const std::string shown = asset.path.empty() ? excerpt(name) : printable(asset.path.native());
    warnings.add(asset.path, at_line(file, line, "cannot find the texture " + shown));
  }
  return {asset.path};
}

InputFile open_asset(const Asset& asset) {
  if (asset.bytes) return {asset.path, *asset.bytes};
  return InputFile(asset.path == "-" ? "./-" : asset.path);
}

bool has_picture_extension(const fs::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".avif", ".bmp", ".dds", ".exr", ".gif", ".hdr", ".jpeg", ".jpg", ".ktx", ".ktx2", ".png",
       ".psd", ".rgb", ".sgi", ".tga", ".tif", ".tiff", ".tx", ".webp"});
  return std::ranges::count(extensions, lower_case(path.extension().native())) > 0;
}

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = uri.data() + i + 1;
    const bool escaped = uri[i] == '%' && i + 2 < uri.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += escaped ? static_cast<char>(byte) : uri[i];
    if (escaped) i += 2;
  }
  return text;
}

void require_asset_root(const fs::path& root) {
  std::error_code error;
  if (!root.empty() && !fs::is_directory(root, error))
    throw FileError(root, "the asset root must be a folder");
}

std::string describe_refusal(std::string_view kind, std::string_view name) {
  constexpr std::size_t longest_shown = 200;
  return fmt::format(
      "the {} '{}' is not read, because it lies outside the model's folder; if you trust the "
      "model, give a folder that holds the file as --asset-root (asset_root in a program)",
      kind, printable(name.substr(0, longest_shown)));
}

std::string describe_guess(std::string_view name, const Asset& asset) {
  return fmt::format("{} is not in the model's folder, so {} is read in its place", excerpt(name),
                     printable(asset.path.native()));
}

}  // namespace trilume
