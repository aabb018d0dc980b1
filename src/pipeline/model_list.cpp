#include "pipeline/model_list.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"

#include "core/math/bits.h"
#include "core/text.h"
#include "io/file/output_file.h"
#include "io/mesh/format_detection.h"
#include "io/mesh/mesh_formats.h"
#include "io/text/line_reader.h"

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
  if (format && !is_point_list(*format)) return true;
  if (work.compute) return false;
  const std::string extension = lower_case(path.extension().native());
  return format ? extension != ".txt" : extension == ".asc" || extension == ".tsv";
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
    } else if (unread_format_name(entry.path())) {
      found.push_back(entry.path());
    }
  }
}

/// Lists the models of all formats, whether or not they are read.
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
  if (!is_point_list(named) || file.read_up_to(0, 4096).find('\0') != std::string::npos) {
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

/// The names that a model's output can have. For "a.obj" they could be "a.npz" and "a.obj.npz".
struct OutputNames {
  fs::path plain;
  fs::path full;
};

/// Returns the name that an earlier run gave the model, or an empty one.
fs::path recorded_name(const fs::path& input, const OutputNames& names, const Manifest& manifest) {
  for (const fs::path& name : {names.plain, names.full}) {
    if (manifest.input_of(name).filename() == printable(input.filename().native())) return name;
  }
  return {};
}

/// A model keeps the name that an earlier run gave it. Any other gets its plain name, unless
/// another model wants that too, or has it.
std::vector<BatchItem> name_outputs(const std::vector<fs::path>& inputs,
                                    const std::vector<OutputNames>& names,
                                    const Manifest& manifest) {
  std::vector<BatchItem> models;
  std::multiset<std::string> wanted;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    models.push_back({inputs[i], recorded_name(inputs[i], names[i], manifest)});
    wanted.insert(models[i].output.empty() ? names[i].plain : models[i].output);
  }
  // The full name of "a.obj" is the plain one of "a.obj.ply", so the shorter chooses first.
  std::vector<std::size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return names[i].plain.native().size(); });
  for (const std::size_t i : order) {
    if (!models[i].output.empty()) continue;
    std::error_code error;
    const bool is_free =
        wanted.count(names[i].plain) == 1 && !fs::exists(manifest.input_of(names[i].plain), error);
    models[i].output = is_free ? names[i].plain : names[i].full;
    if (!is_free) wanted.insert(names[i].full);
  }
  return models;
}

void require_distinct_outputs(const std::vector<BatchItem>& models, const fs::path& out_dir) {
  std::map<std::string, const fs::path*> taken;
  for (const auto& [input, output] : models) {
    const auto [other, is_new] = taken.emplace(output, &input);
    if (is_new) continue;
    throw FileError(out_dir / output,
                    fmt::format("the names collide: both {} and {} would be written here; list "
                                "one of them for a run of its own",
                                printable(other->second->native()), printable(input.native())));
  }
}

[[noreturn]] void refuse_folder(const fs::path& folder, const std::vector<fs::path>& unread) {
  if (unread.empty()) throw FileError(folder, "the folder holds no mesh files");
  throw FileError(folder,
                  fmt::format("the folder holds no mesh files, but {} whose format is not read, "
                              "such as {} ({})",
                              counted(std::ssize(unread), "file"), printable(unread[0].native()),
                              unread_format_name(unread[0]).value_or("")));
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

ModelList list_models(const Batch& batch, const BatchWork& work, const Manifest& manifest,
                      OutputGuard& guard) {
  const fs::path& source = batch.source;
  std::error_code error;
  const bool is_folder = fs::is_directory(source, error);
  ModelList list;
  std::vector<fs::path> inputs;
  if (is_folder) {
    for (fs::path& path : files_in_folder(source, batch.out_dir, work))
      (is_model_name(path, work) ? inputs : list.unread).push_back(std::move(path));
    if (inputs.empty()) refuse_folder(source, list.unread);
  } else {
    inputs = source.empty() ? batch.files : files_in_list(source);
    if (inputs.empty()) throw FileError(source, "the list is empty");
  }
  const fs::path top = is_folder ? full_path(source) : common_folder(inputs);
  std::vector<OutputNames> names;
  for (const fs::path& input : inputs) {
    const fs::path root = is_folder ? top : root_for(input, manifest.roots(), top);
    const fs::path below = full_path(input).lexically_relative(root);
    const std::string extension = work.extension_for(input);
    names.push_back({fs::path(below).replace_extension(extension), below.native() + extension});
  }
  list.models = name_outputs(inputs, names, manifest);
  require_distinct_outputs(list.models, batch.out_dir);

  guard.add_inputs({source});
  guard.add_inputs(inputs);
  for (const BatchItem& model : list.models) guard.add_output(batch.out_dir / model.output);
  return list;
}

}  // namespace trilume
