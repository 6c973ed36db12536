#include "parley/tools.hpp"

#include "client/facades/watch.hpp"
#include "client/session/tool_calls.hpp"
#include "client/session/tool_listing.hpp"

namespace parley {

Call<std::vector<Tool>> Tools::list_async(CallOptions options) const {
  return start(session(), Action::list_tools, std::move(options), internal::list_tools, false);
}

Call<Page<Tool>> Tools::list_page_async(Cursor cursor, CallOptions options) const {
  return start(session(), Action::list_tools, std::move(options), internal::list_tools_page, std::move(cursor));
}

Call<ToolResult> Tools::call_async(std::string_view name, Arguments arguments, CallOptions options) const {
  return start(session(), Action::call_tool, std::move(options), internal::call_tool,
               internal::make_tool_call(name, std::move(arguments.json)));
}

Call<Subscription> Tools::watch_async(std::function<void()> on_change, SubscribeOptions options) const {
  return start_watch(session(), {Action::watch_tools}, std::move(on_change), std::move(options));
}

}  // namespace parley
