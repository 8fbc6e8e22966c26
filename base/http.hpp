// HTTP through libcurl, which is loaded on first use: linking it would triple the time that every command
// takes to start.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace meshplan {

struct HttpRequest {
  std::string url;
  std::string authorization;  // It follows a redirect only to the same scheme, host and port.
  Seconds timeout{10};        // It limits the time to connect, and any pause after that.
  std::string method = "GET";
  std::string content_type;
  std::string body;
  std::map<std::string, std::string> headers;
  std::string trusted_certificates;   // This is the path of a file.
  std::optional<Seconds> whole_time;  // The answer ends by then, however it trickles in.
  std::string own_certificate;        // So is this, and the file holds the key too.
  bool insecure = false;
};

struct HttpResponse {
  int status = 0;
  std::map<std::string, std::string> headers;  // Their names are as fold() spells them.
  std::string body;
};

// No answer came. The message holds nothing of the request's headers.
class HttpError : public Error {
 public:
  using Error::Error;
};

// Follows redirects. Any status is an answer.
HttpResponse fetch(HttpRequest request);

// Whether the same request may get another answer later.
bool is_transient(int status);

// Encodes one segment of a path, or one value of a query.
std::string percent_encode(std::string_view text);

// The scheme, host and port, without any user name or password.
std::string origin_of(std::string_view url);

}  // namespace meshplan
