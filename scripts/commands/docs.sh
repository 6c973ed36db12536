# build the API reference from the public headers, into build/docs
need_packages doxygen
mkdir -p build
doxygen - <<'SETTINGS'
PROJECT_NAME = Parley
OUTPUT_DIRECTORY = build
HTML_OUTPUT = docs
INPUT = include
RECURSIVE = YES
STRIP_FROM_PATH = include
STRIP_FROM_INC_PATH = include
EXCLUDE_SYMBOLS = parley::internal parley::detail parley::testing::detail nlohmann::*
EXTRACT_ALL = YES
JAVADOC_AUTOBRIEF = YES
DISTRIBUTE_GROUP_DOC = YES
SORT_MEMBER_DOCS = NO
GENERATE_LATEX = NO
HAVE_DOT = NO
QUIET = YES
SETTINGS
echo "The reference starts at build/docs/index.html"
