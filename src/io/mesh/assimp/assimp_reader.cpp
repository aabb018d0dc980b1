#include "io/mesh/assimp/assimp_process.h"
#include "io/mesh/assimp/collada/collada_import.h"
#include "io/mesh/assimp/imported_model.h"
#include "io/mesh/mesh_formats.h"

namespace trilume {
namespace {

ImportedScene import_fbx(const Context& context, const InputFile& file, GrowingReservation& room) {
  const Reservation file_room = HostMemory(context).reserve(file.size());
  const std::string bytes = file.read_up_to(0, file.size());
  return run_assimp(context, {.file = file.name(), .importer = "fbx", .bytes = bytes}, room);
}

}  // namespace

Model read_with_assimp(Context& context, const InputFile& file, MeshFormat format,
                       AssetFinder& assets) {
  GrowingReservation room(context);
  ImportedScene scene = format == MeshFormat::fbx ? import_fbx(context, file, room)
                                                  : import_collada(context, file, room);
  return make_imported_model(context, file.name(), std::move(scene), assets);
}

}  // namespace trilume
