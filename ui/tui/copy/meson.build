copy_dep = declare_dependency(dependencies: widgets_dep)
