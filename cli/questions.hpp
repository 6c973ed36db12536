#pragma once

#include "parley/config.hpp"
#include "parley/handlers.hpp"

// Questions for the person at the terminal, one at a time. They are shown on stderr.
namespace parley::cli {

bool can_ask();

void ask_form(const FormRequest& request, const Reply<ElicitResult>& reply);
void ask_to_visit(const UrlRequest& request, const Reply<ElicitResult>& reply);
bool ask_to_confirm_issuer(const std::string& issuer, const std::string& server);
std::optional<std::string> ask_config_input(const ConfigInput& input);

}  // namespace parley::cli
