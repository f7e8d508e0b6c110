# Run as a script. Writes OUTPUT, a C++ file with the text of FILES, whose paths start at ROOT.
set(table "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} text)
  string(REGEX REPLACE "^(include|src)/" "" path ${file})
  string(APPEND table "  {\"${path}\", R\"warpdice(${text})warpdice\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/compilation/kernel_source.hpp\"
using namespace std::string_view_literals;
static constexpr warpdice::runtime::SourceFile kFiles[] = {
${table}};
std::span<const warpdice::runtime::SourceFile> warpdice::runtime::embedded_sources() { return kFiles; }
")
