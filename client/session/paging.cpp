#include "client/session/paging.hpp"

namespace parley::internal {

Async<Json> fetch_page(Operation& operation, Action action, Cursor cursor, bool fresh) {
  const Json params = cursor ? Json{{"cursor", *cursor}} : Json();
  RequestDetails details;
  details.fresh = fresh;
  try {
    co_return co_await perform(operation, action, params, details);
  } catch (const RpcError& error) {
    // The cursor may have come from a cached page that is out of date.
    operation.session().cache().evict(action);
    if (action != Action::list_templates || error.code() != rpc_code::method_not_found) throw;
    operation.tolerate(DiagnosticKind::declared_but_not_served, error.what());
  }
  co_return Json();
}

bool PageWalk::is_new(std::string_view identity) {
  if (seen_.insert(identity).second) return true;
  operation_.tolerate(DiagnosticKind::duplicate_entry, concat(method_, " names ", in_quotes(identity), " twice"));
  return false;
}

bool PageWalk::goes_on(const Json& page, const Cursor& next) {
  if (!next) return false;
  const bool brought_news = std::exchange(seen_before_page_, seen_.size()) != seen_.size();
  if (!cursors_.insert(*next).second && !brought_news) {
    operation_.tolerate(DiagnosticKind::cursor_loop, concat(method_, " repeats the cursor ", in_quotes(*next)));
    return false;
  }
  const Limits& limits = operation_.session().options().limits;
  if (++pages_ >= limits.pages) throw LimitError(method_, "pages", limits.pages);
  if ((bytes_ += retained_bytes(page)) > limits.list_bytes) throw LimitError(method_, "list_bytes", limits.list_bytes);
  return true;
}

}  // namespace parley::internal
