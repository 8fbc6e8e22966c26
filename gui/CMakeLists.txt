find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets LinguistTools)

meshplan_library(gui FOLDERS "i18n models widgets views" PUBLIC meshplan::exec Qt6::Widgets)
target_compile_definitions(meshplan_gui PUBLIC QT_NO_KEYWORDS)
# Its time is spent in Qt and in the planner, and it compiles in two thirds of the time.
target_compile_options(meshplan_gui PRIVATE -O1)
qt_add_translations(meshplan_gui TS_FILES i18n/meshplan_ja.ts)

add_subdirectory(app)
