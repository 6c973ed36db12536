#include "parley/uri_template.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "client/base/ascii.hpp"
#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::join;
using internal::percent_encoded;
using internal::percent_encoded_uri;

/// One column of the table in appendix A of RFC 6570.
struct TemplateOperator {
  char sign;
  std::string_view first;
  std::string_view separator;
  bool named;
  std::string_view if_empty;
  bool keeps_reserved;
};

constexpr TemplateOperator simple_expansion{'\0', "", ",", false, "", false};
constexpr auto template_operators = std::to_array<TemplateOperator>({{'+', "", ",", false, "", true},
                                                                     {'#', "#", ",", false, "", true},
                                                                     {'.', ".", ".", false, "", false},
                                                                     {'/', "/", "/", false, "", false},
                                                                     {';', ";", ";", true, "", false},
                                                                     {'?', "?", "&", true, "=", false},
                                                                     {'&', "&", "&", true, "=", false}});

struct TemplateVariable {
  std::string_view name;
  bool explode = false;
  std::size_t prefix = std::string_view::npos;
};

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t at = 0; at < text.size(); ++at)
    if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80 && count-- == 0) return text.substr(0, at);
  return text;
}

[[noreturn]] void throw_bad_template(std::string_view part, std::string_view why) {
  throw UsageError(concat("cannot expand the URI template: ", internal::in_quotes(part), " ", why));
}

TemplateVariable parse_template_variable(std::string_view text) {
  TemplateVariable variable{text.substr(0, text.find_first_of("*:"))};
  const std::string_view modifier = text.substr(variable.name.size());
  variable.explode = modifier == "*";
  if (!modifier.empty() && !variable.explode) {
    const char* end = modifier.data() + modifier.size();
    if (modifier[0] != ':' || std::from_chars(modifier.data() + 1, end, variable.prefix).ptr != end ||
        variable.prefix == 0 || variable.prefix > 9999)
      throw_bad_template(text, "has a bad modifier");
  }
  // The RFC has no hyphen in names, but servers use them.
  if (variable.name.empty() ||
      !std::ranges::all_of(variable.name, [](char c) { return internal::is_alphanumeric_or(c, "_.%-"); }))
    throw_bad_template(text, "is not a variable name");
  return variable;
}

// Appends nothing for a variable that is undefined.
void expand_variable(const TemplateOperator& op, const TemplateVariable& variable, const Json& value,
                     std::vector<std::string>& parts) {
  const auto encode = [&](const Json& scalar) {
    if (scalar.is_array() || scalar.is_object()) throw_bad_template(variable.name, "has a nested value");
    const std::string text = scalar.is_string() ? std::string(scalar.as_string()) : scalar.dump();
    const std::string_view kept = first_characters(text, variable.prefix);
    return op.keeps_reserved ? percent_encoded_uri(kept) : percent_encoded(kept);
  };
  const auto add = [&](std::string_view name, const std::string& text) {
    parts.push_back(op.named ? concat(name, text.empty() ? op.if_empty : "=", text) : text);
  };
  if (value.is_null()) return;
  if (!value.is_array() && !value.is_object()) {
    add(variable.name, encode(value));
    return;
  }
  if (variable.prefix != std::string_view::npos) throw_bad_template(variable.name, "is a list, so it takes no prefix");

  std::vector<std::string> joined;
  for (const Json& item : value) {
    if (item.is_null()) continue;
    if (variable.explode) {
      add(variable.name, encode(item));
    } else {
      joined.push_back(encode(item));
    }
  }
  for (const auto& [key, item] : value.members()) {
    if (item.is_null()) continue;
    if (!variable.explode) {
      joined.push_back(concat(encode(key), ",", encode(item)));
    } else {
      add(encode(key), op.named ? encode(item) : concat(encode(key), "=", encode(item)));
    }
  }
  if (!joined.empty()) add(variable.name, join(joined, ","));
}

/// Literal text, and the expression that follows it. The last piece of a template has no variables.
struct TemplatePiece {
  std::string_view literal;
  TemplateOperator op = simple_expansion;
  std::vector<TemplateVariable> variables{};
};

void parse_expression(std::string_view expression, TemplatePiece& piece) {
  for (const TemplateOperator& each : template_operators)
    if (expression.starts_with(each.sign)) piece.op = each;
  for (std::size_t start = piece.op.sign == '\0' ? 0 : 1; start <= expression.size();) {
    const std::size_t end = std::min(expression.find(',', start), expression.size());
    piece.variables.push_back(parse_template_variable(expression.substr(start, end - start)));
    start = end + 1;
  }
}

std::vector<TemplatePiece> parse_template(std::string_view uri_template) {
  std::vector<TemplatePiece> pieces;
  for (std::string_view rest = uri_template;;) {
    const std::size_t open = rest.find('{');
    const std::size_t close = rest.find('}');
    if (close < open || (close == std::string_view::npos && open != close))
      throw_bad_template(uri_template, "has an unmatched brace");
    pieces.push_back({rest.substr(0, open)});
    if (open == std::string_view::npos) return pieces;
    parse_expression(rest.substr(open + 1, close - open - 1), pieces.back());
    rest.remove_prefix(close + 1);
  }
}

}  // namespace

std::string expand_uri_template(std::string_view uri_template, const Json& variables) {
  std::string uri;
  for (const TemplatePiece& piece : parse_template(uri_template)) {
    uri += percent_encoded_uri(piece.literal);
    std::vector<std::string> parts;
    for (const TemplateVariable& each : piece.variables) expand_variable(piece.op, each, variables[each.name], parts);
    if (!parts.empty()) uri += concat(piece.op.first, join(parts, piece.op.separator));
  }
  return uri;
}

std::vector<UriVariable> uri_template_variables(std::string_view uri_template) {
  std::vector<UriVariable> variables;
  for (const TemplatePiece& piece : parse_template(uri_template))
    for (const TemplateVariable& each : piece.variables)
      variables.push_back({std::string(each.name), piece.op.separator == "&", each.explode});
  return variables;
}

}  // namespace parley
