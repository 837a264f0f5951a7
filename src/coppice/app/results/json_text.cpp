#include "coppice/app/results/json_text.hpp"

#include <nlohmann/json.hpp>

namespace coppice::detail {
namespace {

using Json = nlohmann::ordered_json;

struct ScalarToJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const auto& scalar) const { return scalar; }
};

Json convert(const Value& value) {
  if (value.kind == Value::Kind::scalar) return std::visit(ScalarToJson{}, value.scalar);
  Json json = value.kind == Value::Kind::list ? Json::array() : Json::object();
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    (json.is_array() ? json[i] : json[value.keys[i]]) = convert(value.items[i]);
  }
  return json;
}

}  // namespace

std::string toJson(const Value& value) {
  return convert(value).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace coppice::detail
