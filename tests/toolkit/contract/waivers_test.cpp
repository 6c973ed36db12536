#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

Diff diff_of_two_releases() {
  return diff({.tools = {{.name = "gone"},
                         {.name = "t",
                          .description = "Finds things.\nFast.",
                          .input_schema = loose("{'properties':{'n':{'minimum':1,'maximum':9}}}")}}},
              {.tools = {{.name = "new"},
                         {.name = "t",
                          .description = "Finds things.",
                          .input_schema = loose("{'properties':{'n':{'minimum':2,'maximum':8}}}")}}});
}

}  // namespace

TEST_CASE("a waiver lets only its own change pass, and one that matches none is stale") {
  CHECK(!diff_of_two_releases().accept({{"tools.gone", "unused"}}).compatible());
  CHECK(diff_of_two_releases().accept({{"tools.gone", "unused"}, {"tools.t.input.n", "agreed"}}).compatible());
  CHECK(!diff_of_two_releases().accept({{"tools.gone", "unused"}, {"tools.t", "a parent"}}).compatible());

  Diff found = diff_of_two_releases();
  found.accept({{"tools.t.input.n", "agreed", "the maximum changed from 9 to 8"}, {"tools.older", "long ago"}});
  CHECK_CONTAINS(found.text(), "from 9 to 8 (accepted: agreed)\n");
  CHECK_CONTAINS(found.text(), "from 1 to 2\n");
  CHECK(found.stale_waivers == std::vector<Waiver>{{"tools.older", "long ago"}});
}

TEST_CASE("a waiver file is read as people save it, and a mistake in it is named") {
  const Waivers read = Waivers::parse(
      "\xEF\xBB\xBF// Ours.\r\n"
      R"({"parleyAccept": 1, "findings": [{"id": "a", "reason": "b"},]})");
  CHECK(read.findings == std::vector<Waiver>{{"a", "b"}});
  const std::vector<std::pair<const char*, const char*>> rows = {
      {"{'changes':[]}", "parleyAccept"},
      {"{'parleyAccept':1,'change':[]}", "\"change\" is not a member"},
      {"{'parleyAccept':1,'changes':{}}", "/changes must be an array"},
      {"{'parleyAccept':1,'changes':['tools.a']}", "/changes/0 must be an object"},
      {"{'parleyAccept':1,'changes':[{'id':'a','reason':' '}]}", "/changes/0/reason"},
      {"{'parleyAccept':1,'changes':[{'id':'a','reason':'b','mesage':'c'}]}", "\"mesage\""},
  };
  for (const auto& row : rows)
    CHECK_CONTAINS(thrown<UsageError>([&] { return Waivers::parse(loose(row.first).dump()); }).what(), row.second);
}

TEST_CASE("Markdown has breaking changes first, by tool, with safe ones folded and descriptions in full") {
  CHECK(diff_of_two_releases().accept({{"tools.gone", "Nobody calls it."}, {"tools.older", "long ago"}}).markdown() ==
        R"(## Changes to the contract

2 breaking, 0 to review, 1 accepted, 2 safe.

### Breaking

#### Tool `t`

- `tools.t.input.n`: the maximum changed from 9 to 8
- `tools.t.input.n`: the minimum changed from 1 to 2

### Accepted

#### Tool `gone`

- `tools.gone`: the tool was removed. **Accepted:** Nobody calls it.

### Stale waivers

- `tools.older` matches no change

<details>
<summary>Safe (2)</summary>

#### Tool `new`

- `tools.new`: there is a new tool

#### Tool `t`

- `tools.t`: the description changed
  ```diff
  - Finds things.
  - Fast.
  + Finds things.
  ```

</details>
)");
}

TEST_CASE("a server's words stay text in Markdown") {
  const std::string page =
      diff({.tools = {{.name = "a.`b", .input_schema = loose("{'properties':{'x':{'enum':['@all <b>','b']}}}")}}},
           {.tools = {{.name = "a.`b",
                       .description = "x\r```\r\n# Hi",
                       .input_schema = loose("{'properties':{'x':{'enum':['b']}}}")}}})
          .markdown();
  CHECK_CONTAINS(page, "#### Tool `` a.`b ``\n");
  CHECK_CONTAINS(page, "it no longer accepts `\"@all <b>\"`\n");
  CHECK_CONTAINS(page, "  + x\n  + ```\n  + # Hi\n  ```\n");
}

}  // namespace parley::test
