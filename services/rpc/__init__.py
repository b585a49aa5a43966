"""gRPC: the server, its handlers, and what it tells an operator."""
