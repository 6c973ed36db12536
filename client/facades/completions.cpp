#include "parley/completions.hpp"

#include "client/protocol/features.hpp"
#include "client/session/pipeline.hpp"

namespace parley {
namespace {

internal::Async<Completion> complete_argument(internal::Operation& operation, CompletionRequest request) {
  const Json reference = request.prompt.empty() ? Json{{"type", "ref/resource"}, {"uri", request.uri_template}}
                                                : Json{{"type", "ref/prompt"}, {"name", request.prompt}};
  Json params = {{"ref", reference}, {"argument", {{"name", request.argument}, {"value", request.value}}}};
  if (!request.context.empty() && internal::features_of(operation.session().revision()).completion_context)
    params.set("context", {{"arguments", to_json(request.context)}});
  const Json result = co_await perform(operation, Action::complete, std::move(params));
  co_return operation.decode<Completion>(result["completion"]);
}

}  // namespace

Call<Completion> Completions::complete_async(CompletionRequest request, CallOptions options) const {
  session()->gate().admit(Action::complete);
  if (request.prompt.empty() == request.uri_template.empty())
    throw UsageError("a completion request needs either a prompt or a uri_template");
  return start(session(), Action::complete, std::move(options), complete_argument, std::move(request));
}

}  // namespace parley
