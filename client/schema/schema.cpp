#include "parley/schema.hpp"

#include "client/schema/evaluator.hpp"

namespace parley {

Schema::Schema(Json schema, const SchemaOptions& options) {
  auto program = std::make_shared<internal::schema::Program>();
  program->schema = std::move(schema);
  program->documents = options.documents;
  internal::schema::compile(*program, options.dialect);
  program_ = std::move(program);
}

Verdict Schema::validate(const Json& value) const { return validate(value, nullptr); }

Verdict Schema::validate(const Json& value, const std::function<bool()>& give_up) const {
  return internal::schema::Evaluator(*program_, value, give_up).run(program_->nodes.front(), value);
}

std::vector<Violation> Schema::problems() const { return {program_->problems.begin(), program_->problems.end()}; }

}  // namespace parley
