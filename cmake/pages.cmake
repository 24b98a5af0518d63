if(NOT NES_DASHBOARD)
  return()
endif()

find_program(NPM_PROGRAM npm)
if(NOT NPM_PROGRAM)
  message(FATAL_ERROR "The dashboard needs npm. Install it, or configure with -DNES_DASHBOARD=OFF.")
endif()

# The build has packages of its own, without the linters and the browser's driver.
set(npm_folder ${PROJECT_BINARY_DIR}/npm)
set(npm_manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
file(MAKE_DIRECTORY ${npm_folder})
add_custom_command(OUTPUT ${npm_folder}/installed
  COMMAND ${CMAKE_COMMAND} -E copy ${npm_manifests} .
  COMMAND ${NPM_PROGRAM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed
  WORKING_DIRECTORY ${npm_folder}
  DEPENDS ${npm_manifests}
  COMMENT "Fetching the pages' npm packages")
add_custom_target(npm_packages DEPENDS ${npm_folder}/installed)

# nes_page(NAME FOLDER) bundles FOLDER's index.html and main.ts into pages/NAME, as the target
# NAME_page. It lists the results in NAME_files.
function(nes_page name folder)
  cmake_path(ABSOLUTE_PATH folder)
  set(kit ${PROJECT_SOURCE_DIR}/nes-coordinator/dashboard/kit)
  set(output ${PROJECT_BINARY_DIR}/pages/${name})
  set(files ${output}/index.html ${output}/icon.svg ${output}/main.js ${output}/main.css)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/* ${kit}/*)
  add_custom_command(OUTPUT ${files}
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${npm_folder}/node_modules
            ${npm_folder}/node_modules/.bin/esbuild ${folder}/main.ts --outdir=${output}
            --bundle --minify --target=es2022 --log-level=warning
            --loader:.png=dataurl --loader:.sql=text
    COMMAND ${CMAKE_COMMAND} -E copy ${folder}/index.html ${kit}/icon.svg ${output}
    DEPENDS ${sources} ${npm_folder}/installed
    COMMENT "Bundling the ${name} page")
  add_custom_target(${name}_page ALL DEPENDS ${files})
  add_dependencies(${name}_page npm_packages)
  set(${name}_files ${files} PARENT_SCOPE)
endfunction()
