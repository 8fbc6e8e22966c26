#include "model/readers/hub.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <thread>

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/http.hpp"
#include "base/messages/model.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

constexpr int kHttpOk = 200;
constexpr int kHttpUnauthorized = 401;
constexpr int kHttpForbidden = 403;
constexpr int kHttpNotFound = 404;

bool is_name(const std::string& text) {
  return !text.empty() && text.front() != '.' && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
}

bool is_on(const char* name) {
  const std::string value = fold(environment(name));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

fs::path path_from(const char* name, const fs::path& fallback) {
  const std::string value = environment(name);
  if (value.starts_with("~/")) return fs::path(environment("HOME")) / value.substr(2);
  return value.empty() ? fallback : fs::path(value);
}

fs::path hub_home() {
  return path_from("HF_HOME",
                   path_from("XDG_CACHE_HOME", fs::path(environment("HOME")) / ".cache") / "huggingface");
}

// It is empty where there is no such file.
std::string line_in(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) ? std::string(trim(read_text(file))) : "";
}

std::string token() {
  if (is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return "";
  for (const char* name : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    if (std::string value(trim(environment(name))); !value.empty()) return value;
  }
  return line_in(path_from("HF_TOKEN_PATH", hub_home() / "token"));
}

HubFailure explain(HttpResponse response, const HubId& id, const std::string& endpoint, bool has_token) {
  const std::string& code = response.headers[fold("X-Error-Code")];
  const auto status = response.status;
  if (code == "GatedRepo")
    return {msg::hub_gated,
            (has_token ? msg::hub_ask_with_token : msg::hub_ask_and_set_token)(endpoint, id.repository)};
  if (code == "RevisionNotFound") return {msg::hub_no_revision(id.revision), msg::hub_check_revision};
  if (code == "EntryNotFound") return {msg::hub_no_config, msg::hub_name_base_model};
  if (code == "RepoNotFound" || status == kHttpNotFound || (status == kHttpUnauthorized && !has_token))
    return {msg::hub_no_model(endpoint),
            has_token ? msg::hub_private_needs_other_token : msg::hub_private_needs_token};
  if (status == kHttpUnauthorized) return {msg::hub_bad_token(endpoint), msg::hub_renew_token};
  if (status == kHttpForbidden) return {msg::hub_refused(endpoint), msg::hub_check_access};
  return {msg::hub_bad_status(endpoint, status), msg::hub_try_later};
}

// As huggingface_hub's http_backoff: five more tries, after the pause that the server asks for, or else after
// one that doubles from 1 s to 8 s.
HttpResponse fetch_patiently(const HttpRequest& request) {
  constexpr int kRetries = 5;
  constexpr double kLongestBackoff = 8;
  // Nobody wants to wait longer for a forecast.
  constexpr double kLongestPause = 60;
  for (int retries = 0;; ++retries) {
    HttpResponse response = fetch(request);
    const double pause = parse_number(response.headers[fold("Retry-After")])
                             .value_or(std::min(std::exp2(retries), kLongestBackoff));
    if (!is_transient(response.status) || retries == kRetries || pause > kLongestPause) return response;
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
  }
}

}  // namespace

std::optional<HubId> parse_hub_id(const std::string& text) {
  const std::size_t at = text.find('@');
  const HubId id{text.substr(0, at), at == std::string::npos ? "main" : text.substr(at + 1)};
  const std::vector<std::string> words = split(id.repository, '/');
  const bool is_id = words.size() == 2 && std::ranges::all_of(words, is_name) && !id.revision.empty() &&
                     std::ranges::all_of(split(id.revision, '/'), is_name) && !text.ends_with(".json");
  return is_id ? std::optional(id) : std::nullopt;
}

std::optional<fs::path> cached_config(const HubId& id) {
  const std::vector<std::string> words = split(id.repository, '/');
  const fs::path folder = path_from("HF_HUB_CACHE", path_from("HUGGINGFACE_HUB_CACHE", hub_home() / "hub")) /
                          fmt::format("models--{}--{}", words[0], words[1]);
  const std::string commit = line_in(folder / "refs" / id.revision);
  const fs::path file = folder / "snapshots" / (is_name(commit) ? commit : id.revision) / "config.json";
  std::error_code absent;
  return fs::is_regular_file(file, absent) ? std::optional(file) : std::nullopt;
}

std::variant<Value, HubFailure> hub_config(const HubId& id) {
  if (const std::optional<fs::path> file = cached_config(id))
    return parse_json(read_text(*file), file->string());
  for (const char* name : {"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}) {
    if (is_on(name)) return HubFailure{msg::hub_offline(name), msg::hub_unset_offline};
  }
  std::string endpoint = environment("HF_ENDPOINT");
  if (endpoint.empty()) endpoint = "https://huggingface.co";
  while (endpoint.ends_with('/')) endpoint.pop_back();
  const std::string secret = token();
  const std::optional<double> timeout = parse_number(environment("HF_HUB_DOWNLOAD_TIMEOUT"));
  HttpRequest request{
      fmt::format("{}/{}/resolve/{}/config.json", endpoint, id.repository, percent_encode(id.revision)),
      secret.empty() ? "" : "Bearer " + secret};
  if (timeout) request.timeout = std::clamp(*timeout * kSecond, kSecond, kHour);
  // The desktop app reads its job anew at every edit.
  static std::mutex mutex;
  static std::map<std::string, Value> fetched;
  if (const std::scoped_lock lock(mutex); fetched.contains(request.url)) return fetched.at(request.url);
  try {
    HttpResponse response = fetch_patiently(request);
    if (response.status != kHttpOk)
      return explain(std::move(response), id, origin_of(endpoint), !secret.empty());
    // A proxy's page might repeat the request, so nothing but JSON is ever quoted in a message.
    if (!trim(response.body).starts_with('{')) throw HttpError(msg::hub_answer_not_config);
    const std::scoped_lock lock(mutex);
    return fetched[request.url] = parse_json(response.body, id.repository + "/config.json");
  } catch (const HttpError& error) {
    return HubFailure{msg::hub_unreachable(origin_of(endpoint), message_of(error)), msg::hub_check_network};
  }
}

}  // namespace meshplan
