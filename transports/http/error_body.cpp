#include "transports/http/error_body.hpp"

#include "client/json/parse.hpp"
#include "client/protocol/envelope.hpp"

namespace parley::internal {

std::optional<ErrorBody> read_error_body(std::string_view body) {
  const Json message = parse_first(std::string(body), {}).value;
  const Json& error = message["error"];
  // Many web APIs have an `error.code` too.
  if (!error["code"].fits_int() || (!message.contains("jsonrpc") && error["code"].as_int() >= 0)) return std::nullopt;
  return ErrorBody{own_request_id(message["id"]), to_rpc_error(error, {})};
}

}  // namespace parley::internal
