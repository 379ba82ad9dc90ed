using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "bundle.js")],
      compatibilityDate = "2025-05-06",
      compatibilityFlags = ["nodejs_compat"],
      durableObjectNamespaces = [
        (className = "Sandbox", uniqueKey = "sandbox", preventEviction = true),
        (className = "WarmPool", uniqueKey = "pool", preventEviction = true),
      ],
      durableObjectStorage = (inMemory = void),
      bindings = [
        (name = "Sandbox", durableObjectNamespace = "Sandbox"),
        (name = "WarmPool", durableObjectNamespace = "WarmPool"),
        (name = "CONTAINERS", service = "containers"),
        (name = "SANDBOX_API_KEY", text = "test-key"),
      ],
    )),
    (name = "containers", external = (http = ())),
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "http", http = (), service = "main")],
);
