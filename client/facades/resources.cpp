#include "parley/resources.hpp"

#include "client/facades/watch.hpp"
#include "client/session/paging.hpp"

namespace parley {

Call<std::vector<Resource>> Resources::list_async(CallOptions options) const {
  return start_list<Resource>(session(), Action::list_resources, std::move(options));
}

Call<Page<Resource>> Resources::list_page_async(Cursor cursor, CallOptions options) const {
  return start_page<Resource>(session(), Action::list_resources, std::move(cursor), std::move(options));
}

Call<std::vector<ResourceTemplate>> Resources::templates_async(CallOptions options) const {
  return start_list<ResourceTemplate>(session(), Action::list_templates, std::move(options));
}

Call<Page<ResourceTemplate>> Resources::templates_page_async(Cursor cursor, CallOptions options) const {
  return start_page<ResourceTemplate>(session(), Action::list_templates, std::move(cursor), std::move(options));
}

Call<ReadResult> Resources::read_async(std::string_view uri, CallOptions options) const {
  return start_fetch<ReadResult>(session(), Action::read_resource, {{"uri", uri}}, std::move(options));
}

Call<Subscription> Resources::subscribe_async(std::string_view uri, OnUpdate on_update,
                                              SubscribeOptions options) const {
  return start_watch(session(), {Action::subscribe, std::string(uri)}, std::move(on_update), std::move(options));
}

Call<Subscription> Resources::watch_async(std::function<void()> on_change, SubscribeOptions options) const {
  return start_watch(session(), {Action::watch_resources}, std::move(on_change), std::move(options));
}

}  // namespace parley
