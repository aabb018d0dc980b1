#pragma once

// What the jobs of rays and of points share.

#include "io/table/npz.h"
#include "io/table/record_writer.h"
#include "pipeline/job_run.h"

namespace trilume {

/// Opens the file that a query's answers go to, which is NPY, CSV or NPZ.
OutputFile& open_query_output(JobRun& run, const std::filesystem::path& path);

/// Adds each field as an array of its own.
void add_records(Context& context, const Records& records, NpzArchive& archive);

/// Writes the file and commits the run. Only NPZ has room for what `add_details` adds.
void write_answers(JobRun& run, const Records& records, OutputFile& file,
                   FunctionRef<void(NpzArchive&)> add_details);

/// Warns of a file that has nothing for a query to find, and empties its mesh.
void leave_out_if_only_lines(const Context& context, FileGeometry& file);

/// The shape of `rows` rows that a caller has given as arrays. Throws ArgumentError.
std::vector<Index> shape_of_rows(const std::optional<std::vector<Index>>& shape, Index rows);

/// Calls `work` with a float or, if the scene's coordinates need one, with a double.
template <class Work>
void with_coordinate_type(const JobScene& scene, const Work& work) {
  scene.needs_float64() ? work(double{}) : work(float{});
}

}  // namespace trilume
