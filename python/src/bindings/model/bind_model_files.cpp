// Binds the reading and writing of meshes and models.

#include "trilume/io/model_file.h"
#include "trilume/io/options.h"

#include "bindings/model/model_handle.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;

std::string_view view_bytes(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

/// Binds the function that reads the file `path`, or else the `bytes` that have that name. `files`
/// are the bytes of the files that it may name.
template <auto load, auto decode>
void bind_load(nb::module_& module, const char* name) {
  const auto read = [=](nb::handle path, nb::handle bytes, const Record& files, nb::handle device,
                        const Record& values) {
    const auto file = value_of<fs::path>(path, {name, "path"});
    auto options = options_from<MeshLoadOptions>(name, values);
    Call call(name, device_of(device));
    for (const auto [key, contents] : files) options.files[from_text(key)] = view_bytes(contents);
    const auto given = bytes.is_none() ? std::nullopt : std::optional(view_bytes(bytes));
    return call.run([&](Context& context) {
      return make_handle(
          given ? decode(context, *given, file, options) : load(context, file, options),
          call.device());
    });
  };
  module.def(name, read, "path"_a.none(), "bytes"_a.none(), "files"_a, "device"_a, "options"_a);
}

/// Binds the function that gives for each file its `warnings`, and as its `outcome` a handle of the
/// `member`, or an exception.
template <auto load_all, class Loaded, class Result>
void bind_load_all(nb::module_& module, const char* name, Result Loaded::* member) {
  module.def(name, [=](nb::handle files, nb::handle device, const Record& values) {
    const auto paths = value_of<std::vector<fs::path>>(files, {name, "paths"});
    const auto options = options_from<MeshLoadOptions>(name, values);
    Call call(name, device_of(device));
    std::vector<Loaded> all;
    call.run([&](Context& context) {
      load_all(context, paths, [&](Loaded loaded) { all.push_back(std::move(loaded)); }, options);
    });
    std::vector<Record> results;
    results.reserve(all.size());
    for (Loaded& loaded : all) {
      const nb::object outcome =
          loaded.error ? to_exception(loaded.error)
                       : nb::cast(make_handle(std::move(loaded.*member), call.device()));
      results.push_back(named("outcome"_a = outcome, "warnings"_a = to_python(loaded.warnings)));
    }
    return results;
  });
}

template <class Handle>
void save_to_path(const Handle& handle, nb::handle file, const nb::kwargs& values) {
  const auto path = value_of<fs::path>(file, {"save", "path"});
  const auto options = options_from<MeshSaveOptions>("save", values);
  if constexpr (std::is_same_v<Handle, MeshHandle>) {
    on_mesh("save", handle, [&](auto&... given) { save_mesh(given..., path, options); });
  } else {
    on_model("save", handle, [&](auto&... given) { save_model(given..., path, options); });
  }
}

}  // namespace

void bind_model_files(nb::module_& module) {
  bind_load<load_mesh, decode_mesh>(module, "load");
  bind_load<load_model, decode_model>(module, "load_model");
  bind_load_all<load_meshes>(module, "load_many", &LoadedMesh::mesh);
  bind_load_all<load_models>(module, "load_models", &LoadedModel::model);
  module.def("save", save_to_path<MeshHandle>);
  module.def("save", save_to_path<ModelHandle>);
}

}  // namespace trilume::python
