#include "trilume/photon/files.h"

#include <fmt/format.h>

#include "photon/photon_test.h"
#include "support/scratch_folder.h"

namespace trilume::photon {
namespace {

namespace fs = std::filesystem;

class PhotonFiles : public PhotonTest {
 protected:
  void SetUp() override {
    PhotonTest::SetUp();
    if (IsSkipped()) return;
    geometry.surfaces["cathode"] = PlainSurface{.detect = 0.4, .absorb = 0.2, .diffuse = 0.4};
    geometry.responses[0] = {Distribution::gaussian(0, 1), Distribution::gaussian(1, 0.4)};
    Solid& sensors = add(make_sphere(context(), 40, 8), "vacuum", "vacuum", "cathode");
    sensors.sensor = true;
    sensors.placements = {{Matrix4::translation({50, 0, 0}), 8},
                          {Matrix4::translation({-50, 0, 0}), 3},
                          {Matrix4::translation({0, 5000, 0}), 4}};
  }

  fs::path at(const std::string& name) const { return folder.path() / name; }
  std::string bytes(const std::string& name) const { return read_whole_file(at(name)); }

  FileResult write(const OutputFiles& files, Shard shard = {}) {
    options.shard = shard;
    return propagate_to_files(context(), Detector(context(), geometry), sources, options, files);
  }

  auto merging(const std::vector<std::string>& names) {
    std::vector<fs::path> parts;
    parts.reserve(names.size());
    for (const std::string& name : names) parts.push_back(at(name));
    return [this, parts] { return merge(context(), parts, at("merged.csv")); };
  }

  /// Events 1, 4 and 9 have no photons.
  std::vector<Source> sources{Isotropic{{{}, {0, 0, 9}}, 700, 400, 0, 2},
                              Isotropic{{{}}, 0, 400, 0, 1}, Isotropic{{{}}, 0, 400, 0, 4},
                              Isotropic{{{}}, 1400, 400, 2e9, 5}, Isotropic{{{}}, 0, 400, 0, 9}};
  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(PhotonFiles);

TEST_P(PhotonFiles, MergedShardsAreTheBytesOfOneRun) {
  for (const auto& [extension, count, sparse, readouts] : {std::tuple{"npy", 2, false, 1},
                                                           {"csv", 7, false, 2},
                                                           {"npy", 5, true, 3},
                                                           {"csv", 1, true, 1}}) {
    options = {.weighted = true, .readouts = readouts, .sparse = sparse, .track_count = 500};
    const auto name = [&, extension = extension](std::string_view kind, std::string_view part) {
      return fmt::format("{}_{}.{}", kind, part, extension);
    };
    const auto files = [&](std::string_view part) {
      return OutputFiles{at(name("hits", part)),
                         at(name("channels", part)),
                         at(name("ends", part)),
                         at(name("tracks", part)),
                         {},
                         part != "all",
                         true};
    };
    const Summary whole = write(files("all")).summary;
    for (int index = 0; index < count; ++index) write(files(std::to_string(index)), {index, count});
    for (const std::string_view kind : {"hits", "channels", "ends", "tracks"}) {
      std::vector<fs::path> parts;
      for (int index = count; index-- > 0;) parts.push_back(at(name(kind, std::to_string(index))));
      const Summary merged = merge(context(), parts, at(name(kind, "merged")));
      EXPECT_TRUE(bytes(name(kind, "merged")) == bytes(name(kind, "all")))
          << name(kind, "all") << " in " << count;
      EXPECT_EQ(merged.fates, whole.fates);
      EXPECT_EQ(merged.mean_detection_time, whole.mean_detection_time);
      EXPECT_EQ(merged.detected_weight, whole.detected_weight);
    }
  }
  EXPECT_FALSE(fs::exists(at("hits_all.npy.shard.json")));
}

TEST_P(PhotonFiles, ThereMayBeMoreShardsThanPhotons) {
  sources = {Beam{.direction = {1, 0.01, 0.02}, .photons = 2, .wavelength = 400}};
  write({.channels = at("all.csv")});
  for (int index = 0; index < 4; ++index)
    write({.channels = at(fmt::format("{}.csv", index))}, {index, 4});
  merging({"0.csv", "1.csv", "2.csv", "3.csv"})();
  EXPECT_EQ(bytes("merged.csv"), bytes("all.csv"));
  EXPECT_THAT(bytes("all.csv"), testing::StartsWith("event,channel,time,charge,count,flags\n0,3,"));
}

TEST_P(PhotonFiles, MergeRefusesWhatIsNotOneWholeRun) {
  for (int index = 0; index < 3; ++index) write({at(fmt::format("{}.csv", index))}, {index, 3});
  EXPECT_THAT(merging({"0.csv", "2.csv"}), throws<FileError>("shard 1/3 of this run is missing"));
  EXPECT_THAT(merging({"0.csv", "1.csv", "1.csv", "2.csv"}),
              throws<FileError>("shard 1/3 is given twice"));
  const auto with_other = [&](Shard shard, const OutputFiles& files) {
    write(files, shard);
    return merging({"0.csv", "other.csv", "2.csv"});
  };
  const OutputFiles other{.hits = at("other.csv"), .overwrite = true};
  EXPECT_THAT(with_other({1, 4}, other),
              throws<FileError>("another division (into 4 shards, not 3)"));
  EXPECT_THAT(with_other({1, 3}, {.channels = at("other.csv"), .overwrite = true}),
              throws<FileError>("another output (channels as csv, not hits"));
  EXPECT_THAT(with_other({}, other), throws<FileError>("this is no finished shard"));
  options.seed = 2;
  EXPECT_THAT(with_other({1, 3}, other), throws<FileError>("another seed (2, not 1)"));
  options.seed = 1;
  geometry.solids[0].placements[2].transform.rows[1][3] += 1e-3;
  EXPECT_THAT(with_other({1, 3}, other), throws<FileError>("another scene"));

  const std::string record = bytes("1.csv.shard.json");
  folder.write("1.csv.shard.json",
               std::string(record).insert(record.find("\"version\": \"") + 12, "9"));
  EXPECT_THAT(merging({"0.csv", "1.csv", "2.csv"}), throws<FileError>("another version"));
  folder.write("1.csv.shard.json", record);
  std::string rows = bytes("1.csv");
  rows[200] ^= 1;
  folder.write("1.csv", rows);
  EXPECT_THAT(merging({"0.csv", "1.csv", "2.csv"}),
              throws<FileError>("1.csv: the shard has changed"));
  EXPECT_FALSE(fs::exists(at("merged.csv")));
}

TEST_P(PhotonFiles, ARestartSkipsOnlyWhatIsFinishedAndItsOwn) {
  const OutputFiles files{at("hits.npy"), at("channels.csv")};
  const FileResult first = write(files, {1, 2});
  const std::string hits = bytes("hits.npy");
  geometry.solids[0].name = "renamed";
  const FileResult again = write(files, {1, 2});
  EXPECT_TRUE(again.skipped && !first.skipped);
  EXPECT_EQ(again.summary.mean_detection_time, first.summary.mean_detection_time);
  fs::resize_file(at("hits.npy"), 1000);
  EXPECT_FALSE(write(files, {1, 2}).skipped);
  EXPECT_THAT([&] { write(files, {0, 2}); }, throws<FileError>("(shard 1, not 0)"));
  std::get<PlainSurface>(geometry.surfaces["cathode"]).detect = 0.3;
  EXPECT_THAT([&] { write(files, {1, 2}); },
              throws<FileError>("finished shard from another scene"));
  EXPECT_TRUE(bytes("hits.npy") == hits);
}

TEST_P(PhotonFiles, TheFirstFormatOfShardsStillMerges) {
  const auto record = [](int shard, std::string_view rows, std::uint32_t crc) {
    return fmt::format(
        R"({{"record_format": 1, "holds": "channels", "format": "csv", "range": [{0}, {1}], "version": "0.1.0",
      "scene": "00", "seed": 0, "shard": {0}, "shards": 2, "run_photons": 2, "device": "cpu", "has_readouts": false, "rows": 1,
      "bytes": {2}, "crc32": {3}, "detected": 1, "surface_absorbed": 0, "bulk_absorbed": 0, "escaped": 0, "step_limit": 0,
      "inconsistent": 0, "hits": 1, "weight_digits": [0, 1024, 0, 0], "weighted_time_digits": [0, {4}, 0, 0]}})",
        shard, shard + 1, rows.size(), crc, 1024 * (5 - 2 * shard));
  };
  const std::string header = "event,channel,time,charge,count,flags\n";
  folder.write("0.csv", header + "0,7,5,1,1,4\n");
  folder.write("0.csv.shard.json", record(0, "0,7,5,1,1,4\n", 562571224U));
  folder.write("1.csv", header + "0,7,3,0.5,1,20\n");
  folder.write("1.csv.shard.json", record(1, "0,7,3,0.5,1,20\n", 1495033891U));
  EXPECT_EQ(merging({"0.csv", "1.csv"})().mean_detection_time, 4);
  EXPECT_EQ(bytes("merged.csv"), header + "0,7,3,1.5,2,20\n");
}

TEST_P(PhotonFiles, AFailedRunKeepsItsRowsAsAPartialFile) {
  folder.write("hits.csv", "older");
  sources = {Isotropic{.photons = 1'000'000'000, .wavelength = 400}};
  std::get<PlainSurface>(geometry.surfaces["cathode"]).detect = 0.001;
  context().on_progress([](const Progress&) { return false; });
  EXPECT_THROW(write({at("hits.csv")}), Cancelled);
  EXPECT_EQ(bytes("hits.csv"), "older");
  EXPECT_THAT(warnings(), testing::Contains(HasSubstr("are kept in")));
  const std::string kept = bytes("hits.partial.csv");
  context().on_progress({});
  set_photon_count(sources, 20'000);
  write({at("start.csv")});
  EXPECT_THAT(kept.substr(0, 200), bytes("start.csv").substr(0, 200));
  EXPECT_EQ(kept.back(), '\n');
}

TEST_P(PhotonFiles, OneRunAtATimeWritesAShard) {
  const Detector detector(context(), geometry);
  bool has_tried = false;
  options.shard = {0, 2};
  const Observers observers{.channels = [&](const Channels&) {
    if (std::exchange(has_tried, true)) return;
    EXPECT_THAT([&] { write({.hits = at("0.csv"), .overwrite = true}, {0, 2}); },
                throws<FileError>("0.csv: another run is writing this shard"));
  }};
  propagate_to_files(context(), detector, sources, options, {at("0.csv")}, observers);
  EXPECT_TRUE(has_tried);
  write({at("1.csv")}, {1, 2});
  folder.write("1.partial-2.csv", "left by a run that was stopped");
  EXPECT_EQ(merging({"0.csv", "1.csv", "1.partial-2.csv"})().photons, 2800);
}

TEST_P(PhotonFiles, AFileWithARecordsNameIsNeitherReplacedNorRemoved) {
  folder.write("0.csv.shard.json", "{\"mine\": true}");
  EXPECT_THAT([&] { write({.hits = at("0.csv"), .overwrite = true}, {0, 2}); },
              throws<FileError>("this is no shard's record"));
  write({at("0.csv")});
  EXPECT_EQ(bytes("0.csv.shard.json"), "{\"mine\": true}");
}

TEST_P(PhotonFiles, StoppedPhotonsGoOnFromTheirFile) {
  const std::vector<Source> original = sources;
  for (const std::string name : {"stopped.npy", "stopped.csv"}) {
    sources = original;
    options.max_steps = 1;
    const Summary begun = write({.final_photons = at(name)}).summary;
    options.max_steps = 1000;
    const Summary ended = run(load_photons(context(), at(name))).summary;
    EXPECT_GT(begun.fates.step_limit, 100);
    EXPECT_EQ(ended.fates, run(original).summary.fates);
  }
  EXPECT_THAT(warnings(), IsEmpty());
}

}  // namespace
}  // namespace trilume::photon
