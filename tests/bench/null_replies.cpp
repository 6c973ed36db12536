// The null server's answers. Each is made once and kept.
//
// Tools take a size `n`: text, unicode, escapes and image (bytes); rows and numbers (items); nested (chains 400 deep);
// progress and log (notifications before the reply). `echo` ignores its arguments.
// MODERN=1 makes it speak 2026-07-28. TOOLS=n pads the list of tools, and RESOURCES=n lists resources 100 a page.
#include "null_replies.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <map>

namespace bench {
namespace {

using std::string;
using std::string_view;
using std::to_string;

std::size_t number_in(string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data() + (text.starts_with('"') ? 1 : 0), text.data() + text.size(), number);
  return number;
}

std::size_t setting(const char* name) { return std::getenv(name) != nullptr ? number_in(std::getenv(name)) : 0; }

bool modern() {
  static const bool is_modern = setting("MODERN") != 0;
  return is_modern;
}

std::size_t skip_space(string_view text, std::size_t at) {
  while (at < text.size() && static_cast<unsigned char>(text[at]) <= ' ') ++at;
  return at;
}

std::size_t skip_value(string_view text, std::size_t at) {
  for (int depth = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
      if (depth == 0) return at + 1;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      if (depth == 0) return at;
      if (--depth == 0) return at + 1;
    } else if (depth == 0 && (c == ',' || c == ' ')) {
      return at;
    }
  }
  return at;
}

string result(const string& members) {
  return string(R"("result":{)") + (modern() ? R"("resultType":"complete",)" : "") + members + "}}";
}

string cacheable(const string& members) {
  return result(members + (modern() ? R"(,"ttlMs":0,"cacheScope":"public")" : ""));
}

string text_result(const string& text, const string& more = "") {
  return result(R"("content":[{"type":"text","text":")" + text + "\"}]" + more);
}

template <class Item>
string list_of(std::size_t count, Item item) {
  string items = "[";
  for (std::size_t index = 0; index < count; ++index) items.append(index != 0 ? "," : "").append(item(index));
  return items + ']';
}

string source_text(std::size_t bytes) {
  constexpr std::array<string_view, 6> lines{
      "    if (request.method == \"tools/call\") {\n",
      "        return dispatch(request.params, context);\n",
      "    }\n",
      "\t// Keep the order of the entries as the server sent them, for the cache.\n",
      "\n",
      "    const auto path = std::string(\"C:\\\\data\") + name + suffix;\n"};
  string text;
  for (std::size_t pick = 0; bytes != 0; pick = pick * 5 + 3) {
    for (const char c : lines[(pick >> 3U) % lines.size()].substr(0, bytes)) {
      --bytes;
      text += c == '\n' ? "\\n" : c == '\t' ? "\\t" : c == '"' || c == '\\' ? string{'\\', c} : string{c};
    }
  }
  return text;
}

/// `piece`, which stands for 16 bytes, again and again.
string repeated(string_view piece, std::size_t bytes) {
  string text;
  for (std::size_t count = 0; count < bytes / 16; ++count) text += piece;
  return text;
}

string row(std::size_t index) {
  return R"({"id":)" + to_string(index) + R"(,"name":"item-)" + to_string(index * 7919) + R"(","price":)" +
         to_string(index % 997) + R"(.25,"active":true,"tags":["a","b"]})";
}

string tool_result(string_view tool, std::size_t n) {
  const auto structured = [n](auto item) {
    return text_result("rows", R"(,"structuredContent":{"rows":)" + list_of(n, item) + '}');
  };
  if (tool == R"("text")") return text_result(source_text(n));
  if (tool == R"("unicode")") return text_result(repeated("дом 世😀é", n));
  if (tool == R"("escapes")") return text_result(repeated(R"(\"\u4e16\\\n\ud83d\ude00a\t\u00e9\"b)", n));
  if (tool == R"("image")")
    return result(R"("content":[{"type":"image","mimeType":"image/png","data":")" + repeated("AHz+Dy9Cx8Bw1/G0", n) +
                  "\"}]");
  if (tool == R"("numbers")")
    return structured([](std::size_t at) { return "-0.0" + to_string(at * 2654435761U % 1000000007 * 104729 + 1); });
  if (tool == R"("nested")")
    return structured([](std::size_t) { return repeated(R"({"a":[)", 200 * 16) + repeated("]}", 200 * 16); });
  return structured(row);
}

string tool_definition(std::size_t index) {
  constexpr std::array<string_view, 4> names{"echo", "text", "rows", "image"};
  const string output =
      R"(,"outputSchema":{"type":"object","required":["rows"],"properties":{"rows":{"type":"array","items":{)"
      R"("type":"object","required":["id","name","price"],"additionalProperties":false,"properties":{"id":{"type":"integer","minimum":0},)"
      R"("name":{"type":"string"},"price":{"type":"number"},"active":{"type":"boolean"},"tags":{"type":"array","items":{"type":"string"}}}}}}})";
  return R"({"name":")" + (index < names.size() ? string(names[index]) : "tool_" + to_string(index)) +
         R"(","description":"Returns a prepared result of the size asked for, to time the client that reads it.",)"
         R"("inputSchema":{"type":"object","properties":{"message":{"type":"string","description":"Any text"},)"
         R"("n":{"type":"integer","minimum":0,"description":"Size of the result"}}})" +
         (index == 2 ? output : "") + '}';
}

string resource_page(std::size_t first) {
  const std::size_t end = std::min(first + 100, setting("RESOURCES"));
  const auto resource = [&](std::size_t index) {
    return R"({"uri":"file:///data/)" + to_string(first + index) + R"(.txt","name":"a file","mimeType":"text/plain"})";
  };
  return cacheable(R"("resources":)" + list_of(end - first, resource) +
                   (end < setting("RESOURCES") ? R"(,"nextCursor":")" + to_string(end) + '"' : ""));
}

template <class Make>
string_view kept(string_view kind, std::size_t n, Make make) {
  static std::map<std::pair<string, std::size_t>, string> made;
  const auto [entry, fresh] = made.try_emplace({string(kind), n});
  if (fresh) entry->second = make();
  return entry->second;
}

string_view call_tool(string_view params, string& before) {
  static const string echo = text_result("hello");
  const string_view tool = member(params, "name");
  if (tool == R"("echo")") return echo;
  const std::size_t n = number_in(member(member(params, "arguments"), "n"));
  const bool is_progress = tool == R"("progress")";
  if (!is_progress && tool != R"("log")") return kept(tool, n, [&] { return tool_result(tool, n); });
  const string line = is_progress
                          ? R"({"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":)" +
                                string(member(member(params, "_meta"), "progressToken")) + R"(,"progress":)"
                          : R"({"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":)";
  for (std::size_t count = 1; count <= n; ++count) before.append(line).append(to_string(count)).append("}}\n");
  return echo;
}

}  // namespace

string_view member(string_view object, string_view name) {
  std::size_t at = skip_space(object, 0) + 1;
  while ((at = skip_space(object, at)) < object.size() && object[at] == '"') {
    std::size_t end = skip_value(object, at);
    const string_view key = object.substr(at + 1, end - at - 2);
    at = skip_space(object, skip_space(object, end) + 1);
    end = skip_value(object, at);
    if (key == name) return object.substr(at, end - at);
    at = skip_space(object, end) + 1;
  }
  return {};
}

string_view reply_tail(string_view request, string& before) {
  const string_view method = member(request, "method");
  const string_view params = member(request, "params");
  if (method == R"("tools/call")") return call_tool(params, before);
  if (method == R"("tools/list")")
    return kept(method, 0, [] {
      return cacheable(R"("tools":)" + list_of(std::max<std::size_t>(setting("TOOLS"), 4), tool_definition));
    });
  if (method == R"("resources/list")") {
    const std::size_t first = number_in(member(params, "cursor"));
    return kept(method, first, [&] { return resource_page(first); });
  }
  const string capabilities = R"("capabilities":{"tools":{},"resources":{},"logging":{}})";
  const string info = R"({"name":"null","version":"1"})";
  if (method == R"("initialize")" && !modern())
    return kept(method, 0, [&] {
      return result(R"("protocolVersion":"2025-11-25",)" + capabilities + R"(,"serverInfo":)" + info);
    });
  if (method == R"("server/discover")" && modern())
    return kept(method, 0, [&] {
      return cacheable(R"("supportedVersions":["2026-07-28"],)" + capabilities +
                       R"(,"_meta":{"io.modelcontextprotocol/serverInfo":)" + info + '}');
    });
  return R"("error":{"code":-32601,"message":"Method not found"}})";
}

}  // namespace bench
