// The headers and units of the tables that scene files name.

#include <fmt/format.h>

#include "trilume/photon/scene_run.h"

#include "photon/photon_test.h"
#include "support/npy_file.h"
#include "support/scratch_folder.h"

namespace trilume::photon {
namespace {

using testing::DoubleNear;

class PhotonTableFile : public PhotonTest {
 protected:
  /// Loads a scene whose box has the `keys`, after writing `rows` to t.csv.
  Geometry load(std::string_view rows, std::string_view optics, std::string_view keys = "") {
    folder.write("t.csv", rows);
    const std::string scene = fmt::format(
        "{}\n[[solids]]\nshape = {{ type = 'box', size = [2, 2, 2] }}\ninside = 'vacuum'\n"
        "outside = 'vacuum'\n{}",
        optics, keys);
    return load_experiment(context(), folder.write("scene.toml", scene)).geometry;
  }
  Table lengths_of(std::string_view rows) {
    return load(rows, "materials.a = { refractive_index = 1, absorption_length = 't.csv' }")
        .materials.at("a")
        .absorption_length;
  }
  Table indices_of(std::string_view rows) {
    return load(rows, "materials.a.refractive_index = 't.csv'").materials.at("a").refractive_index;
  }
  Distribution spectrum_of(std::string_view rows, std::string_view spectrum) {
    const std::string optics = fmt::format(
        "materials.a = {{ refractive_index = 1, scintillation = {{ light_yield = 1, spectrum = {} "
        "}} }}",
        spectrum);
    return load(rows, optics).materials.at("a").scintillation.value_or(Scintillation{}).spectrum;
  }
  std::vector<Placement> placements_of(std::string_view rows) {
    return load(rows, "", "placements = 't.csv'").solids[0].placements;
  }
  ParticleSteps steps_of(std::string_view rows) {
    return load_steps(context(), folder.write("t.csv", rows));
  }

  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(PhotonTableFile);

TEST_P(PhotonTableFile, ConvertsPlacementsHoweverTheirUnitIsWritten) {
  for (const char* rows : {
           "x [cm],y [cm],z [cm]\n100,2,-3\n",
           "x [cm] y [cm] z [cm]\n100 2 -3\n",
           "X (cm)\tY (cm)\tZ (cm)\n100\t2\t\u22123\n",
           "x/cm;y/cm;z/cm;\n100;2,0;-3;\n",
           "x / cm  y / cm  z / cm\n100 2 -3\n",
           "x_cm|y_cm|z_cm\n100|2|-3\n",
           "x_cm_pos,y<cm>,Z.cm.\n100,2,-3\n",
           "x cm y cm z cm\n100 2 -3\n",
           "x in cm y in cm z in cm\n100 2 -3\n",
           "# x in cm, y in cm, z in cm\n100,2,-3\n",
           "x,y,z\ncm,cm,cm\n100,2,-3\n",
           "# x y z\n# [cm] [cm] [cm]\n100 2 -3\n",
           "cm cm cm\n100 2 -3\n",
           "# Units: centimetres\n100 2 -3\n",
           "# Column 1: x (cm)\n# Column 2: y (cm)\n# Column 3: z (cm)\n100 2 -3\n",
           "a [cm],b [cm],c [cm]\n100,2,-3\n",
           "name,posZ_mm,xPos (m),Ycm,nx,intensity\nA,-30,1,2,0,0\n",
       }) {
    const std::vector<Placement> read = placements_of(rows);
    ASSERT_EQ(read.size(), 1) << rows;
    EXPECT_EQ(transform_point(read[0].transform, {}), (Vec3d{1000, 20, -30})) << rows;
  }
  const Placement turned = placements_of(
      "channelID,x [in],y [ft],z [um],rot_z [rad],Efficiency (%)\n"
      "7,1,1,500,1.5707963267948966,50\n")[0];
  EXPECT_LT(length(transform_point(turned.transform, {1, 0, 0}) - Vec3d{25.4, 305.8, 0.5}), 1e-12);
  EXPECT_EQ(turned.channel_id, 7);
  EXPECT_EQ(turned.efficiency, 0.5);
  EXPECT_EQ(placements_of("pmt_id,pmt_type,channel,x,y,z\n1,2,7,0,0,0\n")[0].channel_id, 7);
}

TEST_P(PhotonTableFile, RefusesPlacementsThatItCouldMisread) {
  for (const auto& [rows, message] : {
           std::pair{"x [ell],y [ell],z [ell]\n1,2,3\n", "the unit 'ell' of the column 'x [ell]'"},
           {"x,y,z\nell,ell,ell\n1,2,3\n", "the unit 'ell' of the column 'x'"},
           {"x [ns] y [ns] z [ns]\n1 2 3\n", "must be in mm, which 'ns' cannot"},
           {"x_mil,y_mil,z_mil\n1,2,3\n", "the unit 'mil' of the column 'x_mil'"},
           {"# x y z\n# (ell) (ell) (ell)\n1 2 3\n", "the unit 'ell'"},
           {"x,y,z,unit\n1,2,3,cm\n", "give units in the header"},
           {"x,y,z [cm]\n1,2,3\n", "the column 'x' gives no unit"},
           {"x [m],y [m],z [m]\ncm,cm,cm\n1,2,3\n", "is also said to be in 'cm'"},
           {"# The tubes' places in cm\n1 2 3\n", "mentions cm"},
           {"x,y,z,efficency\n1,2,3,1\n",
            "'efficency' is not read, but may be meant for efficiency"},
           {"x,y,z,eficiensy\n1,2,3,1\n", "may be meant for efficiency"},
           {"pmt_id,x,y,z\n7,1,2,3\n", "'pmt_id' is not read, but may be meant for channel"},
           {"x,y,z,copyNo\n1,2,3,7\n", "may be meant for channel"},
           {"x,y,z,roll,pitch,yaw\n1,2,3,0,0,9\n", "'roll' is not read"},
           {"# x y z efficiency channel\n1 2 3 1 1 0\n", "'efficiency' is where rx would be"},
           {"cz,cy,cx\n1,2,3\n", "'cz' is where x would be"},
           {"# r theta phi\n1 2 3\n", "'theta' is where y would be"},
       })
    EXPECT_THAT([&] { placements_of(rows); }, throws<ParseError>(message)) << rows;
}

TEST_P(PhotonTableFile, ConvertsOptics) {
  for (const char* rows : {
           "wavelength [nm] absorption_length [m]\n300 50\n500 40\n",
           "# wavelength [nm]   absorption length [m]\n300 50\n500 40\n",
           "# Wavelength (nm) Attenuation length (m)\n300 50\n500 40\n",
           "wavelength nm absorption length m\n300 50\n500 40\n",
           "lambda/\u00B5m,L/cm\n0.3,5000\n0.5,4000\n",
           "Wellenl\u00E4nge [\u00C5];L\u00E4nge [m]\n3000;50,0\n5000;40,0\n",
           "wavelength,length\nnm,m\n300,50\n500,40\n",
           "nm,m\n300,50\n500,40\n",
           "nm,absorption coefficient (1/m)\n300,0.02\n500,0.025\n",
           "nm\talpha [cm^-1]\n300\t2e-4\n500\t2.5e\u22124\n",
           "Energy (eV),RINDEX,ABSLENGTH (m)\n2.479683968664,1.3,40\n4.132806614440,1.4,50\n",
           "# measured in a 10 cm cell\n300.000 50000.000\n500.000 40000.000\n",
       }) {
    const Table table = lengths_of(rows);
    EXPECT_THAT(table.x, ElementsAre(DoubleNear(300, 1e-9), DoubleNear(500, 1e-9))) << rows;
    EXPECT_THAT(table.y, ElementsAre(DoubleNear(5e4, 1e-9), DoubleNear(4e4, 1e-9))) << rows;
  }
  const Geometry read = load("wavelength,QE %\n300,10\n400,25\n", "surfaces.a.detect = 't.csv'");
  EXPECT_THAT(std::get<PlainSurface>(read.surfaces.at("a")).detect.y, ElementsAre(0.1, 0.25));
  for (const auto& [rows, message] :
       {std::pair{"energy,length\n2,1\n3,1\n", "give its unit, such as [eV]"},
        {"nm,loss [dB/m]\n300,1\n", "is not understood"},
        {"nm,absorbance [1/cm]\n300,1\n", "must be a length"},
        {"E [eV],length\n2,1\n3,-1\n4,1\n5,1\n", "t.csv:3: absorption_length is -1"}})
    EXPECT_THAT([&] { lengths_of(rows); }, throws<ParseError>(message)) << rows;
}

TEST_P(PhotonTableFile, KeepsTheProbabilitiesOfASpectrumOverEnergy) {
  // With a density that is flat from 2 to 4 eV, a quarter of the light is above 3.5 eV.
  constexpr double nm_at_1_ev = 6.62607015e-34 * 299792458 / 1.602176634e-19 * 1e9;
  const Distribution flat = spectrum_of("energy [eV],density\n2,1\n4,1\n", "'t.csv'");
  EXPECT_NEAR(Table(flat.x(), flat.cumulative())(nm_at_1_ev / 3.5), 0.25, 1e-6);
  const Distribution summed =
      spectrum_of("energy [keV],cdf\n0.002,0\n0.0035,3\n0.004,4\n", "{ cdf = 't.csv' }");
  EXPECT_NEAR(Table(summed.x(), summed.cumulative())(nm_at_1_ev / 3.5), 0.25, 1e-9);
}

TEST_P(PhotonTableFile, RefusesOpticsThatMayHaveThousands) {
  for (const char* rows : {"nm;length\n300;60.000\n500;40.000\n", "300 1.250\n500 980\n",
                           "300,60.000\n500,40.000\n", "300,\"60,000\"\n", "900\t5\n1.100\t4\n"})
    EXPECT_THAT([&] { lengths_of(rows); }, throws<ParseError>("looks like thousands")) << rows;
  for (const char* rows : {"300;1.250\n500;0.980\n", "300;1,250\n", "300,1.250\n", "300 1.2500\n",
                           "300.000 1.250\n", "nm;absorption_length;n\n300;1.250;1.33\n"})
    EXPECT_EQ(lengths_of(rows).y[0], 1.25) << rows;
  EXPECT_THAT(indices_of("300;1.333\n500;1.000\n").y, ElementsAre(1.333, 1));
}

TEST_P(PhotonTableFile, ReadsStepsByTheirNames) {
  std::string geant4 = "#class tools::wcsv::ntuple\n#title steps\n#separator 59\n";
  for (const char* column :
       {"int eventID", "int trackID", "std::string particle", "double x0", "double y0", "double z0",
        "double x1", "double y1", "double z1", "double Edep", "double time"})
    geant4 += fmt::format("#column {}\n", column);
  for (const std::string& rows : std::vector<std::string>{
           geant4 + "4;1;e-;10;0;0;20;0;0;0.5;12\n",
           ("Event No,preX_cm,preY_cm,preZ_cm,postX_cm,postY_cm,postZ_cm,edepKeV,globalTime/ps\n"
            "4,1,0,0,2,0,0,500,12000\nTotal,1,0,0,2,0,0,500,12000\n"),
           "x0,y0,z0,x1,y1,z1,energyDep,time,evt\n10,0,0,20,0,0,0.5,12,4\n",
           "# x1 y1 z1 x2 y2 z2 dE [GeV] t [us] evt\n10 0 0 20 0 0 0.0005 0.012 4\n",
           npy_file("[('start_cm', '<f8', (3,)), ('end [m]', '<f8', (3,)), ('edep_keV', '<f8'), "
                    "('time', '<f8'), ('eventID', '<f8')]",
                    "(1,)", std::vector<double>{1, 0, 0, 0.02, 0, 0, 500, 12, 4})}) {
    const ParticleSteps steps = steps_of(rows);
    EXPECT_THAT(to_host(context(), steps.start), ElementsAre(Vec3d{10, 0, 0})) << rows;
    EXPECT_THAT(to_host(context(), steps.end), ElementsAre(Vec3d{20, 0, 0})) << rows;
    EXPECT_THAT(to_host(context(), steps.energy), ElementsAre(testing::FloatEq(0.5f))) << rows;
    EXPECT_THAT(to_host(context(), steps.time), ElementsAre(12)) << rows;
    EXPECT_THAT(to_host(context(), steps.event), ElementsAre(4)) << rows;
    EXPECT_TRUE(steps.beta.empty()) << rows;
  }
  for (const auto& [rows, message] :
       {std::pair{"x0,y0,z0,x1,y1,z1,edep,evnet\n0,0,0,1,0,0,1,4\n", "may be meant for event"},
        {"x0,y0,z0,x1,y1,z1,edep,hit_time\n0,0,0,1,0,0,1,4\n", "may be meant for time"},
        {"x0,y0,z0,x1,y1,z1,edep,hittime\n0,0,0,1,0,0,1,4\n", "may be meant for time"},
        {"x0,y0,z0,x1,y1,z1,edep,mcevent\n0,0,0,1,0,0,1,4\n", "may be meant for event"},
        {"x1,y1,z1,t1,x2,y2,z2,t2,edep\n0,0,0,4,1,0,0,5,1\n", "'t1' is not read"},
        {"x0,y0,z0,x1,y1,z1,beta,Eloss\n0,0,0,1,0,0,1,4\n", "may be meant for edep"},
        {"# xs ys zs xe ye ze edep\n0,0,0,1,0,0,1\n", "'edep' is where beta would be"},
        {"#column double a\n#column double b\n0,0,0,1,0,0,1\n", "has no column start_x"}})
    EXPECT_THAT([&] { steps_of(rows); }, throws<ParseError>(message)) << rows;
  EXPECT_TRUE(
      steps_of("x0,y0,z0,x1,y1,z1,beta,lifetime,kineticenergy\n0,0,0,1,0,0,1,4,4\n").time.empty());
}

TEST_P(PhotonTableFile, ReadsPhotonsByTheirEnergy) {
  const GivenPhotons given = load_photons(
      context(), folder.write("t.csv", "x,y,z,dirX,dirY,dirZ,energy [MeV]\n0,0,0,0,0,1,3.1e-6\n"));
  EXPECT_THAT(to_host(context(), given.photons.wavelength),
              ElementsAre(testing::FloatNear(399.949f, 1e-3f)));
}

}  // namespace
}  // namespace trilume::photon
