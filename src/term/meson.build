term_dep = declare_dependency(dependencies: [base_dep, proto_dep])
