find_package(Eigen3 3.4 REQUIRED NO_MODULE)
meshplan_library(sim FOLDERS "cost engine bounds ." PUBLIC meshplan::hwprofiles PRIVATE Eigen3::Eigen)
