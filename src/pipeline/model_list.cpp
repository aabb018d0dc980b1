#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"

#include "core/math/bits.h"
#include "core/text.h"
#include "io/file/output_file.h"
#include "io/text/line_reader.h"
#include "pipeline/batch.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

fs::path full_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Says whether a file in a folder is a model. A .txt file is more often a licence than points.
bool is_model_name(const fs::path& path, const BatchWork& work) {
  const std::optional<MeshFormat> format = format_from_extension(path);
  if (format && format != MeshFormat::csv && format != MeshFormat::xyz) return true;
  if (work.compute) return false;
  const std::string extension = lower_case(path.extension().native());
  return format ? extension != ".txt"
                : extension == ".pts" || extension == ".asc" || extension == ".tsv";
}

/// Tells our manifests from a file of the same name that belongs to a data set.
bool is_own_manifest(const fs::path& path) {
  return is_manifest_name(path) && fs::is_regular_file(path) &&
         InputFile(path).read_up_to(0, 32).starts_with("{\"trilume_manifest\"");
}

/// Passes over hidden files, such as the "._name" ones of macOS, and the outputs of earlier runs.
/// `ancestors` are the real paths of the folders above, to which a link must not lead back.
void search_folder(const fs::path& folder, const fs::path& real_out_dir, const BatchWork& work,
                   std::vector<fs::path> ancestors, std::vector<fs::path>& found) {
  const fs::path real = resolved_path(folder);
  if (std::ranges::count(ancestors, real) > 0) return;
  const std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  if (!ancestors.empty() && std::ranges::any_of(entries, is_own_manifest)) return;
  ancestors.push_back(real);
  for (const fs::directory_entry& entry : entries) {
    std::error_code error;
    if (entry.path().filename().native().starts_with('.') || entry.is_other(error)) continue;
    if (entry.is_directory(error)) {
      search_folder(entry.path(), real_out_dir, work, ancestors, found);
    } else if (is_model_name(entry.path(), work)) {
      if (is_within(real, real_out_dir) && !is_within(ancestors[0], real_out_dir)) {
        throw FileError(entry.path(),
                        "this input lies in the output folder; choose another output folder");
      }
      found.push_back(entry.path());
    }
  }
}

std::vector<fs::path> files_in_folder(const fs::path& folder, const fs::path& out_dir,
                                      const BatchWork& work) {
  if (is_same_file(folder, out_dir))
    throw FileError(out_dir, "the output folder cannot be the input folder");
  std::vector<fs::path> paths;
  try {
    search_folder(folder, resolved_path(out_dir / "x").parent_path(), work, {}, paths);
  } catch (const fs::filesystem_error& error) {
    throw FileError(error.path1(), "cannot list the folder: " + system_cause(error.code().value()));
  }
  std::ranges::sort(paths, {},
                    [](const fs::path& path) -> const std::string& { return path.native(); });
  return paths;
}

/// Paths are relative to the list's folder, unless more of them are found from the working one.
std::vector<fs::path> files_in_list(const fs::path& list) {
  const InputFile file = open_text(list);
  const MeshFormat named = format_from_extension(list).value_or(MeshFormat::csv);
  if ((named != MeshFormat::csv && named != MeshFormat::xyz) ||
      file.read_up_to(0, 4096).find('\0') != std::string::npos) {
    throw FileError(
        list, "a run over many models takes a folder, or a text file with one path on each line");
  }
  std::vector<fs::path> paths;
  LineReader lines(file, file.size());
  while (const std::optional<std::string> line = lines.next()) {
    std::string_view path = trimmed(*line);
    if (path.size() > 2 && path.starts_with('"') && path.ends_with('"'))
      path = path.substr(1, path.size() - 2);
    if (!path.empty() && !path.starts_with('#')) paths.emplace_back(path == "-" ? "./-" : path);
  }
  const auto found_from = [&](const fs::path& folder) {
    return std::ranges::count_if(
        paths, [&](const fs::path& path) { return access((folder / path).c_str(), F_OK) == 0; });
  };
  const fs::path folder = list.parent_path();
  if (!folder.empty() && found_from(folder) >= found_from("")) {
    for (fs::path& path : paths) path = folder / path;
  }
  return paths;
}

fs::path common_folder(const std::vector<fs::path>& paths) {
  fs::path common = full_path(paths[0]).parent_path();
  for (const fs::path& path : paths) {
    const fs::path folder = full_path(path).parent_path();
    while (!is_within(folder, common)) common = common.parent_path();
  }
  return common;
}

/// Returns the deepest of `roots` that holds the input, or else `fallback`.
fs::path root_for(const fs::path& input, const std::set<fs::path>& roots,
                  const fs::path& fallback) {
  for (fs::path folder = full_path(input); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (roots.contains(folder)) return folder;
  }
  return fallback;
}

}  // namespace

std::uint64_t seed_for(const BatchItem& model, std::uint64_t seed) {
  std::uint64_t bits = mix_bits(seed);
  for (const unsigned char byte : model.output.native()) bits = mix_bits(bits + byte);
  return bits >> 33;
}

bool is_manifest_name(const fs::path& path) {
  const std::string name = path.filename();
  return name == "manifest.jsonl" || (name.starts_with("manifest-") && name.ends_with(".jsonl") &&
                                      name.find("-of-") != std::string::npos);
}

std::vector<BatchItem> list_models(const Batch& batch, const BatchWork& work,
                                   const std::set<fs::path>& earlier_roots, OutputGuard& guard) {
  const fs::path& source = batch.source;
  const fs::path& out_dir = batch.out_dir;
  std::error_code error;
  const bool is_folder = fs::is_directory(source, error);
  const std::vector<fs::path> inputs = is_folder        ? files_in_folder(source, out_dir, work)
                                       : source.empty() ? batch.files
                                                        : files_in_list(source);
  if (inputs.empty())
    throw FileError(source, is_folder ? "the folder holds no mesh files" : "the list is empty");
  const fs::path top = is_folder ? full_path(source) : common_folder(inputs);

  guard.add_inputs({source});
  guard.add_inputs(inputs);
  std::map<std::string, const fs::path*> taken;
  std::vector<BatchItem> models;
  for (const fs::path& input : inputs) {
    const fs::path root = is_folder ? top : root_for(input, earlier_roots, top);
    const fs::path output =
        full_path(input).lexically_relative(root).replace_extension(work.extension_for(input));
    const auto [other, is_new] = taken.emplace(output, &input);
    if (!is_new) {
      throw FileError(out_dir / output,
                      fmt::format("the names collide: both {} and {} would be written here; list "
                                  "one of them for a run of its own",
                                  printable(other->second->native()), printable(input.native())));
    }
    guard.add_output(out_dir / output);
    models.push_back({input, output});
  }
  return models;
}

}  // namespace trilume
