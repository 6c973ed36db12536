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
  std::string revocation_endpoint{};
  std::string other_name{};  ///< What it calls itself, if that is not `issuer`. Only a trusted issuer has one.
  bool entra = false;        ///< It is Microsoft's, in any of its clouds.
};

/// Whether two issuers are one. A final slash makes no difference to where the metadata is, so it makes none here.
bool same_issuer(std::string_view left, std::string_view right);
/// For a message, from which it will be copied: unlike `in_quotes`, it is whole.
std::string quoted_issuer(std::string_view issuer);
/// The end of a message about metadata that only a trusted issuer may have.
std::string how_to_trust(std::string_view issuer);
/// Whether a token for `resource` is meant for `server`: it is that URL, or one above it.
bool resource_covers(std::string_view resource, const Url& server);

/// Where the documents may be, in the order to try.
Words resource_metadata_urls(const Url& server);
Words issuer_metadata_urls(const Url& issuer);

/// Nothing if it is no such document. Throws if it is about another server.
std::optional<ResourceMetadata> read_resource_metadata(const Json& document, const Url& server);
std::optional<IssuerMetadata> read_issuer_metadata(const Json& document, std::string_view issuer, bool trusted = false);
/// What revision 2025-03-26 assumes of a server with no metadata.
IssuerMetadata default_issuer_metadata(const Url& server);

/// Whether a login for these scopes needs `prompt=consent` to be given a refresh token.
bool needs_consent_prompt(const IssuerMetadata& issuer, std::string_view scope);

/// The code in the URL that a browser came back with, once its `state` and `iss` have been checked.
std::string read_authorization_code(std::string_view url, std::string_view state, const IssuerMetadata& issuer);

}  // namespace parley::internal
