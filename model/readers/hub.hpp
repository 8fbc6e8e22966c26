// A model's config.json from the Hugging Face cache or hub, under the variables that huggingface_hub reads.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/documents/document.hpp"

namespace meshplan {

struct HubId {
  std::string repository;
  std::string revision;
};

// Reads `owner/name` or `owner/name@revision`.
std::optional<HubId> parse_hub_id(const std::string& text);

// Why there is no config, and what to do about it.
struct HubFailure {
  Message reason;
  Message hint;
};

// The config.json that the cache holds, if any.
std::optional<std::filesystem::path> cached_config(const HubId& id);

// It writes nothing to the cache.
std::variant<Value, HubFailure> hub_config(const HubId& id);

}  // namespace meshplan
