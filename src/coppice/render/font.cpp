#include "coppice/render/font.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <string>

namespace coppice::detail {
namespace {

/// A path lists strokes, separated by `|`, and a stroke lists points. The pen rounds off a corner marked `~`, from and
/// to the neighbouring points, or the middles between two such corners.
/// The baseline is at 0, small letters reach 10, capitals 14, and descenders -4.
struct Glyph {
  std::string_view character;
  std::string_view path;
};

constexpr double capitalHeight = 14;
constexpr double letterGap = 3.6;
constexpr double spaceWidth = 5.5;
constexpr std::string_view unknownPath = "0,0 0,12 7,12 7,0 0,0";

constexpr auto glyphs = std::to_array<Glyph>({
    {"!", "0,14 0,4.5 | 0,0 0,0.5"},
    {"\"", "0,14 0,10 | 3.5,14 3.5,10"},
    {"#", "2,0 4,14 | 6.5,0 8.5,14 | 0,4.5 10,4.5 | 0.5,9.5 10.5,9.5"},
    {"$", "7.5,11 ~6.5,13 4,13 ~0.5,13 ~0.5,8 4,7 ~8,6 ~8,1 4,1 ~1,1 0,3 | 4,-1.5 4,15.5"},
    {"%", "2,0 11,14 | 0,11 ~0,14 ~4.5,14 ~4.5,8 ~0,8 0,11 | 8.5,3 ~8.5,6 ~13,6 ~13,0 ~8.5,0 8.5,3"},
    {"&", "11,0 3,9 ~0.5,14 4.5,14 ~8.5,14 6,9.5 2,6.5 ~0,5 ~0,0 4,0 ~9,0 10.5,6.5"},
    {"'", "0,14 0,10"},
    {"(", "3.5,15 ~0,11.5 0,6 ~0,0.5 3.5,-3"},
    {")", "0,15 ~3.5,11.5 3.5,6 ~3.5,0.5 0,-3"},
    {"*", "3,14 3,7 | 0,12.2 6,8.8 | 0,8.8 6,12.2"},
    {"+", "0,6 8,6 | 4,2 4,10"},
    {",", "1,0.7 0,-2.8"},
    {"-", "0,6 5.5,6"},
    {".", "0,0 0,0.5 0.3,0.5 0.3,0 0,0"},
    {"/", "0,-2 5.5,15"},
    {"0", "0,7 ~0,14 ~8,14 ~8,0 ~0,0 0,7"},
    {"1", "0.3,11.3 4,14 4,0 | 0,0 7.6,0"},
    {"2", "0.2,11 ~0.8,14 4,14 ~7.7,14 7.7,10.4 ~7.7,8.2 5.5,5.9 0,0 8,0"},
    {"3", "0.3,11.6 ~1.2,14 4,14 ~7.5,14 ~7.5,7.5 3.2,7.5 ~8,7.5 ~8,0 4,0 ~0.8,0 0,2.6"},
    {"4", "6.8,0 6.8,14 0,4 9,4"},
    {"5", "7.3,14 1.2,14 0.5,7.7 ~1.8,8.9 4,8.9 ~8,8.9 ~8,0 3.8,0 ~0.9,0 0,2.3"},
    {"6", "7.3,12.5 ~6.4,14 4.5,14 ~0,14 0,6.5 0,4.4 ~0,0 ~8,0 ~8,8.7 ~0,8.7 0,4.4"},
    {"7", "0,14 8,14 2.7,0"},
    {"8", "4,7.6 ~0.5,7.6 ~0.5,14 ~7.5,14 ~7.5,7.6 4,7.6 ~0,7.6 ~0,0 ~8,0 ~8,7.6 4,7.6"},
    {"9", "0.7,1.5 ~1.6,0 3.5,0 ~8,0 8,7.5 8,9.6 ~8,14 ~0,14 ~0,5.3 ~8,5.3 8,9.6"},
    {":", "0,0 0,0.5 | 0,9 0,9.5"},
    {";", "1,0.7 0,-2.8 | 1,9 1,9.5"},
    {"<", "8,10.5 0,6 8,1.5"},
    {"=", "0,4 8,4 | 0,8.4 8,8.4"},
    {">", "0,10.5 8,6 0,1.5"},
    {"?", "0,11.5 ~0.7,14 3.5,14 ~7,14 7,11 ~7,9.3 5.2,8 ~3.4,6.7 3.4,4.5 | 3.4,0 3.4,0.5"},
    {"@", "10,6 ~10,9.5 ~4,9.5 ~4,2.5 ~10,2.5 10,6 ~10,2.5 ~14,2.5 14,6 ~14,14 ~0,14 ~0,-2 7,-2 10,-1.5"},
    {"A", "0,0 5.5,14 11,0 | 1.8,4.4 9.2,4.4"},
    {"B", "0,7.5 4.5,7.5 ~8.2,7.5 ~8.2,14 4.5,14 0,14 0,0 4.8,0 ~8.8,0 ~8.8,7.5 4.5,7.5"},
    {"C", "10.5,11.3 ~9.2,14 6,14 ~0,14 ~0,0 6,0 ~9.2,0 10.5,2.7"},
    {"D", "0,0 0,14 3.8,14 ~10,14 ~10,0 3.8,0 0,0"},
    {"E", "8,14 0,14 0,0 8,0 | 0,7.3 7,7.3"},
    {"F", "8,14 0,14 0,0 | 0,7 7,7"},
    {"G", "10.5,11.3 ~9.2,14 6,14 ~0,14 ~0,0 6,0 ~11,0 11,6.5 6.5,6.5"},
    {"H", "0,0 0,14 | 10,0 10,14 | 0,7.3 10,7.3"},
    {"I", "0,0 0,14"},
    {"J", "6.5,14 6.5,4 ~6.5,0 3,0 ~0.5,0 0,2.5"},
    {"K", "0,0 0,14 | 8.7,14 0,5 | 3.2,8.2 9.2,0"},
    {"L", "0,14 0,0 7.5,0"},
    {"M", "0,0 0,14 6.2,1 12.4,14 12.4,0"},
    {"N", "0,0 0,14 10,0 10,14"},
    {"O", "0,7 ~0,14 ~12,14 ~12,0 ~0,0 0,7"},
    {"P", "0,0 0,14 4.5,14 ~8.7,14 ~8.7,6 4.5,6 0,6"},
    {"Q", "0,7 ~0,14 ~12,14 ~12,0 ~0,0 0,7 | 7,3.5 12,-1.5"},
    {"R", "0,0 0,14 4.5,14 ~8.5,14 ~8.5,6.5 4.5,6.5 0,6.5 | 4.5,6.5 9,0"},
    {"S", "8.4,11.8 ~7.4,14 4.5,14 ~0.5,14 0.5,10.7 ~0.5,8.2 4.5,7.2 ~8.8,6.1 8.8,3.4 ~8.8,0 4.4,0 ~1,0 0,2.6"},
    {"T", "0,14 10,14 | 5,14 5,0"},
    {"U", "0,14 0,5 ~0,0 ~10,0 10,5 10,14"},
    {"V", "0,14 5.3,0 10.6,14"},
    {"W", "0,14 3.8,0 7.8,13.5 11.8,0 15.6,14"},
    {"X", "0,0 9.6,14 | 0,14 9.6,0"},
    {"Y", "0,14 5,6 10,14 | 5,6 5,0"},
    {"Z", "0.3,14 9,14 0,0 9.3,0"},
    {"[", "3,15 0,15 0,-3 3,-3"},
    {"\\", "0,15 5.5,-2"},
    {"]", "0,15 3,15 3,-3 0,-3"},
    {"^", "0,9 3.5,14 7,9"},
    {"_", "0,-2.5 8,-2.5"},
    {"`", "0,15 2,12.5"},
    {"a", "0.6,8.4 ~1.6,10 3.8,10 ~7,10 7,6.8 7,0 | 7,5.7 4,5.7 ~0,5.7 0,2.7 ~0,0 2.9,0 ~5.8,0 7,2.6"},
    {"b", "0,14.5 0,0 | 0,5 ~0,10 ~8,10 ~8,0 ~0,0 0,5"},
    {"c", "7.2,8.2 ~6.3,10 4.1,10 ~0,10 ~0,0 4.1,0 ~6.3,0 7.2,1.8"},
    {"d", "8,14.5 8,0 | 0,5 ~0,10 ~8,10 ~8,0 ~0,0 0,5"},
    {"e", "0,5.3 7.8,5.3 ~7.8,10 4,10 ~0,10 ~0,0 4.2,0 ~6.4,0 7.4,1.5"},
    {"f", "5.5,14.5 4.7,14.5 ~2,14.5 2,11.5 2,0 | 0,10 5.2,10"},
    {"g", "8,10 8,0 ~8,-4 4,-4 ~1.8,-4 0.7,-2.7 | 0,5.2 ~0,10 ~8,10 ~8,0.4 ~0,0.4 0,5.2"},
    {"h", "0,14.5 0,0 | 0,6 ~0.6,10 4,10 ~7.3,10 7.3,6.5 7.3,0"},
    {"i", "0,0 0,10 | 0,13.8 0,14.2"},
    {"j", "2,10 2,-1.5 ~2,-4 0,-4 | 2,13.8 2,14.2"},
    {"k", "0,14.5 0,0 | 6.5,10 0,3.7 | 2.5,6 7,0"},
    {"l", "0,14.5 0,2.2 ~0,0 1.8,0"},
    {"m", "0,10 0,0 | 0,6.3 ~0.5,10 3.4,10 ~6.2,10 6.2,6.8 6.2,0 | 6.2,6.3 ~6.7,10 9.6,10 ~12.4,10 12.4,6.8 12.4,0"},
    {"n", "0,10 0,0 | 0,6 ~0.6,10 4,10 ~7.3,10 7.3,6.5 7.3,0"},
    {"o", "0,5 ~0,10 ~8.4,10 ~8.4,0 ~0,0 0,5"},
    {"p", "0,10 0,-4 | 0,5 ~0,10 ~8,10 ~8,0 ~0,0 0,5"},
    {"q", "8,10 8,-4 | 0,5 ~0,10 ~8,10 ~8,0 ~0,0 0,5"},
    {"r", "0,10 0,0 | 0,5.7 ~0.6,10 4.6,10"},
    {"s", "6.5,8.5 ~5.6,10 3.5,10 ~0.3,10 0.3,7.6 ~0.3,5.8 3.5,5.1 ~6.8,4.4 6.8,2.5 ~6.8,0 3.4,0 ~0.9,0 0,1.7"},
    {"t", "1.9,13 1.9,2.6 ~1.9,0 4.3,0 5.2,0 | 0,10 5.2,10"},
    {"u", "7.3,0 7.3,10 | 7.3,4 ~6.7,0 3.3,0 ~0,0 0,3.5 0,10"},
    {"v", "0,10 3.9,0 7.8,10"},
    {"w", "0,10 3,0 6.1,9.7 9.2,0 12.2,10"},
    {"x", "0,0 7.2,10 | 0,10 7.2,0"},
    {"y", "0,10 4,0 | 7.8,10 3.3,-2 ~2.5,-4 0.6,-4"},
    {"z", "0.2,10 6.8,10 0,0 7,0"},
    {"{", "4.5,15 ~2.2,15 2.2,12.5 2.2,8.5 ~2.2,6 0,6 ~2.2,6 2.2,3.5 2.2,-0.5 ~2.2,-3 4.5,-3"},
    {"|", "0,15 0,-3"},
    {"}", "0,15 ~2.3,15 2.3,12.5 2.3,8.5 ~2.3,6 4.5,6 ~2.3,6 2.3,3.5 2.3,-0.5 ~2.3,-3 0,-3"},
    {"~", "0,5.3 ~1.7,8.5 4.2,6 ~6.7,3.5 8.4,6.7"},
    {"°", "0,11.7 ~0,14 ~4.6,14 ~4.6,9.4 ~0,9.4 0,11.7"},
    {"²", "0,13.7 ~0.6,15 2.2,15 ~4.3,15 4.3,13 ~4.3,12 3,10.8 0,8 4.6,8"},
    {"³", "0,14 ~0.7,15 2.1,15 ~4.2,15 ~4.2,11.7 1.8,11.7 ~4.5,11.7 ~4.5,8 2.1,8 ~0.6,8 0,9.1"},
    {"µ", "7.3,0 7.3,10 | 7.3,4 ~6.7,0 3.3,0 ~0,0 0,3.5 | 0,10 0,-4"},
    {"·", "0,6 0,6.5"},
    {"×", "0,2.5 7,9.5 | 0,9.5 7,2.5"},
});

struct PathPoint {
  Point position;
  bool rounded = false;
};

std::vector<PathPoint> parseStroke(const std::string& stroke) {
  std::istringstream stream(stroke);
  stream.imbue(std::locale::classic());
  std::vector<PathPoint> points;
  while (!(stream >> std::ws).eof()) {
    PathPoint& point = points.emplace_back(PathPoint{.rounded = stream.peek() == '~'});
    (stream.ignore(point.rounded ? 1 : 0) >> point.position.x).ignore() >> point.position.y;
  }
  return points;
}

/// The points that the pen passes, with each rounded corner as an arc of an ellipse (a rational Bézier curve).
std::vector<Point> trace(const std::vector<PathPoint>& points) {
  constexpr int arcSteps = 8;
  constexpr double cornerWeight = 0.75;
  std::vector<Point> line;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& corner = points[i].position;
    if (!points[i].rounded) {
      line.push_back(corner);
      continue;
    }
    const Point from = line.back();
    const Point to = points[i + 1].rounded ? 0.5 * (corner + points[i + 1].position) : points[i + 1].position;
    for (int step = 1; step <= arcSteps; ++step) {
      const double t = static_cast<double>(step) / arcSteps;
      const Point weights{(1 - t) * (1 - t), 2 * cornerWeight * t * (1 - t), t * t};
      line.push_back((weights.x * from + weights.y * corner + weights.z * to) / (weights.x + weights.y + weights.z));
    }
  }
  return line;
}

/// Draws a path with its left edge at `left`, and returns its right edge.
double append(std::string_view path, double left, Lettering& lettering) {
  std::istringstream strokes{std::string(path)};
  const Point offset{left, 0, 0};
  double right = left;
  for (std::string stroke; std::getline(strokes, stroke, '|');) {
    const std::vector<Point> line = trace(parseStroke(stroke));
    for (std::size_t i = 1; i < line.size(); ++i) {
      lettering.strokes.push_back({(offset + line[i - 1]) / capitalHeight, (offset + line[i]) / capitalHeight});
      right = std::max({right, left + line[i - 1].x, left + line[i].x});
    }
  }
  return right;
}

}  // namespace

Lettering letter(std::string_view text) {
  Lettering lettering;
  double left = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool continuesCharacter = (static_cast<unsigned char>(text.front()) & 0xc0) == 0x80;
    if (continuesCharacter) continue;
    if (text.front() == ' ') {
      left += spaceWidth;
      continue;
    }
    const auto glyph = std::ranges::find_if(glyphs, [&](const Glyph& g) { return text.starts_with(g.character); });
    const double right = append(glyph == glyphs.end() ? unknownPath : glyph->path, left, lettering);
    lettering.width = right / capitalHeight;
    left = right + letterGap;
  }
  return lettering;
}

}  // namespace coppice::detail
