"""The HTTP API. Routes parse and reply; the modules beside this package decide."""
