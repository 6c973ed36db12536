#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/call.hpp"
#include "parley/content.hpp"
#include "parley/facade.hpp"
#include "parley/subscription.hpp"
#include "parley/uri_template.hpp"

namespace parley {

constexpr std::string_view list_key(const Resource* /*any*/) { return "resources"; }

/// A family of resources.
struct ResourceTemplate {
  std::string uri_template{};
  std::string name{};
  std::optional<std::string> title{};
  std::optional<std::string> description{};
  std::optional<std::string> mime_type{};
  std::vector<Icon> icons{};
  std::optional<Annotations> annotations{};
  Json meta{};
  Json extra{};

  /// The URI for these variables.
  [[nodiscard]] std::string expand(const Json& variables) const { return expand_uri_template(uri_template, variables); }

  void fields(auto& field) {
    field("uriTemplate", uri_template);
    field.defaulted("name", name);
    field("title", title);
    field("description", description);
    field("mimeType", mime_type);
    field.sparse("icons", icons);
    field("annotations", annotations);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};
constexpr std::string_view list_key(const ResourceTemplate* /*any*/) { return "resourceTemplates"; }

/// What reading a resource returned.
struct ReadResult {
  std::vector<ResourceContents> contents{};
  std::optional<std::int64_t> ttl_ms{};
  std::optional<std::string> cache_scope{};
  Json meta{};
  Json extra{};

  /// The text contents, joined by line breaks.
  [[nodiscard]] std::string text() const;

  void fields(auto& field) {
    field.ignore("resultType");
    field.essential("contents", contents);
    field("ttlMs", ttl_ms);
    field("cacheScope", cache_scope);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Word that a resource changed. The URI may name a part of the one subscribed to.
struct ResourceUpdate {
  std::string uri{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field("uri", uri);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The `resources` capability.
class Resources : public Facade {
 public:
  using OnUpdate = std::function<void(const ResourceUpdate&)>;

  explicit Resources(std::shared_ptr<internal::Session> session) noexcept
      : Facade(std::move(session), Action::list_resources) {}

  /// Every resource, from every page.
  Call<std::vector<Resource>> list_async(CallOptions options = {}) const;
  std::vector<Resource> list(CallOptions options = {}) const { return list_async(std::move(options)).get(); }

  /// One page of resources.
  Call<Page<Resource>> list_page_async(Cursor cursor = {}, CallOptions options = {}) const;
  Page<Resource> list_page(Cursor cursor = {}, CallOptions options = {}) const {
    return list_page_async(std::move(cursor), std::move(options)).get();
  }

  /// Every template, from every page.
  Call<std::vector<ResourceTemplate>> templates_async(CallOptions options = {}) const;
  std::vector<ResourceTemplate> templates(CallOptions options = {}) const {
    return templates_async(std::move(options)).get();
  }

  /// One page of templates.
  Call<Page<ResourceTemplate>> templates_page_async(Cursor cursor = {}, CallOptions options = {}) const;
  Page<ResourceTemplate> templates_page(Cursor cursor = {}, CallOptions options = {}) const {
    return templates_page_async(std::move(cursor), std::move(options)).get();
  }

  /// Reads a resource.
  Call<ReadResult> read_async(std::string_view uri, CallOptions options = {}) const;
  ReadResult read(std::string_view uri, CallOptions options = {}) const {
    return read_async(uri, std::move(options)).get();
  }

  /// Runs `on_update` when the resource may have changed. Updates of one URI that come while it waits its turn are
  /// merged into one. Needs `resources.subscribe`.
  Call<Subscription> subscribe_async(std::string_view uri, OnUpdate on_update, SubscribeOptions options = {}) const;
  Subscription subscribe(std::string_view uri, OnUpdate on_update, SubscribeOptions options = {}) const {
    return subscribe_async(uri, std::move(on_update), std::move(options)).get();
  }

  /// Like `Tools::watch`, for resources and templates. Needs `resources.listChanged`.
  Call<Subscription> watch_async(std::function<void()> on_change, SubscribeOptions options = {}) const;
  Subscription watch(std::function<void()> on_change, SubscribeOptions options = {}) const {
    return watch_async(std::move(on_change), std::move(options)).get();
  }
};

}  // namespace parley
