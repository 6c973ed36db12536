#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/call.hpp"
#include "parley/content.hpp"
#include "parley/facade.hpp"
#include "parley/subscription.hpp"

namespace parley {

/// One argument that a prompt takes.
struct PromptArgument {
  std::string name{};
  std::optional<std::string> title{};
  std::optional<std::string> description{};
  bool required = false;
  Json extra{};

  void fields(auto& field) {
    field("name", name);
    field("title", title);
    field("description", description);
    field.defaulted("required", required);
    field.rest(extra);
  }
};

/// A prompt's definition.
struct Prompt {
  std::string name{};
  std::optional<std::string> title{};
  std::optional<std::string> description{};
  std::vector<PromptArgument> arguments{};
  std::vector<Icon> icons{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field("name", name);
    field("title", title);
    field("description", description);
    field.sparse("arguments", arguments);
    field.sparse("icons", icons);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};
constexpr std::string_view list_key(const Prompt* /*any*/) { return "prompts"; }

/// One message of a filled-in prompt.
struct PromptMessage {
  std::string role{};  ///< "user" or "assistant"
  Content content{};
  Json extra{};

  void fields(auto& field) {
    field("role", role);
    field("content", content);
    field.rest(extra);
  }
};

/// A filled-in prompt.
struct PromptResult {
  std::optional<std::string> description{};
  std::vector<PromptMessage> messages{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field.ignore("resultType");
    field("description", description);
    field.essential("messages", messages);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The `prompts` capability.
class Prompts : public Facade {
 public:
  explicit Prompts(std::shared_ptr<internal::Session> session) noexcept
      : Facade(std::move(session), Action::list_prompts) {}

  /// Every prompt, from every page.
  Call<std::vector<Prompt>> list_async(CallOptions options = {}) const;
  std::vector<Prompt> list(CallOptions options = {}) const { return list_async(std::move(options)).get(); }

  /// One page of prompts.
  Call<Page<Prompt>> list_page_async(Cursor cursor = {}, CallOptions options = {}) const;
  Page<Prompt> list_page(Cursor cursor = {}, CallOptions options = {}) const {
    return list_page_async(std::move(cursor), std::move(options)).get();
  }

  /// Fills in a prompt. `arguments` is an object of strings; anything else throws `ValidationError`.
  Call<PromptResult> get_async(std::string_view name, Json arguments = {}, CallOptions options = {}) const;
  PromptResult get(std::string_view name, Json arguments = {}, CallOptions options = {}) const {
    return get_async(name, std::move(arguments), std::move(options)).get();
  }

  /// Like `Tools::watch`, for prompts. Needs `prompts.listChanged`.
  Call<Subscription> watch_async(std::function<void()> on_change, SubscribeOptions options = {}) const;
  Subscription watch(std::function<void()> on_change, SubscribeOptions options = {}) const {
    return watch_async(std::move(on_change), std::move(options)).get();
  }
};

}  // namespace parley
