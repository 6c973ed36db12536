#include "client/session/extension_calls.hpp"

#include "client/session/paging.hpp"

namespace parley::internal {
namespace {

/// What a page has beside its entries.
struct PageEnd {
  Cursor next_cursor;
  void fields(auto& field) { field.defaulted("nextCursor", next_cursor); }
};

Async<Json> walk_extension_pages(Operation& operation, ExtensionRequest request, RequestDetails details) {
  const ExtensionMethod& method = request.method;
  PageWalk walk(operation, method.name);
  // The walk refers to the names in these.
  std::vector<Json> pages;
  Json entries = Json::array();
  for (;;) {
    const Json page = co_await perform(operation, Action::extension, request.params, details);
    pages.push_back(page);
    const Json& listed = pages.back()[method.entries];
    if (!listed.is_array() && !listed.is_null())
      throw ProtocolError(concat("in what the server sent for ", method.name, ", ", method.entries, " is no array"));
    for (const Json& entry : listed) {
      const Json& name = entry[method.identity];
      if (!name.is_string() || walk.is_new(name.as_string())) entries.push_back(entry);
    }
    const Cursor next = operation.decode<PageEnd>(page).next_cursor;
    if (!walk.goes_on(page, next)) co_return entries;
    request.params.set("cursor", *next);
  }
}

Async<Json> perform_extension(Operation& operation, ExtensionRequest request, RequestDetails details) {
  const Method row = row_of(request.method);
  ToolDefinition definition(Json{{"inputSchema", request.input_schema}});
  details.custom = &row;
  if (!request.input_schema.empty()) details.tool = &definition;
  if (!request.all_pages) co_return co_await perform(operation, Action::extension, request.params, details);
  try {
    co_return co_await walk_extension_pages(operation, request, details);
  } catch (const RpcError& error) {
    if (error.code() != rpc_code::invalid_params) throw;
  }
  // A cursor has gone stale, perhaps in a cached page.
  operation.session().cache().evict(Action::extension, row.name);
  co_return co_await walk_extension_pages(operation, request, details);
}

/// Names the server and hides secrets in the error itself, since a copy would lose a class that Parley does not know.
void make_reportable(const Operation& operation, Error& error) {
  try {
    std::rethrow_exception(operation.session().observers().reportable(std::current_exception()));
  } catch (const Error& reportable) {
    error = reportable;
  }
}

}  // namespace

Async<Json> fetch_extension(Operation& operation, ExtensionRequest request) {
  return perform_extension(operation, std::move(request), {});
}

Async<std::shared_ptr<void>> read_extension(Operation& operation, ExtensionRequest request,
                                            Extension::Read<std::shared_ptr<void>> read) {
  for (RequestDetails details;; details.fresh = true) {
    bool from_cache = false;
    details.from_cache = &from_cache;
    const Json result = co_await perform_extension(operation, request, details);
    try {
      co_return read(result, ResultReader(operation));
    } catch (Error& error) {
      if (from_cache) continue;
      make_reportable(operation, error);
      throw;
    }
  }
}

}  // namespace parley::internal
