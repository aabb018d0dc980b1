#pragma once

#include <string>

#include "io/file/input_file.h"
#include "io/mesh/obj/obj_window.h"
#include "io/text/diagnostic_log.h"

namespace trilume {

using ObjDiagnostic = Diagnostic<ObjProblem>;

/// Returns a diagnostic's message, which quotes the file. `totals` are the whole file's counts,
/// which the message of an index error gives.
std::string describe(const ObjDiagnostic& diagnostic, const InputFile& file,
                     const ObjTotals& totals);

}  // namespace trilume
