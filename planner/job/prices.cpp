#include "planner/job/prices.hpp"

#include <algorithm>

#include "base/documents/csv.hpp"
#include "base/messages/job.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

using Prices = std::map<std::string, OwnPrice>;

// Spreadsheets save a currency's format along with the figure.
UsdRate read_rate(Value value) {
  std::string text = read_string(value);
  for (const std::string_view unit : {"US$", "USD", "$"}) {
    if (const std::size_t at = text.find(unit); at != std::string::npos) text.erase(at, unit.size());
  }
  if (!parse_number(text)) value.refuse(msg::job_not_a_price, msg::job_write_price_like);
  value.text = text;
  return read_number(value, {kPositive.least, kPriceRange.most}) * kUsdPerHour;
}

void add(Prices& prices, const Value& node, const OwnPrice& price, std::span<const std::string> known) {
  const std::string name = read_string(node);
  if (std::ranges::find(known, fold(name), fold) == known.end())
    node.refuse(msg::job_price_of_unknown_node, suggest(name, known));
  const OwnPrice& kept = prices.try_emplace(fold(name), price).first->second;
  if (kept.on_demand != price.on_demand || kept.spot != price.spot)
    node.refuse(msg::job_two_prices, msg::job_keep_one_price);
}

const Value* first_of(const Value& row, std::initializer_list<std::string_view> columns) {
  for (const std::string_view column : columns) {
    if (const Value* cell = row.find(column)) return cell;
  }
  return nullptr;
}

Prices read_price_file(const Value& path, std::span<const std::string> known) {
  const Value rows = read_csv(read_path(path), {"node", "instance", "instance_type", "usd_per_hour",
                                                "usd_per_node_hour", "price", "spot_usd_per_hour", "spot"});
  Prices prices;
  for (const Value& row : rows.items) {
    const Value* node = first_of(row, {"node", "instance", "instance_type"});
    OwnPrice price;
    if (const Value* cell = first_of(row, {"usd_per_hour", "usd_per_node_hour", "price"}))
      price.on_demand = read_rate(*cell);
    if (const Value* cell = first_of(row, {"spot_usd_per_hour", "spot"})) price.spot = read_rate(*cell);
    if (price.on_demand || price.spot)
      add(prices, node != nullptr ? *node : Fields(row).at("node"), price, known);
  }
  if (prices.empty()) {
    throw InputError(rows.origin, {.reason = msg::job_no_prices, .hint = msg::job_give_price_columns});
  }
  return prices;
}

}  // namespace

std::string short_name(const Node& node) {
  const std::filesystem::path path = node.name.empty() ? node.gpu.name : node.name;
  return (path.is_absolute() ? path.stem() : path).string();
}

Prices read_prices(const Value& prices, std::span<const std::string> known) {
  Prices read;
  // A price given without saying which kind is the one that the user would pay.
  const auto add_either = [&](const std::string& node, const Value& figure) {
    Value name = scalar(node, figure.origin);
    name.path = prices.path;
    add(read, name, {read_rate(figure), read_rate(figure)}, known);
  };
  if (prices.is_map()) {
    for (const Value& entry : prices.items) add_either(entry.key, entry);
    return read;
  }
  const std::string text = read_string(prices);
  std::error_code absent;
  if (text.find('=') == std::string::npos || std::filesystem::exists(read_path(prices), absent))
    return read_price_file(prices, known);
  for (const std::string& pair : split(text, ',')) {
    const std::vector<std::string> halves = split(pair, '=');
    if (halves.size() != 2) prices.refuse(msg::job_not_a_price_list, msg::job_write_price_list_like);
    Value figure = prices;
    figure.text = halves[1];
    add_either(halves[0], figure);
  }
  return read;
}

}  // namespace meshplan
