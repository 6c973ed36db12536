#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/json.hpp"
#include "transports/http/url.hpp"

// Reads and checks what OAuth's servers say, with no I/O. What cannot be used is an `AuthorizationError`.
namespace parley::internal {

using Words = std::vector<std::string>;
bool has_word(const Words& words, std::string_view word);
/// The scopes in a text, in order, each once.
Words split_scopes(std::string_view text);
bool has_scopes(std::string_view granted, std::string_view wanted);

/// What an MCP server says of itself (RFC 9728).
struct ResourceMetadata {
  std::string resource{};
  Words issuers{};
  Words scopes{};
  bool dpop_required = false;
};

/// What an authorization server says of itself (RFC 8414).
struct IssuerMetadata {
  std::string issuer{};
  std::string authorization_endpoint{};
  std::string token_endpoint{};
  std::string registration_endpoint{};
  Words scopes{};
  Words auth_methods{};
  bool pkce = false;
  bool metadata_documents = false;
  bool names_itself = false;  ///< Its redirects carry `iss`.
};

/// Where the documents may be, in the order to try.
Words resource_metadata_urls(const Url& server);
Words issuer_metadata_urls(const Url& issuer);

/// Nothing if it is no such document. Throws if it is about another server.
std::optional<ResourceMetadata> read_resource_metadata(const Json& document, const Url& server);
std::optional<IssuerMetadata> read_issuer_metadata(const Json& document, std::string_view issuer);
/// What revision 2025-03-26 assumes of a server with no metadata.
IssuerMetadata default_issuer_metadata(const Url& server);

/// The code in the URL that a browser came back with, once its `state` and `iss` have been checked.
std::string read_authorization_code(std::string_view url, std::string_view state, const IssuerMetadata& issuer);

}  // namespace parley::internal
