#pragma once

#include <string>

#include "transports/oauth/fetcher.hpp"
#include "transports/oauth/metadata.hpp"

namespace parley::internal {

/// Who issues tokens for an MCP server.
struct Discovered {
  ResourceMetadata resource;
  IssuerMetadata issuer;
};

/// `hint` is the challenge's `resource_metadata`, and `required_issuer` the only one to accept. Either may be empty.
Async<Discovered> discover(const Fetcher& fetcher, const Url& server, std::string hint, std::string required_issuer);

}  // namespace parley::internal
