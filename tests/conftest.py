pytest_plugins = ["local_servers"]
