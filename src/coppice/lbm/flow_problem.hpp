#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coppice/core/formula.hpp"
#include "coppice/core/grid.hpp"
#include "coppice/forest/refinement.hpp"
#include "coppice/geometry/shape.hpp"
#include "coppice/lbm/flow_method.hpp"
#include "coppice/lbm/rheology.hpp"
#include "coppice/lbm/wall_law.hpp"

namespace coppice::lbm {

namespace detail {
class OwnCollision;
class OwnBoundary;
class OpenBoundaries;
struct Level;
}  // namespace detail

/// What a face or a body does to the temperature. With neither, it is insulated, or lets the flow carry heat through.
struct HeatCondition {
  std::optional<Formula<double>> temperature;
  std::optional<Formula<double>> flux;  ///< Into the fluid, as temperature times velocity: a heat flux over ρ c.
};

/// The same for one of the problem's `scalars`. An opening takes only a value.
struct ScalarCondition {
  std::optional<Formula<double>> value;
  std::optional<Formula<double>> flux;  ///< Into the fluid, as the scalar times a velocity.
};
using ScalarConditions = std::map<std::string, ScalarCondition>;

/// A solid that conducts heat. All but `initial` are divided by the fluid's ρ c.
struct Conductor {
  double conductivity = 0;
  double capacity = 1;                     ///< Its own ρ c.
  std::optional<Formula<double>> initial;  ///< Default: as the fluid's.
  Formula<double> source;                  ///< The heat that it releases in unit volume and time.
  Formula<double> power;                   ///< Of time alone: what it releases besides, evenly over its volume.
};

enum class FaceType : std::uint8_t {
  wall,      ///< No slip. It may move along itself: the normal part of its velocity is ignored.
  velocity,  ///< An inlet or outlet with a given velocity.
  slip,      ///< A mirror: no flow through it, and no friction.
  pressure,  ///< An inlet or outlet with a given pressure.
  outflow    ///< Pressure 0 on average, while vortices and sound leave.
};

/// One of the six sides of the domain.
struct Face {
  FaceType type = FaceType::wall;
  Formula<Point> velocity;   ///< For `wall` and `velocity`.
  Formula<double> pressure;  ///< For `pressure`.
  HeatCondition heat;
  ScalarConditions scalars;
  bool wallModel = false;  ///< For `wall`, with the cumulant collision: its shear stress follows the law of the wall.
  double roughness = 0;    ///< The length z₀ of that law.
  /// For a rough wall: the velocity, half a cell of level 0 off it, of a boundary layer that is to hold. A force near
  /// the wall then gives back the momentum that the layer's largest eddies would bring down.
  Point sustainedVelocity;
};

struct OpenEnd {
  Point center;
  Point area;  ///< Along its normal, into the fluid.
};

/// Divides a body's surface, for `Flow::loads`.
struct SurfaceParts {
  int count = 0;
  /// The part that is nearest to a point, which has surface within `reach` along each axis.
  std::function<int(const Point&, double reach)> nearest;
};

/// A solid that keeps its place, cut off at the domain's faces. A `PeriodicShape` goes on beyond periodic ones.
struct Body {
  std::shared_ptr<const Shape> shape;
  Point torqueCenter;
  Formula<Point> velocity;  ///< Of its surface, which slides along itself: a belt, or a spinning wheel.
  bool wallModel = false;   ///< The shear stress on it follows its `wallLaw`.
  HeatCondition heat;
  std::shared_ptr<const detail::OwnBoundary> ownBoundary;  ///< From plug_ins.hpp.
  /// Its torque takes each point of the wall at the periodic image that is nearest to this. Default: the domain's
  /// middle.
  std::optional<Point> middle;
  /// Of a vessel, all ends that have an opening, if their areas are known. The level of the pressure then acts through
  /// those: the cells' count of them is off by enough to drown the force of the flow.
  std::vector<OpenEnd> openEnds;
  std::shared_ptr<const WallLaw> wallLaw;  ///< Default: Spalding's.
  ScalarConditions scalars;
  std::optional<Conductor> conductor;  ///< It takes the place of `heat`.
  double roughness = 0;                ///< The length z₀ of a wall with a model.
  SurfaceParts parts;
};

/// A region that the fluid passes through, and where it gains the acceleration a − ν u / K − C |u| u / 2.
/// A cell has its share of that by volume, and zones that overlap add up.
struct Zone {
  std::shared_ptr<const Shape> shape;  ///< Null for the whole domain.
  Point inversePermeability;           ///< 1 / K along each axis: Darcy's term.
  Point inertialResistance;            ///< C along each axis: Forchheimer's.
  Formula<Point> acceleration;
  /// What each scalar gains in unit time, by its name. That of `heat` is "temperature".
  std::map<std::string, Formula<double>> sources;
};

/// The vessels beyond an outlet: a resistance, and then a compliance that drains through a second one.
/// Resistances are pressures over flows, and the compliance is a volume over a pressure.
struct Windkessel {
  double proximalResistance = 0;
  double distalResistance = 0;
  double compliance = 0;
  double initialPressure = 0;  ///< In the compliance.
};

/// A disk inside the domain through which fluid enters or leaves. Its back is a wall.
struct Opening {
  enum class Kind : std::uint8_t {
    parabolicFlow,  ///< With the profile of a steady flow in a long duct of its cross-section.
    uniformFlow,
    pressure,
    developedFlow  ///< With the profile that its flow has in such a duct: Womersley's, if it pulses in a round one.
  };

  Point center;
  Point normal{1, 0, 0};  ///< Into the fluid.
  double radius = 1;
  Kind kind = Kind::pressure;
  Formula<double> value;                       ///< Of time alone: the volume that enters in unit time, or the pressure.
  std::optional<Formula<double>> temperature;  ///< Of what enters. Default: that of the fluid before it.
  std::optional<Windkessel> windkessel;        ///< For `pressure`, which is then that behind the distal resistance.
  ScalarConditions scalars;
};

/// A temperature, a concentration, or anything else that the flow carries and that diffuses.
struct Scalar {
  double diffusivity = 0;
  Formula<double> initial;
  /// The fluid gains the acceleration −expansion × (value − reference) × gravity.
  double reference = 0;
  double expansion = 0;
  Point gravity;
  Formula<double> source;  ///< What it gains in unit time.
  std::string name = "temperature";
};
using Heat = Scalar;

/// What makes an adaptive flow split a block.
struct Criterion {
  enum class Kind : std::uint8_t {
    vorticity,         ///< Its magnitude in any cell.
    velocityGradient,  ///< Its Frobenius norm.
    pressureGradient,
    function,
    scalarGradient
  };

  Kind kind = Kind::vorticity;
  double threshold = 1;  ///< Blocks split above it, and merge again below half of it.
  int level = 1;         ///< The finest that it asks for.
  /// For `function`: the largest value in a block's bounds at a time. The same on every rank.
  std::function<double(const BoundingBox&, double time)> function;
  std::string scalar;  ///< For `scalarGradient`: its name, or "temperature".
};

/// Each level halves the cells and the time step. Openings lie on the finest level that a region or criterion names.
struct Refinement {
  std::vector<RefinedRegion> regions;
  std::vector<Criterion> criteria;             ///< For `Flow::adapt`.
  std::int64_t maxBlocks = Forest::maxBlocks;  ///< Of all levels and ranks. Only the criteria heed it.

  int finestLevel() const {
    int finest = 0;
    for (const RefinedRegion& region : regions) finest = std::max(finest, region.level);
    for (const Criterion& criterion : criteria) finest = std::max(finest, criterion.level);
    return finest;
  }
};

/// A flow to compute, in any consistent units. Pressures are gauge.
/// A 2-D flow is one cell deep and periodic along z.
struct FlowProblem {
  static constexpr int maxBodies = 65535;

  Grid grid;
  std::array<bool, 3> periodic{};
  double timeStep = 1;
  Precision precision = Precision::fp32;

  double density = 1;
  double viscosity = 0.1;  ///< Kinematic.
  Point acceleration;      ///< A body force per mass.
  Formula<Point> initialVelocity;
  Formula<double> initialPressure;

  double smagorinskyConstant = 0;  ///< 0 turns the turbulence model off.
  double outflowViscosity = 0;     ///< Towards an outflow face, the viscosity rises to this if it is lower.
  double rampTime = 0;             ///< Over it, faces go from rest and the initial pressure to their own values.

  /// x_min, x_max, y_min, y_max, z_min, z_max. Those of a periodic axis are ignored.
  std::array<Face, 6> faces;
  /// Where bodies overlap, a cell belongs to the first.
  std::vector<Body> bodies;
  std::vector<Opening> openings;
  WallScheme walls = WallScheme::interpolated;
  std::optional<Heat> heat;

  CollisionModel collision = CollisionModel::cumulant;
  Lattice lattice = Lattice::d3q27;
  double magicNumber = 3.0 / 16;  ///< TRT's Λ. This one puts a flat wall just halfway, at any viscosity.
  double expectedSpeed = 0;       ///< Of the flow, roughly. TRT chooses the rule of its pressure faces by it.
  Storage storage = Storage::automatic;
  std::shared_ptr<const detail::OwnCollision> ownCollision;  ///< From plug_ins.hpp. It takes the place of `collision`.

  /// Keeps the fluid's weight, and the pressure that its faces and openings share, off the lattice, where they would
  /// compress it. The fluid then starts hydrostatic, and sound leaves through any face or opening that sets the
  /// pressure.
  bool reducedPressure = true;
  /// With it, `viscosity` is only a typical one: for porous zones, wall laws, openings and the initial stress.
  std::optional<Rheology> rheology;
  std::vector<Zone> zones;
  std::vector<Scalar> scalars;    ///< Besides `heat`, each with a name of its own.
  bool keepsSolidBlocks = false;  ///< For a coupling whose fields live in solids too.
  SubgridModel subgridModel = SubgridModel::smagorinsky;
  bool keepsSurfaceMeans = false;
  bool keepsFluctuations = false;  ///< Beside the time averages.

  Refinement refinement;                       ///< The grid and the time step are those of level 0.
  std::shared_ptr<const detail::Level> level;  ///< For `Flow` itself, which makes a problem for each level.
  std::shared_ptr<const detail::OpenBoundaries> openBoundaries;  ///< Likewise.

  /// `heat`, and then the others.
  std::vector<Scalar> allScalars() const {
    std::vector<Scalar> all = scalars;
    if (heat) all.insert(all.begin(), *heat);
    return all;
  }

  bool hasConductors() const {
    return heat && std::ranges::any_of(bodies, [](const Body& body) { return body.conductor.has_value(); });
  }

  bool modelsFace(int face) const {
    return !periodic[face / 2] && faces[face].type == FaceType::wall && faces[face].wallModel;
  }
  bool hasWallModel() const {
    return std::ranges::any_of(bodies, &Body::wallModel) ||
           std::ranges::any_of(std::array{0, 1, 2, 3, 4, 5}, [this](int face) { return modelsFace(face); });
  }

  bool usesPopulations() const { return collision != CollisionModel::cumulant || ownCollision != nullptr; }

  /// The shear relaxation time, in steps.
  double relaxationTime() const { return 0.5 + 3 * viscosity * timeStep / (grid.spacing * grid.spacing); }
};

}  // namespace coppice::lbm
