#pragma once

#include "core/host_memory.h"
#include "io/file/input_file.h"
#include "io/mesh/assimp/imported_scene.h"

namespace trilume {

/// Reads a COLLADA document, or a ZIP archive of one. The scene's memory is counted in `room`.
ImportedScene import_collada(const Context& context, const InputFile& file,
                             GrowingReservation& room);

}  // namespace trilume
