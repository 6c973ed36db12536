#include "parley/prompts.hpp"

#include <map>

#include "client/facades/watch.hpp"
#include "client/session/paging.hpp"

namespace parley {

Call<std::vector<Prompt>> Prompts::list_async(CallOptions options) const {
  return start_list<Prompt>(session(), Action::list_prompts, std::move(options));
}

Call<Page<Prompt>> Prompts::list_page_async(Cursor cursor, CallOptions options) const {
  return start_page<Prompt>(session(), Action::list_prompts, std::move(cursor), std::move(options));
}

Call<PromptResult> Prompts::get_async(std::string_view name, Json arguments, CallOptions options) const {
  std::map<std::string, std::string> strings;
  if (detail::Decoder decoder; !decoder.read(arguments, strings, {}))
    throw ValidationError("a prompt's arguments are wrong", {decoder.violation()});
  return start_fetch<PromptResult>(session(), Action::get_prompt, {{"name", name}, {"arguments", std::move(arguments)}},
                                   std::move(options));
}

Call<Subscription> Prompts::watch_async(std::function<void()> on_change, SubscribeOptions options) const {
  return start_watch(session(), {Action::watch_prompts}, std::move(on_change), std::move(options));
}

}  // namespace parley
