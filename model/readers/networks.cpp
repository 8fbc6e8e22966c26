#include "model/readers/networks.hpp"

#include <algorithm>

#include "base/messages/model.hpp"
#include "base/text.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {
namespace {

// These are torchvision's defaults: ResNet-50 on ImageNet, and RetinaNet on COCO.
constexpr std::array<Count, 4> kResNet50Stages{3, 4, 6, 3};
constexpr Count kStemChannels = 64;
constexpr Count kDownsampling = 2;  // Each stage but the first starts with this stride.
constexpr Count kPyramidChannels = 256;
constexpr Count kAnchors = 9;
constexpr Count kImageNetClasses = 1000;
constexpr Count kCocoClasses = 91;
constexpr ImageSize kImageNetImage{224, 224};
constexpr ImageSize kCocoImage{800, 800};
constexpr Count kTowers = 2;

std::vector<Count> read_counts(const Value& list, Range each, Range length) {
  std::vector<Count> counts;
  for (const Value& item : read_list(list)) counts.push_back(read_count(item, each));
  if (real(std::ssize(counts)) < length.least || real(std::ssize(counts)) > length.most) {
    list.refuse(msg::shape_entry_count(counts.size()),
                length.least == length.most ? msg::shape_give_count(length.least)
                                            : msg::shape_give_range(length.least, length.most));
  }
  return counts;
}

std::vector<Count> read_widths(const Fields& fields, std::string_view key, double fewest) {
  return read_counts(fields.at(key), kWidthRange, {fewest, kLayerRange.most});
}

// `rows` is one count for all tables, or a list with one for each.
Tables read_tables(const Fields& fields, std::optional<Count> count) {
  Tables tables{read_counts(fields.at("rows"), kRowsRange, kTablesRange), fields.count("dim", kWidthRange),
                fields.maybe_count("lookups", kWidthRange).value_or(1)};
  if (count && !fields.at("rows").is_list()) tables.rows.resize(*count, tables.rows.front());
  if (count && *count != std::ssize(tables.rows))
    fields.at("rows").refuse(msg::shape_not_one_entry_a_table(*count), msg::shape_give_rows);
  return tables;
}

void read_backbone(const Fields& fields, NetworkShape& shape) {
  const bool detects = shape.kind == NetworkFamily::retinanet;
  constexpr double kStages = kResNet50Stages.size();
  shape.stages.assign(kResNet50Stages.begin(), kResNet50Stages.end());
  if (const Value* stages = fields.find("stages"))
    shape.stages = read_counts(*stages, {1, kLayerRange.most / kStages}, {kStages, kStages});
  shape.classes =
      fields.maybe_count("classes", kVocabRange).value_or(detects ? kCocoClasses : kImageNetClasses);
  shape.image = detects ? kCocoImage : kImageNetImage;
  if (const Value* size = fields.find("image_size")) shape.image = read_image_size(*size);
}

Stream samples(Count width) { return {Stream::Kind::samples, width}; }

// Each pair of widths becomes a block.
void add_layers(Architecture& model, std::span<const Count> widths, Dense first) {
  for (std::size_t i = 1; i < widths.size(); ++i) {
    first.inputs = widths[i - 1];
    first.outputs = widths[i];
    model.add({{first}, samples(first.copies * first.inputs)});
    first.raw = false;
    first.follows_relu = true;
  }
}

void add_classifier(Architecture& model, const Stream& stream, Count labels) {
  model.add({{Head{.kind = HeadKind::classifier, .vocab = labels, .norm = false, .bias = true}}, stream});
}

// The last pair of widths is the head.
void add_mlp(Architecture& model, std::span<const Count> widths, const Dense& first) {
  add_layers(model, widths.first(widths.size() - 1), first);
  add_classifier(model, samples(widths[widths.size() - 2]), widths.back());
}

Stream add_backbone(Architecture& model, const NetworkShape& shape) {
  model.sample = SampleKind::image;
  model.vision = {shape.image};
  model.add({{Stem{kStemChannels}}, Stream{Stream::Kind::pixels, kColours}});
  Stream stream{Stream::Kind::pixels, kStemChannels, {Stem::kStride}};
  for (std::size_t stage = 0; stage < shape.stages.size(); ++stage) {
    for (Count i = 0; i < shape.stages[stage]; ++i) {
      const ResidualUnit unit{kStemChannels << stage, stage > 0 && i == 0 ? kDownsampling : 1};
      model.add({{unit}, stream});
      stream.width = unit.width * ResidualUnit::kExpansion;
      stream.grid.stride *= unit.stride;
    }
  }
  return stream;
}

}  // namespace

bool is_network(const Value& shape) {
  const Value* kind = shape.find("kind");
  return kind != nullptr && std::ranges::any_of(kEnumNames<NetworkFamily>, [&](std::string_view name) {
           return fold(name) == fold(kind->text);
         });
}

NetworkShape read_network(const Value& value) {
  NetworkShape shape{.kind = Fields(value).choice<NetworkFamily>("kind")};
  shape.name = Fields(value).maybe_string("name").value_or("custom " + std::string(name_of(shape.kind)));
  if (shape.kind == NetworkFamily::mlp) {
    const Fields fields(value, {"name", "kind", "widths", "dropout"});
    shape.widths = read_widths(fields, "widths", /*fewest=*/3);
    shape.dropout = fields.maybe_flag("dropout").value_or(false);
  } else if (shape.kind == NetworkFamily::dlrm) {
    const Fields fields(value, {"name", "kind", "tables", "rows", "dim", "lookups", "bottom", "top"});
    shape.tables = read_tables(fields, fields.maybe_count("tables", kTablesRange));
    shape.widths = read_widths(fields, "bottom", /*fewest=*/2);
    shape.top = read_widths(fields, "top", /*fewest=*/1);
    if (shape.widths.back() != shape.tables.dim)
      fields.at("bottom").refuse(msg::shape_not_table_width, msg::shape_end_with(shape.tables.dim));
  } else if (shape.kind == NetworkFamily::two_tower) {
    const Fields fields(value, {"name", "kind", "rows", "dim", "lookups", "tower"});
    shape.tables = read_tables(fields, kTowers);
    shape.widths = read_widths(fields, "tower", /*fewest=*/1);
    shape.widths.insert(shape.widths.begin(), shape.tables.dim);
  } else {
    read_backbone(Fields(value, {"name", "kind", "stages", "classes", "image_size"}), shape);
  }
  return shape;
}

Architecture architecture_of(const NetworkShape& shape) {
  Architecture model{.name = shape.name, .sample = SampleKind::features};
  const Tables& tables = shape.tables;
  switch (shape.kind) {
    case NetworkFamily::mlp:
      add_mlp(model, shape.widths, {.dropout = shape.dropout, .raw = true, .follows_relu = false});
      break;
    case NetworkFamily::resnet: add_classifier(model, add_backbone(model, shape), shape.classes); break;
    case NetworkFamily::retinanet:
      model.add({{Pyramid{kPyramidChannels, kAnchors, shape.classes}}, add_backbone(model, shape)});
      break;
    case NetworkFamily::dlrm: {
      const Interaction interaction{std::ssize(tables.rows) + 1, tables.dim};
      std::vector<Count> top = shape.top;
      top.insert(top.begin(), interaction.outputs());
      add_layers(model, shape.widths, {.raw = true, .follows_relu = false});
      model.add({{tables, interaction}, samples(tables.dim)});
      add_mlp(model, top, {.follows_relu = false});
      break;
    }
    case NetworkFamily::two_tower:
      model.add({{tables}, samples(0)});
      add_layers(model, shape.widths, {.copies = kTowers, .follows_relu = false});
      model.add({{Similarity{shape.widths.back()}}, samples(kTowers * shape.widths.back())});
  }
  return model;
}

}  // namespace meshplan
