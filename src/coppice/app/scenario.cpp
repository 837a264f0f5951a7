#include "coppice/app/scenario.hpp"

#include <limits>
#include <sstream>
#include <type_traits>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/error.hpp"

namespace coppice {

Scenario::Scenario(const detail::Setting& top) : top_(std::make_shared<detail::Setting>(top)) {}

detail::Setting Scenario::at(const std::string& key) const {
  detail::Setting setting = *top_;
  std::istringstream parts(key);
  for (std::string part; std::getline(parts, part, '.');) setting = setting[part];
  return setting;
}

bool Scenario::has(const std::string& key) const { return at(key).exists(); }

double Scenario::getPositive(const std::string& key) const { return at(key).positive(); }

double Scenario::getNonNegative(const std::string& key) const { return at(key).nonNegative(); }

std::string Scenario::getChoice(const std::string& key, const std::vector<std::string>& words) const {
  if (words.empty()) throw UsageError("the choice \"" + key + "\" has no words to choose from");
  return at(key).orElse(words.front()).choice(words);
}

void Scenario::refuse(const std::string& key, const std::string& statement) const { at(key).refuse(statement); }

template <class T>
T Scenario::get(const std::string& key) const {
  const detail::Setting setting = at(key);
  const auto dimensions = [&] { return setting.value().items.size() == 2 ? 2 : 3; };
  if constexpr (std::is_same_v<T, bool>) {
    return setting.flag();
  } else if constexpr (std::is_integral_v<T>) {
    // Numbers pass through a double, which holds no larger integer exactly.
    constexpr std::int64_t most = std::min<std::int64_t>(std::numeric_limits<T>::max(), (std::int64_t{1} << 53) - 1);
    return static_cast<T>(setting.integer(-most, most));
  } else if constexpr (std::is_same_v<T, double>) {
    return setting.number();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return setting.text();
  } else if constexpr (std::is_same_v<T, Point>) {
    return setting.point(dimensions());
  } else if constexpr (std::is_same_v<T, Formula<double>>) {
    return setting.formula();
  } else {
    return setting.vectorFormula(dimensions());
  }
}

template <class T>
T Scenario::get(const std::string& key, const T& fallback) const {
  if constexpr (std::is_same_v<T, Point>) {
    at(key).orElse(detail::Value::vector(fallback));
  } else {
    at(key).orElse(fallback);
  }
  return get<T>(key);
}

template bool Scenario::get(const std::string&) const;
template int Scenario::get(const std::string&) const;
template std::int64_t Scenario::get(const std::string&) const;
template double Scenario::get(const std::string&) const;
template std::string Scenario::get(const std::string&) const;
template Point Scenario::get(const std::string&) const;
template Formula<double> Scenario::get(const std::string&) const;
template Formula<Point> Scenario::get(const std::string&) const;

template bool Scenario::get(const std::string&, const bool&) const;
template int Scenario::get(const std::string&, const int&) const;
template std::int64_t Scenario::get(const std::string&, const std::int64_t&) const;
template double Scenario::get(const std::string&, const double&) const;
template std::string Scenario::get(const std::string&, const std::string&) const;
template Point Scenario::get(const std::string&, const Point&) const;

}  // namespace coppice
