# Writes OUTPUT, the definition of cs::embedded_files(), from FILES (paths below ROOT).
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} content)
  string(REGEX REPLACE "^src/" "" name ${file})
  string(APPEND entries "      {\"${name}\", R\"embedded(${content})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/embedded.hpp\"

std::span<const cs::EmbeddedFile> cs::embedded_files() {
  static constexpr EmbeddedFile files[] = {
      {\"version\", \"${VERSION}\"},
      {\"action\", \"${ACTION}\"},
${entries}  };
  return files;
}
")
