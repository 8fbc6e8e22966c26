#include "exec/tracking/mlflow.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/environment.hpp"
#include "base/http.hpp"
#include "base/messages/common.hpp"
#include "base/messages/run.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

using Json = nlohmann::json;

// These are MLflow's limits on a batch, and its client's policy (mlflow/utils/validation.py and
// request_utils.py).
constexpr std::size_t kMostMetrics = 1000;
constexpr std::size_t kMostParams = 100;
constexpr std::size_t kLongestParam =
    500;  // The oldest servers take no more, and it keeps a batch under 1 MB.
constexpr double kUsualRetries = 7;
constexpr double kUsualBackoff = 2;
constexpr double kUsualTimeoutSeconds = 120;
// A request has the time to upload its body at this rate, which is assumed.
constexpr ByteRate kSlowestUpload{1e5};

// Right after a run, its GPUs are still being paid for.
constexpr Seconds kShortPatience = 10 * kSecond;

double number_from_environment(const char* name, double usual) {
  return std::max(0.0, parse_number(environment(name)).value_or(usual));
}

// Each three bytes become four digits of six bits, as in RFC 4648.
std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(3, bytes.size()))) {
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i)
      group = group << 8U | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= bytes.size() ? kDigits[group >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

HttpRequest server() {
  HttpRequest request{.url = environment("MLFLOW_TRACKING_URI"),
                      .trusted_certificates = environment("MLFLOW_TRACKING_SERVER_CERT_PATH"),
                      .own_certificate = environment("MLFLOW_TRACKING_CLIENT_CERT_PATH"),
                      .insecure = fold(environment("MLFLOW_TRACKING_INSECURE_TLS")) == "true"};
  request.headers["X-MLFLOW-WORKSPACE"] = environment("MLFLOW_WORKSPACE");
  const bool is_databricks = request.url == "databricks";
  if (is_databricks) request.url = environment("DATABRICKS_HOST");
  if (is_databricks && !request.url.empty() && !request.url.starts_with("http"))
    request.url.insert(0, "https://");
  if (!request.url.starts_with("http://") && !request.url.starts_with("https://"))
    throw HttpError(msg::mlflow_uri_not_a_server);
  while (request.url.ends_with('/')) request.url.pop_back();
  const std::string token = environment(is_databricks ? "DATABRICKS_TOKEN" : "MLFLOW_TRACKING_TOKEN");
  const std::string user = environment("MLFLOW_TRACKING_USERNAME");
  const std::string password = environment("MLFLOW_TRACKING_PASSWORD");
  if (!token.empty()) request.authorization = "Bearer " + token;
  if (!is_databricks && !user.empty() && !password.empty())
    request.authorization = "Basic " + base64(user + ":" + password);
  return request;
}

class Client {
 public:
  explicit Client(Seconds patience) : server_(server()), patience_(patience) {}

  // An answer whose error_code is `tolerated` comes back as null.
  Json call(const std::string& path, const Json& body = {}, std::string_view tolerated = "") {
    const std::string text = body.is_null() ? "" : body.dump(-1, ' ', false, Json::error_handler_t::replace);
    return send(body.is_null() ? "GET" : "POST", "mlflow/" + path, text, tolerated);
  }

  Json send(const std::string& method, const std::string& path, const std::string& body,
            std::string_view tolerated = "") {
    HttpRequest request = server_;
    request.url += "/api/2.0/" + path;
    request.method = method;
    request.body = body;
    request.content_type = method == "PUT" ? "application/octet-stream" : "application/json";
    const HttpResponse response = with_retries(request);
    Json answer = Json::parse(response.body, nullptr, false);
    if (response.status == 200) return answer;
    // A server's own words may repeat the request, so only a code of capitals is shown.
    std::string code =
        answer.is_object() && answer["error_code"].is_string() ? answer["error_code"].get<std::string>() : "";
    if (!code.empty() && code == tolerated) return nullptr;
    if (code.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string::npos) code.clear();
    throw HttpError(
        msg::mlflow_answered(origin_of(server_.url), trim(fmt::format("{} {}", response.status, code))));
  }

 private:
  // Only time that is lost counts against the patience: a failure's, and an answer's beyond its first second.
  HttpResponse with_retries(HttpRequest& request) {
    for (int retries = 0;; ++retries) {
      const Seconds pause =
          retries == 0 ? Seconds()
                       : number_from_environment("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", kUsualBackoff) *
                             std::exp2(retries) * kSecond;
      request.timeout = std::max(
          kSecond,
          std::min(patience_,
                   number_from_environment("MLFLOW_HTTP_REQUEST_TIMEOUT", kUsualTimeoutSeconds) * kSecond));
      const Seconds upload = Bytes(real(std::ssize(request.body))) / kSlowestUpload;
      request.whole_time = request.timeout + upload;
      const Count start = milliseconds_now();
      const auto gives_up = [&] {
        patience_ -= real(milliseconds_now() - start) * kMillisecond + pause;
        return patience_ <= Seconds() ||
               retries >= number_from_environment("MLFLOW_HTTP_REQUEST_MAX_RETRIES", kUsualRetries);
      };
      try {
        HttpResponse response = fetch(request);
        if (!is_transient(response.status))
          patience_ -=
              std::max(Seconds(), real(milliseconds_now() - start) * kMillisecond - upload - kSecond);
        if (!is_transient(response.status) || gives_up()) return response;
      } catch (const HttpError& error) {
        if (gives_up()) throw HttpError(msg::colon(origin_of(server_.url), error.message()));
      }
      std::this_thread::sleep_for(std::chrono::duration<double>(pause / kSecond));
    }
  }

  HttpRequest server_;
  Seconds patience_;
};

Json run_info(Client& client, const std::string& id) {
  return client.call("runs/get?run_id=" + percent_encode(id)).at("run").at("info");
}

std::string experiment_of(Client& client, const Tracked& run) {
  if (!run.parent.empty()) return run_info(client, run.parent).at("experiment_id");
  if (std::string id = environment("MLFLOW_EXPERIMENT_ID"); !id.empty()) return id;
  std::string name = environment("MLFLOW_EXPERIMENT_NAME");
  if (name.empty())
    name = environment("MLFLOW_TRACKING_URI") == "databricks" ? "/Shared/meshplan" : "meshplan";
  const std::string lookup = "experiments/get-by-name?experiment_name=" + percent_encode(name);
  // Another process may make it first, so it is looked up again either way.
  if (client.call(lookup, {}, "RESOURCE_DOES_NOT_EXIST").is_null())
    client.call("experiments/create", {{"name", name}}, "RESOURCE_ALREADY_EXISTS");
  return client.call(lookup).at("experiment").at("experiment_id");
}

void log_all(Client& client, const std::string& id, const char* kind, const std::vector<Json>& entries,
             std::size_t most) {
  for (std::span<const Json> rest = entries; !rest.empty();) {
    const std::span<const Json> batch = rest.first(std::min(most, rest.size()));
    client.call("runs/log-batch", {{"run_id", id}, {kind, std::vector(batch.begin(), batch.end())}});
    rest = rest.subspan(batch.size());
  }
}

std::filesystem::path keep_somewhere(const Tracked& run) {
  const std::string name = fmt::format("meshplan-unsent-{}-{}", run.start_ms, ::getpid());
  const std::filesystem::path folder =
      ::access(".", W_OK) == 0 ? std::filesystem::path(name) : std::filesystem::temp_directory_path() / name;
  keep(run, folder);
  return folder;
}

}  // namespace

bool mlflow_is_wanted() { return !environment("MLFLOW_TRACKING_URI").empty(); }

Message send_to_mlflow(Tracked& run, Seconds patience) try {
  Client client(patience);
  if (run.id.empty()) {
    Json tags = Json::array({{{"key", "mlflow.source.name"}, {"value", "meshplan"}}});
    if (!run.parent.empty()) tags.push_back({{"key", "mlflow.parentRunId"}, {"value", run.parent}});
    const Json request{{"experiment_id", experiment_of(client, run)},
                       {"run_name", run.name.substr(0, kLongestParam)},
                       {"start_time", run.start_ms},
                       {"tags", tags}};
    run.id = client.call("runs/create", request).at("run").at("info").at("run_id");
  }
  std::vector<Json> params;
  params.reserve(run.params.size());
  for (const auto& [key, value] : run.params)
    params.push_back({{"key", key}, {"value", value.substr(0, kLongestParam)}});
  log_all(client, run.id, "params", params, kMostParams);
  std::vector<Json> metrics;
  for (const auto& [key, value, step] : run.metrics) {
    if (std::isfinite(value))
      metrics.push_back({{"key", key}, {"value", value}, {"timestamp", run.end_ms}, {"step", step}});
  }
  log_all(client, run.id, "metrics", metrics, kMostMetrics);
  const std::string store = run_info(client, run.id).at("artifact_uri");
  constexpr std::string_view kServed = "mlflow-artifacts:/";
  const bool is_served = store.starts_with(kServed) && !store.starts_with("mlflow-artifacts://");
  for (const auto& [name, text] : run.artifacts) {
    if (is_served)
      client.send("PUT", fmt::format("mlflow-artifacts/artifacts/{}/{}", store.substr(kServed.size()), name),
                  text);
  }
  client.call("runs/update",
              {{"run_id", run.id}, {"status", run.failed ? "FAILED" : "FINISHED"}, {"end_time", run.end_ms}});
  return is_served ? Message() : msg::mlflow_artifacts_left_out();
} catch (const Json::exception&) {
  throw HttpError(msg::mlflow_strange_answer);
}

Message send_or_keep(Tracked run) try {
  try {
    const Message left_out = send_to_mlflow(run, kShortPatience);
    if (left_out.empty()) return msg::mlflow_logged(run.id);
    return msg::mlflow_logged_in_part(run.id, left_out, keep_somewhere(run).string());
  } catch (const HttpError& error) {
    return msg::mlflow_kept(error.message(), keep_somewhere(run).string());
  }
} catch (const std::exception& error) {
  return msg::mlflow_lost(message_of(error));
}

}  // namespace meshplan
