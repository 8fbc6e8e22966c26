#include "base/http.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "base/environment.hpp"
#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

constexpr int kMostRedirects = 10;
constexpr Bytes kLargestBody = 4 * kMiB;
// However slowly an answer trickles in, it ends within this many timeouts.
constexpr long kMostTimeouts = 30;

void* open_curl() {
  void* library = ::dlopen("libcurl.so.4", RTLD_NOW);
  if (library == nullptr) throw HttpError(msg::http_no_libcurl);
  return library;
}

struct Curl {
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(::dlsym(library, name));
  }

  void* library = open_curl();
  decltype(curl_easy_init)* init = find<decltype(curl_easy_init)>("curl_easy_init");
  decltype(curl_easy_cleanup)* cleanup = find<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(curl_easy_setopt)* set = find<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(curl_easy_getinfo)* get = find<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  decltype(curl_easy_perform)* perform = find<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(curl_easy_strerror)* describe = find<decltype(curl_easy_strerror)>("curl_easy_strerror");
  decltype(curl_slist_append)* append = find<decltype(curl_slist_append)>("curl_slist_append");
  decltype(curl_slist_free_all)* free_list = find<decltype(curl_slist_free_all)>("curl_slist_free_all");
};

bool is_too_large(const HttpResponse& response) {
  return real(std::ssize(response.body)) * kByte > kLargestBody;
}

std::size_t take_body(char* data, std::size_t /*one*/, std::size_t size, HttpResponse* response) {
  response->body.append(data, size);
  return is_too_large(*response) ? 0 : size;
}

std::size_t take_header(char* data, std::size_t /*one*/, std::size_t size, HttpResponse* response) {
  const std::string_view line(data, size);
  const std::size_t colon = line.find(':');
  if (colon != std::string_view::npos)
    response->headers[fold(line.substr(0, colon))] = trim(line.substr(colon + 1));
  return size;
}

// Leaves in `next` where the answer points, if it is a redirect.
HttpResponse ask_once(const HttpRequest& request, std::string& next) {
  static const Curl curl;
  if (!request.url.starts_with("http://") && !request.url.starts_with("https://"))
    throw HttpError(msg::http_bad_scheme);
  const std::unique_ptr<CURL, decltype(curl.cleanup)> handle(curl.init(), curl.cleanup);
  std::unique_ptr<curl_slist, decltype(curl.free_list)> headers(nullptr, curl.free_list);
  const auto add_header = [&](std::string_view name, const std::string& value) {
    if (printable(value) != value) throw HttpError(msg::http_bad_header(name));
    if (!value.empty())
      headers.reset(curl.append(headers.release(), fmt::format("{}: {}", name, value).c_str()));
  };
  add_header("User-Agent", "meshplan");
  add_header("Authorization", request.authorization);
  add_header("Content-Type", request.content_type);
  for (const auto& [name, value] : request.headers) add_header(name, value);

  HttpResponse response;
  const auto set = [&](CURLoption option, auto value) { curl.set(handle.get(), option, value); };
  const long timeout = std::lround(std::ceil(request.timeout / kSecond));
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, timeout);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, timeout);
  set(CURLOPT_TIMEOUT_MS,
      std::lround(request.whole_time.value_or(real(kMostTimeouts * timeout) * kSecond) / kMillisecond));
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &response);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, &response);
  if (request.method != "GET") {
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.data());
  }
  // These name the certificates that Python's clients would trust. The last one that is set wins.
  for (const char* name : {"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const std::string file = environment(name); !file.empty()) set(CURLOPT_CAINFO, file.c_str());
  }
  if (!request.trusted_certificates.empty()) set(CURLOPT_CAINFO, request.trusted_certificates.c_str());
  if (!request.own_certificate.empty()) set(CURLOPT_SSLCERT, request.own_certificate.c_str());
  for (const CURLoption check : {CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST}) {
    if (request.insecure) set(check, 0L);
  }
  if (const CURLcode code = curl.perform(handle.get()); code != CURLE_OK) {
    throw HttpError(is_too_large(response) ? msg::http_answer_too_large(kLargestBody / kMiB)
                                           : msg::verbatim(curl.describe(code)));
  }
  long status = 0;
  char* location = nullptr;
  curl.get(handle.get(), CURLINFO_RESPONSE_CODE, &status);
  curl.get(handle.get(), CURLINFO_REDIRECT_URL, &location);
  response.status = static_cast<int>(status);
  next = location != nullptr ? location : "";
  return response;
}

}  // namespace

HttpResponse fetch(HttpRequest request) {
  for (int i = 0; i <= kMostRedirects; ++i) {
    std::string next;
    HttpResponse response = ask_once(request, next);
    if (next.empty()) return response;
    if (origin_of(next) != origin_of(request.url)) request.authorization.clear();
    request.url = next;
  }
  throw HttpError(msg::http_endless_redirects);
}

bool is_transient(int status) {
  constexpr std::array kStatuses{408, 429, 500, 502, 503, 504};
  return std::ranges::count(kStatuses, status) > 0;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || std::string_view("-._~").find(c) != std::string_view::npos;
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string origin_of(std::string_view url) {
  const std::size_t scheme = url.find("://");
  const std::size_t start = scheme == std::string_view::npos ? 0 : scheme + 3;
  std::string_view authority = url.substr(start, url.find_first_of("/?#", start) - start);
  authority.remove_prefix(authority.rfind('@') + 1);
  return fmt::format("{}{}", url.substr(0, start), authority);
}

}  // namespace meshplan
