#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "parley/content.hpp"
#include "parley/tools.hpp"

namespace parley {

/// The model asks for a tool to be run.
struct ToolUseContent {
  std::string id{};
  std::string name{};
  Json input{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field.tag("type", "tool_use");
    field("id", id);
    field("name", name);
    field.defaulted("input", input);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The result of a `ToolUseContent`.
struct ToolResultContent : ToolResult {
  std::string tool_use_id{};

  void fields(auto& field) {
    field.tag("type", "tool_result");
    field("toolUseId", tool_use_id);
    ToolResult::fields(field);
  }
};

/// One block of a conversation with a model.
using SamplingContent =
    std::variant<TextContent, ImageContent, AudioContent, ToolUseContent, ToolResultContent, UnknownContent>;

/// One turn of a conversation with a model.
struct SamplingMessage {
  std::string role{};  ///< "user" or "assistant"
  std::vector<SamplingContent> content{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field("role", role);
    field.one_or_many("content", content);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The server asks for a reply from the host's model.
struct SamplingRequest {
  std::vector<SamplingMessage> messages{};
  std::int64_t max_tokens = 0;
  std::optional<std::string> system_prompt{};
  std::optional<double> temperature{};
  std::vector<std::string> stop_sequences{};
  std::vector<Tool> tools{};
  Json tool_choice{};        ///< `mode` is "auto", "required" or "none".
  Json model_preferences{};  ///< `hints`, and priorities for cost, speed and intelligence.
  std::optional<std::string> include_context{};
  Json metadata{};  ///< For the model's provider.
  Json meta{};
  Json extra{};
  std::string server{};  ///< The `ClientOptions::name` of the client that got it.

  void fields(auto& field) {
    field("messages", messages);
    field("maxTokens", max_tokens);
    field("systemPrompt", system_prompt);
    field("temperature", temperature);
    field.sparse("stopSequences", stop_sequences);
    field.sparse("tools", tools);
    field.sparse("toolChoice", tool_choice);
    field.sparse("modelPreferences", model_preferences);
    field("includeContext", include_context);
    field.sparse("metadata", metadata);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// The model's reply. Before revision 2025-11-25 it must have exactly one block.
struct SamplingResult {
  std::string model{};
  std::vector<SamplingContent> content{};
  std::optional<std::string> stop_reason{};  ///< "endTurn", "stopSequence", "maxTokens", "toolUse", or another.
  std::string role = "assistant";
  Json meta{};

  void fields(auto& field) {
    field("role", role);
    field.one_or_many("content", content);
    field("model", model);
    field("stopReason", stop_reason);
    field.sparse("_meta", meta);
  }
};

}  // namespace parley
