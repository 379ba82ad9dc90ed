widgets_dep = declare_dependency(dependencies: tty_dep)
