#include "parley/generate.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/text.hpp"
#include "parley/files.hpp"

namespace parley::cli {

Exit generate_command(const Invocation& given, Target& target) {
  const bool from_file = !given.operands.empty();
  if (from_file == (given.targets() != 0)) throw UsageError("generate reads either CONTRACT.json or a server");
  if (given.namespace_name.empty()) throw UsageError("generate needs --namespace NAME");
  const Snapshot contract = from_file ? load_contract(given.operands.front()) : server_contract(target);
  const GeneratedHeader header = generate_header(contract, {given.namespace_name, given.only});
  for (const std::string& warning : header.warnings) warn(warning);

  if (!given.save.empty()) replace_file(given.save, header.text);
  if (given.json) {
    Json summary = {{"methods", header.methods},
                    {"properties", header.properties},
                    {"untypedProperties", header.untyped_properties},
                    {"warnings", header.warnings}};
    print_json(given.save.empty() ? summary.set("header", header.text) : summary);
  } else if (given.save.empty()) {
    print({header.text});
  } else {
    tell({"Wrote " + counted(header.methods, "method") +
          ". Properties with a type of their own: " + std::to_string(header.properties - header.untyped_properties) +
          " of " + std::to_string(header.properties) + "."});
  }
  return Exit::success;
}

}  // namespace parley::cli
